; P9: with a leader on each edge only the phi is added, even where the value is not anticipated.
; passes: pre
; CHECK: phi i32 [ %x, %then ], [ %z, %else ]
; CHECK-NOT: mul
; stats: pre.copies = 0

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare i1 @more() nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %x = mul i32 %a, %b
  call void @use(i32 %x)
  br label %join
else:
  %z = mul i32 %a, %b
  call void @use(i32 %z)
  br label %join
join:
  %d = call i1 @more()
  br i1 %d, label %late, label %out
late:
  %y = mul i32 %a, %b
  ret i32 %y
out:
  ret i32 0
}
