; A phi that moves as a polynomial of its siblings, and two that only nearly do.
; passes: egraph
declare i1 @more()
declare i32 @next()

; CHECK-LABEL: @stride(
; CHECK: ret i32 0
define i32 @stride(i32 %from, i32 %stride) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %at = phi i32 [ %from, %entry ], [ %at.next, %loop ]
  %i.next = add i32 %i, 1
  %at.next = add i32 %at, %stride
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  %way = mul i32 %stride, %i
  %end = add i32 %from, %way
  %difference = sub i32 %at, %end
  ret i32 %difference
}

; CHECK-LABEL: @selects(
; CHECK: ret i32 0
define i32 @selects() {
entry:
  br label %loop
loop:
  %all = phi i32 [ 0, %entry ], [ %all.next, %loop ]
  %kept = phi i32 [ 0, %entry ], [ %kept.next, %loop ]
  %lost = phi i32 [ 0, %entry ], [ %lost.next, %loop ]
  %size = call i32 @next()
  %small = icmp slt i32 %size, 10
  %large = icmp sge i32 %size, 10
  %all.next = add i32 %all, %size
  %kept.more = add i32 %kept, %size
  %kept.next = select i1 %small, i32 %kept.more, i32 %kept
  %loss = select i1 %large, i32 %size, i32 0
  %lost.next = add i32 %lost, %loss
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  %both = add i32 %kept, %lost
  %difference = sub i32 %all, %both
  ret i32 %difference
}

; CHECK-LABEL: @count_with_and_without_a_branch(
; CHECK: ret i32 0
define i32 @count_with_and_without_a_branch() {
entry:
  br label %loop
loop:
  %a = phi i32 [ 0, %entry ], [ %a.next, %join ]
  %b = phi i32 [ 0, %entry ], [ %b.next, %join ]
  %hit = call i1 @more()
  br i1 %hit, label %count, label %join
count:
  %a.more = add i32 %a, 1
  br label %join
join:
  %a.next = phi i32 [ %a.more, %count ], [ %a, %loop ]
  %minus = sext i1 %hit to i32
  %b.next = sub i32 %b, %minus
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  %difference = sub i32 %a.next, %b.next
  ret i32 %difference
}

; CHECK-LABEL: @two_back_edges(
; CHECK: ret i32 0
define i32 @two_back_edges() {
entry:
  br label %loop
loop:
  %t = phi i32 [ 0, %entry ], [ %t.2, %loop ], [ %t.5, %other ]
  %a = phi i32 [ 0, %entry ], [ %a.next, %loop ], [ %a, %other ]
  %b = phi i32 [ 0, %entry ], [ %b, %loop ], [ %b.next, %other ]
  %a.next = add i32 %a, 1
  %t.2 = add i32 %t, 2
  %first = call i1 @more()
  br i1 %first, label %loop, label %other
other:
  %b.next = add i32 %b, 1
  %t.5 = add i32 %t, 5
  %second = call i1 @more()
  br i1 %second, label %loop, label %exit
exit:
  %twos = mul i32 %a, 2
  %fives = mul i32 %b, 5
  %sum = add i32 %twos, %fives
  %difference = sub i32 %t, %sum
  ret i32 %difference
}

; One back edge moves %k alone.
; CHECK-LABEL: @one_edge_slips(
; CHECK: ret i32 %
define i32 @one_edge_slips() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i, %loop ], [ %i.next, %body ]
  %j = phi i32 [ 0, %entry ], [ %j, %loop ], [ %j.next, %body ]
  %k = phi i32 [ 0, %entry ], [ %k.slip, %loop ], [ %k.next, %body ]
  %k.slip = add i32 %k, 1
  %skip = call i1 @more()
  br i1 %skip, label %loop, label %body
body:
  %x = call i32 @next()
  %i.next = add i32 %i, %x
  %j.next = add i32 %j, 1
  %k.next = add i32 %k.slip, %x
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  %sum = add i32 %i, %j
  %difference = sub i32 %k, %sum
  ret i32 %difference
}

; CHECK-LABEL: @counts_test_different_things(
; CHECK: ret i32 %
define i32 @counts_test_different_things() {
entry:
  br label %loop
loop:
  %a = phi i32 [ 0, %entry ], [ %a.next, %loop ]
  %b = phi i32 [ 0, %entry ], [ %b.next, %loop ]
  %x = call i32 @next()
  %signed = icmp slt i32 %x, 10
  %unsigned = icmp ult i32 %x, 10
  %a.more = add i32 %a, 1
  %a.next = select i1 %signed, i32 %a.more, i32 %a
  %bit = zext i1 %unsigned to i32
  %b.next = add i32 %b, %bit
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  %difference = sub i32 %a, %b
  ret i32 %difference
}
