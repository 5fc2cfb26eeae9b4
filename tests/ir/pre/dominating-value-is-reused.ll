; P2, P5, P17: a value that the immediate dominator has needs no phi.
; passes: pre
; CHECK-NOT: phi
; CHECK: ret i32 %x
; stats: pre.fully-redundant = 1
; stats: pre.partially-redundant = 0

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, i1 %c) {
entry:
  %x = mul i32 %a, %b
  br i1 %c, label %then, label %join
then:
  call void @use(i32 %x)
  br label %join
join:
  %y = mul i32 %a, %b
  ret i32 %y
}
