; Each copy holds `sum + x - x`. Without rules, the region must not see through it either.
; passes: unroll,egraph<no-rules>
; stats: unroll.regions = 1
; CHECK: sub i32
define i32 @f(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %y, %entry ], [ %back, %loop ]
  %up = add i32 %sum, %x
  %back = sub i32 %up, %x
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %back
}
