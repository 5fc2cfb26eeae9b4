; P3: one path from the join does not multiply, so a copy would lengthen it.
; passes: pre
; stats: pre.copies = 0
; remark: %y stays: not-anticipated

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
  br i1 %d, label %late, label %out
late:
  %y = mul i32 %a, %b
  ret i32 %y
out:
  ret i32 0
}
