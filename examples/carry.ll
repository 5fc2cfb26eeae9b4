; Two running sums of the same numbers. %t adds in a roundabout way, so the result is always 0.
define i32 @sums(ptr %numbers, i64 %count) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %s.next, %loop ]
  %t = phi i32 [ 0, %entry ], [ %t.next, %loop ]
  %at = getelementptr i32, ptr %numbers, i64 %i
  %x = load i32, ptr %at
  %s.next = add i32 %s, %x
  %either = or i32 %t, %x
  %twice = shl i32 %either, 1
  %one = xor i32 %t, %x
  %t.next = sub i32 %twice, %one
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %count
  br i1 %more, label %loop, label %exit

exit:
  %gap = sub i32 %s.next, %t.next
  ret i32 %gap
}
