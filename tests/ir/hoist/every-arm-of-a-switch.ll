; P16, PX3: one copy above the switch leads all three arms, and is counted once.
; passes: hoist
; CHECK: mul
; CHECK-NEXT: switch
; CHECK-NOT: mul
; stats: hoist.hoisted = 1

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, i32 %k) {
entry:
  switch i32 %k, label %other [ i32 10, label %one i32 20, label %two ]
one:
  %one.x = mul i32 %a, %b
  call void @use(i32 %one.x)
  ret i32 0
two:
  %two.x = mul i32 %a, %b
  call void @use(i32 %two.x)
  ret i32 1
other:
  %other.x = mul i32 %a, %b
  call void @use(i32 %other.x)
  ret i32 2
}
