; P7: on the first edge the product is `a * 8`, which only the rules know to be the shift.
; passes: pre
; CHECK: phi i32 [ %x, %then ]

declare void @use(i32)

define i32 @f(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %x = shl i32 %a, 3
  call void @use(i32 %x)
  br label %join
join:
  %scale = phi i32 [ 8, %then ], [ %b, %entry ]
  %y = mul i32 %a, %scale
  ret i32 %y
}
