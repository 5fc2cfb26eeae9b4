; passes: unroll
; stats: unroll.optimized >= 1
; U17
; stats: unroll.innermost = 3
; stats: unroll.full = 3
; stats: unroll.trips.2 = 3
; U18
; remark: the limit is 150, and the function has size
; remark: the loop at %loop has 1 entries
; remark: %x is no counter: variable-entry
; remark: %i goes from -1 by 2 to 3 in 2 trips, tested in %loop
; remark: 2 trips of size 16 make 32, which is below 150
; remark: the plan is full

; U3, U4, U9, U12, U15: the second phi counts, from a signed start. The first passes from copy to
; copy, and the other exit stays in each.
; CHECK-LABEL: @side_exit(
; CHECK: call void @use(i32 -1)
; CHECK-NEXT: %[[X:.*]] = call i32 @next()
; CHECK-NEXT: br i1 %c
; CHECK: call void @use(i32 1)
; CHECK-NEXT: %[[Y:.*]] = call i32 @next()
; CHECK-NEXT: br i1 %c
; CHECK-NOT: call
; CHECK: phi i32 {{.*}}%[[Y]]
define i32 @side_exit(i32 %start, i1 %c) {
entry:
  br label %loop
loop:
  %x = phi i32 [ %start, %entry ], [ %y, %body ]
  %i = phi i32 [ -1, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 3
  br i1 %more, label %body, label %exit
body:
  call void @use(i32 %i)
  %y = call i32 @next()
  %next = add i32 %i, 2
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %x
}

; U1: only the inner loop goes. U6: its step is the sum along both arms.
; CHECK-LABEL: @nest(
; CHECK: %j = phi
; CHECK-NOT: phi
; CHECK: ret void
define void @nest(i1 %c) {
entry:
  br label %outer
outer:
  %j = phi i32 [ 0, %entry ], [ %j.next, %latch ]
  br label %inner
inner:
  %i = phi i32 [ 0, %outer ], [ %next, %join ]
  %up = add i32 %i, 5
  br i1 %c, label %left, label %right
left:
  %one = sub i32 %up, 2
  br label %join
right:
  %two = add i32 %i, 3
  br label %join
join:
  %next = phi i32 [ %one, %left ], [ %two, %right ]
  %more = icmp ugt i32 9, %next
  br i1 %more, label %inner, label %latch
latch:
  %j.next = add i32 %j, 1
  %again = icmp ult i32 %j.next, 2
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

; UX6: the first phi never fails its test, so the second is tried.
; CHECK-LABEL: @second_phi(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 2
define i32 @second_phi() {
entry:
  br label %loop
loop:
  %odd = phi i32 [ 1, %entry ], [ %odd.next, %body ]
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %forever = icmp ne i32 %odd, 100
  br i1 %forever, label %body, label %exit
body:
  %odd.next = add i32 %odd, 2
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 2
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %i
}

declare void @use(i32)
declare i32 @next()
