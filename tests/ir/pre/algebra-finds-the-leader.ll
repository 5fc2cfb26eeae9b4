; P7: on one edge the difference is `(a + b) - b`, which the numbering knows to be `a`.
; passes: pre
; CHECK: phi i32 [ %a, %then ]

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %s = add i32 %a, %b
  call void @use(i32 %s)
  br label %join
else:
  br label %join
join:
  %p = phi i32 [ %s, %then ], [ 9, %else ]
  %y = sub i32 %p, %b
  ret i32 %y
}
