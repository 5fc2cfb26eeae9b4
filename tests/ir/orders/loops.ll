; Inequalities that a loop keeps, and near misses that it does not.
; passes: egraph
declare void @see(i1)
declare i1 @coin()

; CHECK-LABEL: @rotated(
; CHECK: call void @see(i1 true)
define void @rotated(i32 %from, i32 %to, i32 %len) {
entry:
  %runs = icmp ult i32 %from, %to
  %fits = icmp ule i32 %to, %len
  %both = and i1 %runs, %fits
  br i1 %both, label %loop, label %exit
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %loop ]
  %inside = icmp ult i32 %i, %len
  call void @see(i1 %inside)
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %to
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @skips_its_bound(
; CHECK: call void @see(i1 %inside)
define void @skips_its_bound(i32 %to) {
entry:
  %runs = icmp ne i32 %to, 0
  br i1 %runs, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %inside = icmp ult i32 %i, %to
  call void @see(i1 %inside)
  %next = add i32 %i, 2
  %done = icmp eq i32 %next, %to
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @meets_an_even_bound(
; CHECK: call void @see(i1 true)
define void @meets_an_even_bound(i32 %len) {
entry:
  %to = and i32 %len, -2
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %done = icmp eq i32 %i, %to
  br i1 %done, label %exit, label %body
body:
  %second = or disjoint i32 %i, 1
  %inside = icmp ult i32 %second, %len
  call void @see(i1 %inside)
  %next = add i32 %i, 2
  br label %head
exit:
  ret void
}

; CHECK-LABEL: @falls(
; CHECK: call void @see(i1 true)
define void @falls(i32 %len) {
entry:
  br label %head
head:
  %left = phi i32 [ %len, %entry ], [ %i, %body ]
  %done = icmp eq i32 %left, 0
  br i1 %done, label %exit, label %body
body:
  %i = add i32 %left, -1
  %inside = icmp ult i32 %i, %len
  call void @see(i1 %inside)
  br label %head
exit:
  ret void
}

; CHECK-LABEL: @rises_on_some_trips(
; CHECK: call void @see(i1 true)
; CHECK: ret i1 true
define i1 @rises_on_some_trips(i32 %len) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %kept = phi i32 [ 0, %entry ], [ %kept.next, %latch ]
  %more = icmp ult i32 %i, %len
  br i1 %more, label %body, label %exit
body:
  %keep = call i1 @coin()
  br i1 %keep, label %write, label %latch
write:
  %inside = icmp ult i32 %kept, %len
  call void @see(i1 %inside)
  %raised = add i32 %kept, 1
  br label %latch
latch:
  %kept.next = phi i32 [ %kept, %body ], [ %raised, %write ]
  %next = add i32 %i, 1
  br label %head
exit:
  %fits = icmp ule i32 %kept, %len
  ret i1 %fits
}

; CHECK-LABEL: @binary_search(
; CHECK: call void @see(i1 true)
define void @binary_search(i32 %len) {
entry:
  br label %head
head:
  %lo = phi i32 [ 0, %entry ], [ %lo.next, %body ]
  %hi = phi i32 [ %len, %entry ], [ %hi.next, %body ]
  %more = icmp ult i32 %lo, %hi
  br i1 %more, label %body, label %exit
body:
  %span = sub i32 %hi, %lo
  %half = lshr i32 %span, 1
  %mid = add i32 %lo, %half
  %inside = icmp ult i32 %mid, %len
  call void @see(i1 %inside)
  %right = call i1 @coin()
  %past = add i32 %mid, 1
  %lo.next = select i1 %right, i32 %past, i32 %lo
  %hi.next = select i1 %right, i32 %hi, i32 %mid
  br label %head
exit:
  ret void
}

; CHECK-LABEL: @position_and_rest(
; CHECK: call void @see(i1 true)
define void @position_and_rest(i32 %len) {
entry:
  br label %head
head:
  %at = phi i32 [ 0, %entry ], [ %at.next, %body ]
  %left = phi i32 [ %len, %entry ], [ %left.next, %body ]
  %more = icmp uge i32 %left, 4
  br i1 %more, label %body, label %exit
body:
  %last = add i32 %at, 3
  %inside = icmp ult i32 %last, %len
  call void @see(i1 %inside)
  %at.next = add i32 %at, 4
  %left.next = add i32 %left, -4
  br label %head
exit:
  ret void
}

; CHECK-LABEL: @leaves_at_its_bound(
; CHECK: ret i1 true
define i1 @leaves_at_its_bound(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  call void @see(i1 false)
  %next = add i32 %i, 1
  br label %head
exit:
  %same = icmp eq i32 %i, %n
  ret i1 %same
}

; The start may be poison, and then says nothing of a twin without the flag.
; CHECK-LABEL: @start_may_be_poison(
; CHECK: call void @see(i1 %ahead)
define void @start_may_be_poison(i8 %a) {
entry:
  %promised = add nuw i8 %a, 1
  %start = add i8 %a, 1
  br label %loop
loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %ahead = icmp ugt i8 %i, %a
  call void @see(i1 %ahead)
  %past = icmp uge i8 %i, %promised
  call void @see(i1 %past)
  %next = add nuw i8 %i, 1
  %again = call i1 @coin()
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @iterator(
; CHECK: call void @see(i1 true)
; CHECK: call void @see(i1 %before)
define void @iterator(ptr %begin, i64 %n, i64 %bytes) {
entry:
  %end = getelementptr inbounds nuw i32, ptr %begin, i64 %n
  %ragged = getelementptr inbounds nuw i8, ptr %begin, i64 %bytes
  %small = icmp ult i64 %n, 1000
  br i1 %small, label %head, label %exit
head:
  %p = phi ptr [ %begin, %entry ], [ %next, %body ]
  %done = icmp eq ptr %p, %end
  br i1 %done, label %other, label %body
body:
  %inside = icmp ult ptr %p, %end
  call void @see(i1 %inside)
  %next = getelementptr inbounds nuw i32, ptr %p, i64 1
  br label %head
other:
  %q = phi ptr [ %begin, %head ], [ %q.next, %step ]
  %met = icmp eq ptr %q, %ragged
  br i1 %met, label %exit, label %step
step:
  %before = icmp ult ptr %q, %ragged
  call void @see(i1 %before)
  %q.next = getelementptr inbounds nuw i32, ptr %q, i64 1
  br label %other
exit:
  ret void
}

; CHECK-LABEL: @falls_while_not_negative(
; CHECK: call void @see(i1 true)
define void @falls_while_not_negative(i32 %n) {
entry:
  %last = sub nsw i32 %n, 1
  br label %head
head:
  %i = phi i32 [ %last, %entry ], [ %next, %body ]
  %more = icmp sge i32 %i, 0
  br i1 %more, label %body, label %exit
body:
  %inside = icmp ult i32 %i, %n
  call void @see(i1 %inside)
  %next = sub nsw i32 %i, 2
  br label %head
exit:
  ret void
}
