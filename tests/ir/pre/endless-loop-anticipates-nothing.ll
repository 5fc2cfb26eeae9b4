; P3, P18: the path into the endless loop never multiplies.
; passes: pre
; stats: pre.copies = 0
; stats: pre.endless-loops = 1

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare i1 @more() nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %x = mul i32 %a, %b
  call void @use(i32 %x)
  br label %join
join:
  %d = call i1 @more()
  br i1 %d, label %late, label %spin
late:
  %y = mul i32 %a, %b
  ret i32 %y
spin:
  call void @use(i32 0)
  br label %spin
}
