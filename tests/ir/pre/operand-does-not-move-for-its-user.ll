; P6: the shift is made in the join and no edge has it, so neither it nor the product moves.
; passes: pre
; CHECK: join:
; CHECK-NEXT: phi
; CHECK-NEXT: lshr
; CHECK-NEXT: mul
; stats: pre.copies = 0

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %x = mul i32 %a, %b
  call void @use(i32 %x)
  br label %join
else:
  br label %join
join:
  %p = phi i32 [ %a, %then ], [ %b, %else ]
  %s = lshr i32 %p, %b
  %y = mul i32 %s, %b
  ret i32 %y
}
