; A scope holds for one run of its declaration, so the store of one trip may alias the load after the next.
; passes: rotate,pre
; prints: 2
@format = constant [3 x i8] c"%d\00"
declare i32 @printf(ptr, ...)
declare void @llvm.experimental.noalias.scope.decl(metadata)
define i32 @f(ptr %p, ptr %q, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  store i32 1, ptr %p
  store i32 2, ptr %q, !noalias !0
  %next = add i32 %i, 1
  br label %head
exit:
  %v = load i32, ptr %p, !alias.scope !0
  ret i32 %v
}
define i32 @main() {
  %cell = alloca i32
  store i32 0, ptr %cell
  %v = call i32 @f(ptr %cell, ptr %cell, i32 3)
  call i32 (ptr, ...) @printf(ptr @format, i32 %v)
  ret i32 0
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
