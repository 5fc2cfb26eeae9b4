; The load goes before the loop and the store after it.
; passes: pre,promote
; stats: promote.cells >= 1
; CHECK: load
; CHECK: loop:
; CHECK-NOT: store
; CHECK: exit:
; CHECK-NEXT: store i32 %n

declare i1 @more() nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(ptr %p) {
entry:
  br label %loop
loop:
  %l = load i32, ptr %p, align 4
  %n = mul i32 %l, 3
  store i32 %n, ptr %p, align 4
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret i32 0
}
