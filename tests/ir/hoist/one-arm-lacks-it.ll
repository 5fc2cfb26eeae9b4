; P14: the third arm does not multiply.
; passes: hoist
; stats: hoist.hoisted = 0
; remark: not-anticipated

define i32 @f(i32 %a, i32 %b, i32 %k) {
entry:
  switch i32 %k, label %other [ i32 10, label %one i32 20, label %two ]
one:
  %one.x = mul i32 %a, %b
  ret i32 %one.x
two:
  %two.x = mul i32 %a, %b
  ret i32 %two.x
other:
  ret i32 0
}
