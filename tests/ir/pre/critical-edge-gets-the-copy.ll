; P1, P8, P9, P18: the edge that lacks the value is split and gets a copy, and a phi joins the two.
; passes: pre
; CHECK: br i1 %c, label %then, label %[[EDGE:[0-9]+]]
; CHECK: [[EDGE]]:
; CHECK-NEXT: mul i32 %a, %b
; CHECK: join:
; CHECK-NEXT: phi i32
; CHECK-NEXT: ret
; stats: pre.edges-split = 1
; stats: pre.partially-redundant = 1
; stats: pre.first-round = 1
; stats: pre.copies = 1
; stats: pre.replaced = 1

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %x = mul i32 %a, %b
  call void @use(i32 %x)
  br label %join
join:
  %y = mul i32 %a, %b
  ret i32 %y
}
