; One copy is one too many here.
; passes: pre<copies=0>
; stats: pre.too-many-copies = 1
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
  %y = mul i32 %a, %b
  ret i32 %y
}
