; P3: each arm after the join computes the value, so both give way to the phi.
; passes: pre
; CHECK: join:
; CHECK-NEXT: phi
; CHECK-NOT: mul
; stats: pre.copies = 1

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
  %z = mul i32 %b, %a
  call void @use(i32 %z)
  ret i32 0
}
