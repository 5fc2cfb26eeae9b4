; A loop that counts as large is walked once. Twins and values that stay are still found.
; passes: egraph<bold=4>
; stats: egraph.capped.bold = 1
; stats: egraph.rounds = 1
; CHECK-NOT: %j =
; CHECK: store volatile i32 %start
; CHECK: store volatile i32 %odd
define void @f(ptr %p, i32 %n, i32 %start) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  %odd = phi i32 [ 0, %entry ], [ %odd.next, %loop ]
  %kept = phi i32 [ %start, %entry ], [ %kept, %loop ]
  store volatile i32 %kept, ptr %p
  store volatile i32 %j, ptr %p
  store volatile i32 %odd, ptr %p
  %i.next = add nsw i32 %i, 1
  %j.next = add nsw i32 %j, 1
  %odd.next = xor i32 %odd, %n
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
