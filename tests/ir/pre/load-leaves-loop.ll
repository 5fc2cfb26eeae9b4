; P9, P10: a load leaves a loop that does not write its cell.
; PX4: it stays in one that may.
; passes: pre
; CHECK-LABEL: @apart(
; CHECK: load
; CHECK: loop:
; CHECK-NOT: load
; CHECK-LABEL: @aliased(
; CHECK: loop:
; CHECK: load

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare i1 @more() nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @apart(ptr noalias %p, ptr %q) {
entry:
  br label %loop
loop:
  %l = load i32, ptr %p, align 4
  call void @use(i32 %l)
  store i32 0, ptr %q, align 4
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret i32 0
}

define i32 @aliased(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %l = load i32, ptr %p, align 4
  call void @use(i32 %l)
  store i32 0, ptr %q, align 4
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret i32 0
}
