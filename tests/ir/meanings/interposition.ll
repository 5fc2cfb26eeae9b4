; A module flag without a row is taken to allow interposition, which spares what is resolved locally.
; passes: egraph
@open = constant i32 1
@local = dso_local constant i32 20
@hidden = hidden constant i32 300

; CHECK: %a = load i32, ptr @open
; CHECK-NOT: load
define i32 @f() {
  %a = load i32, ptr @open
  %b = load i32, ptr @local
  %c = load i32, ptr @hidden
  %sum = add i32 %b, %c
  %all = add i32 %a, %sum
  ret i32 %all
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"from the future", i32 1}
