; An unreachable block leads into the loop, but into none of its copies.
; passes: unroll
; stats: unroll.full = 1
define i32 @f(i1 %b, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %b, label %arm, label %latch
arm:
  br label %latch
dead:
  br label %latch
latch:
  %v = phi i32 [ 1, %loop ], [ 2, %arm ], [ 3, %dead ]
  store i32 %v, ptr %p
  %next = add i32 %i, 1
  %c = icmp ult i32 %next, 3
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %v
}
