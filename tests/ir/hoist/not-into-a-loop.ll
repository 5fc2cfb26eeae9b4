; P14, PX1: the branch above both exits is in a loop, where the product would run on each trip.
; passes: hoist
; remark: deeper-loop
; CHECK: loop:
; CHECK-NOT: mul
; CHECK: left:

declare i1 @more() nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %d = call i1 @more()
  br i1 %d, label %left, label %latch
latch:
  %e = call i1 @more()
  br i1 %e, label %right, label %loop
left:
  %x = mul i32 %a, %b
  ret i32 %x
right:
  %y = mul i32 %a, %b
  ret i32 %y
}
