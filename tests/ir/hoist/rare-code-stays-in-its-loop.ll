; The weights say that the arm runs less often than the loop is entered.
; passes: hoist<speculate>
; CHECK: rare:
; CHECK-NEXT: mul
; remark: rarely-run

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare i1 @more() nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %d = call i1 @more()
  br i1 %d, label %rare, label %latch, !prof !0
rare:
  %x = mul i32 %a, %b
  call void @use(i32 %x)
  br label %latch
latch:
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret i32 0
}

!0 = !{!"branch_weights", i32 1, i32 2000}
