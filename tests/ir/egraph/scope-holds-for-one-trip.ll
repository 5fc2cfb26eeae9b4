; The scope is declared anew on each trip, so the load sees what an earlier trip stored.
; passes: egraph
; prints: 7
@format = constant [3 x i8] c"%d\00"
declare i32 @printf(ptr, ...)
declare void @llvm.experimental.noalias.scope.decl(metadata)

define i32 @f(ptr %p, ptr %q, i32 %n) {
entry:
  store i32 1, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %write ]
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %done = icmp eq i32 %i, %n
  br i1 %done, label %read, label %write
write:
  store i32 7, ptr %q, !noalias !2
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %give.up
read:
  %v = load i32, ptr %p, !alias.scope !2
  %found = icmp ne i32 %v, 0
  br i1 %found, label %exit, label %write
exit:
  ret i32 %v
give.up:
  ret i32 0
}

define i32 @main() {
  %p = alloca i32
  %v = call i32 @f(ptr %p, ptr %p, i32 1)
  call i32 (ptr, ...) @printf(ptr @format, i32 %v)
  ret i32 0
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
