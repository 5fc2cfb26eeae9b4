; P4, P6: the second operation moves once its operand has become a phi.
; passes: pre
; CHECK: else:
; CHECK-NEXT: mul
; CHECK-NEXT: xor
; CHECK: join:
; CHECK-NOT: mul
; CHECK-NOT: xor
; stats: pre.partially-redundant = 2

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %x = mul i32 %a, %b
  %u = xor i32 %x, 5
  call void @use(i32 %u)
  br label %join
else:
  br label %join
join:
  %y = mul i32 %a, %b
  %v = xor i32 %y, 5
  ret i32 %v
}
