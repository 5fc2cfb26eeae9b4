; Guesses at loop headers hold only if every edge bears them out.
; passes: egraph

declare i1 @more()

; CHECK-LABEL: @pointer_follows_index(
; CHECK: ret i1 true
define i1 @pointer_follows_index(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %q = phi ptr [ %p, %entry ], [ %q.next, %loop ]
  %i.next = add i64 %i, 1
  %q.next = getelementptr i32, ptr %q, i64 1
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  %element = getelementptr i32, ptr %p, i64 %i
  %same = icmp eq ptr %element, %q
  ret i1 %same
}

; CHECK-LABEL: @in_step_at_first(
; CHECK: ret i1 %same
define i1 @in_step_at_first() {
entry:
  br label %loop
loop:
  %x = phi i32 [ 2, %entry ], [ %x.next, %loop ]
  %y = phi i32 [ 2, %entry ], [ %y.next, %loop ]
  %x.next = add i32 %x, %x
  %y.next = mul i32 %y, %y
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  %same = icmp eq i32 %x, %y
  ret i1 %same
}

; CHECK-LABEL: @function_of_a_sibling(
; CHECK: ret i1 true
define i1 @function_of_a_sibling(i32 %seed, i32 %k) {
entry:
  %first = udiv i32 %seed, %k
  br label %loop
loop:
  %x = phi i32 [ %seed, %entry ], [ %x.next, %loop ]
  %y = phi i32 [ %first, %entry ], [ %y.next, %loop ]
  %x.next = mul i32 %x, %x
  %y.next = udiv i32 %x.next, %k
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  %again = udiv i32 %x, %k
  %same = icmp eq i32 %again, %y
  ret i1 %same
}

; CHECK-LABEL: @nested(
; CHECK: ret i32 0
define i32 @nested(i32 %seed) {
entry:
  br label %outer
outer:
  %a = phi i32 [ %seed, %entry ], [ %x.next, %latch ]
  %b = phi i32 [ %seed, %entry ], [ %y.next, %latch ]
  br label %inner
inner:
  %x = phi i32 [ %a, %outer ], [ %x.next, %inner ]
  %y = phi i32 [ %b, %outer ], [ %y.next, %inner ]
  %x.next = mul i32 %x, 3
  %twice = shl i32 %y, 1
  %y.next = add i32 %twice, %y
  %more = call i1 @more()
  br i1 %more, label %inner, label %latch
latch:
  %again = call i1 @more()
  br i1 %again, label %outer, label %exit
exit:
  %gap = sub i32 %a, %b
  ret i32 %gap
}

; CHECK-LABEL: @irreducible(
; CHECK: ret i32 0
define i32 @irreducible(i32 %seed, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = phi i32 [ %seed, %entry ], [ %x.next, %right ]
  %b = phi i32 [ %seed, %entry ], [ %y.next, %right ]
  br label %right
right:
  %x = phi i32 [ 1, %entry ], [ %a, %left ]
  %y = phi i32 [ 1, %entry ], [ %b, %left ]
  %x.next = mul i32 %x, 2
  %y.next = shl i32 %y, 1
  %more = call i1 @more()
  br i1 %more, label %left, label %exit
exit:
  %gap = sub i32 %x, %y
  ret i32 %gap
}

; CHECK-LABEL: @irreducible_side_door(
; CHECK: ret i32 %gap
define i32 @irreducible_side_door(i32 %seed, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = phi i32 [ %seed, %entry ], [ %x, %right ]
  %b = phi i32 [ %seed, %entry ], [ %y, %right ]
  %gap = sub i32 %a, %b
  %more = call i1 @more()
  br i1 %more, label %right, label %exit
right:
  %x = phi i32 [ 1, %entry ], [ %a, %left ]
  %y = phi i32 [ 2, %entry ], [ %b, %left ]
  br label %left
exit:
  ret i32 %gap
}

; The header is reached only from within its loop.
; CHECK-LABEL: @entered_sideways(
; CHECK: ret i32 5
define i32 @entered_sideways() {
entry:
  br i1 false, label %left, label %right
left:
  %x = phi i32 [ 1, %entry ], [ %y, %right ]
  %more = call i1 @more()
  br i1 %more, label %right, label %exit
right:
  %y = phi i32 [ 5, %entry ], [ %x, %left ]
  br label %left
exit:
  ret i32 %x
}

; CHECK-LABEL: @undef_on_entry(
; CHECK: ret i32 %k
define i32 @undef_on_entry(i32 noundef %k) {
entry:
  br label %loop
loop:
  %x = phi i32 [ undef, %entry ], [ %k, %loop ]
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %x
}

; CHECK-LABEL: @undef_is_not_poison(
; CHECK: ret i32 %x
define i32 @undef_is_not_poison(i32 %k) {
entry:
  br label %loop
loop:
  %x = phi i32 [ undef, %entry ], [ %k, %loop ]
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %x
}
