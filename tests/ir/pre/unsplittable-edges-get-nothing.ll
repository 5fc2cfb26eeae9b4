; PX5: no copy goes on the edge of an `indirectbr`, or on one that unwinds.
; passes: pre
; stats: pre.copies = 0
; stats: pre.unsplittable-edge = 2

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @any()

define i32 @indirect(i32 %a, i32 %b, ptr %to) {
entry:
  indirectbr ptr %to, [label %then, label %join]
then:
  %x = mul i32 %a, %b
  call void @use(i32 %x)
  br label %join
join:
  %y = mul i32 %a, %b
  ret i32 %y
}

define i32 @unwinds(i32 %a, i32 %b) personality ptr @any {
entry:
  invoke void @any() to label %then unwind label %join
then:
  %x = mul i32 %a, %b
  call void @use(i32 %x)
  invoke void @any() to label %done unwind label %join
join:
  %pad = landingpad { ptr, i32 } cleanup
  %y = mul i32 %a, %b
  ret i32 %y
done:
  ret i32 0
}
