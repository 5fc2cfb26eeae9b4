; P7: a translation that folds counts as available.
; passes: pre
; CHECK: else:
; CHECK-NEXT: mul i32 %a, 7
; CHECK: phi i32 [ 42, %then ]

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  call void @use(i32 0)
  br label %join
else:
  br label %join
join:
  %p = phi i32 [ 6, %then ], [ %a, %else ]
  %y = mul i32 %p, 7
  ret i32 %y
}
