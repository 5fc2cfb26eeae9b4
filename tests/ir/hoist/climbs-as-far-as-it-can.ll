; P13: without `common-dom` it climbs to the highest block that passes.
; passes: hoist<no-common-dom>
; CHECK: arm:
; CHECK-NEXT: call
; CHECK-NEXT: mul

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, i32 %k) {
entry:
  switch i32 %k, label %out [ i32 1, label %arm i32 2, label %other ]
arm:
  call void @use(i32 0)
  br label %then
then:
  %x = mul i32 %a, %b
  ret i32 %x
other:
  br label %join
join:
  %y = mul i32 %a, %b
  ret i32 %y
out:
  ret i32 0
}
