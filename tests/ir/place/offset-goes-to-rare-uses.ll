; An offset moves to the arm that uses it, but not into a loop.
; passes: place
; CHECK-LABEL: @arm(
; CHECK: then:
; CHECK-NEXT: getelementptr
; CHECK-LABEL: @loop(
; CHECK: getelementptr
; CHECK: loop:

declare i1 @more() nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @arm(ptr %p, i1 %c) {
entry:
  %f = getelementptr i8, ptr %p, i64 4
  br i1 %c, label %then, label %else
then:
  store i32 1, ptr %f, align 4
  br label %join
else:
  br label %join
join:
  ret i32 0
}

define i32 @loop(ptr %p) {
entry:
  %f = getelementptr i8, ptr %p, i64 4
  br label %loop
loop:
  store i32 1, ptr %f, align 4
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret i32 0
}
