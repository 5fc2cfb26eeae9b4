; P14: each arm has its own quotient, which cannot move past the call, and the products need them.
; passes: hoist
; remark: operand-unavailable
; CHECK: br i1
; CHECK: mul
; CHECK: mul

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @may_exit() memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %s = udiv i32 %a, %b
  %x = mul i32 %s, %b
  call void @use(i32 %x)
  br label %join
else:
  call void @may_exit()
  %t = udiv i32 %a, %b
  %y = mul i32 %t, %b
  call void @use(i32 %y)
  br label %join
join:
  ret i32 0
}
