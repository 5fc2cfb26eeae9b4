; P1, P7: no edge has the value, so nothing is added; the unreachable block goes.
; passes: pre
; CHECK: br i1 %c, label %then, label %join
; CHECK-NOT: nowhere
; CHECK: join:
; CHECK-NEXT: mul
; CHECK-NOT: nowhere
; stats: pre.edges-split = 0
; stats: pre.copies = 0

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @use(i32 %a)
  br label %join
nowhere:
  br label %join
join:
  %y = mul i32 %a, %b
  ret i32 %y
}
