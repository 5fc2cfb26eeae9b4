; Neither a harmless flag nor one that is switched off hides a definition.
; passes: egraph
; CHECK: ret i32 1
@open = constant i32 1

define i32 @f() {
  %a = load i32, ptr @open
  ret i32 %a
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"SemanticInterposition", i32 0}
!1 = !{i32 8, !"PIC Level", i32 2}
