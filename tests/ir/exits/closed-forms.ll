; Loops that only count go, and those that may not end stay.
; passes: exits,dce
; prints: 0 51 704982704 17 0 33 42
; stats: exits.loops-deleted = 6
@format = private constant [22 x i8] c"%d %d %d %d %d %d %d\0A\00"
@cell = global i32 0
@array = global [8 x i32] zeroinitializer

declare i32 @printf(ptr, ...)

; CHECK-LABEL: @by_threes(
; CHECK-NOT: phi
define i32 @by_threes(i8 %n, i32 %k) {
entry:
  br label %head
head:
  %i = phi i8 [ -7, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %body ]
  %more = icmp sle i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  %sum.next = add i32 %sum, %k
  %next = add nsw i8 %i, 3
  br label %head
exit:
  ret i32 %sum
}

; CHECK-LABEL: @triangle(
; CHECK-NOT: phi
define i32 @triangle(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %sum.next = add i32 %sum, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %sum.next
}

; CHECK-LABEL: @elements(
; CHECK-NOT: phi
define i32 @elements(ptr %begin, ptr %end) {
entry:
  br label %head
head:
  %p = phi ptr [ %begin, %entry ], [ %next, %body ]
  %count = phi i32 [ 10, %entry ], [ %count.next, %body ]
  %done = icmp eq ptr %p, %end
  br i1 %done, label %exit, label %body
body:
  %count.next = add i32 %count, 1
  %next = getelementptr inbounds i32, ptr %p, i64 1
  br label %head
exit:
  ret i32 %count
}

; CHECK-LABEL: @nest(
; CHECK-NOT: phi
define i32 @nest(i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ %n, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %j.next = add i32 %j, 1
  %more = icmp ult i32 %j.next, %i
  br i1 %more, label %inner, label %latch
latch:
  %i.next = add i32 %i, -1
  %again = icmp ne i32 %i.next, 0
  br i1 %again, label %outer, label %exit
exit:
  ret i32 %i.next
}

; CHECK-LABEL: @must_progress(
; CHECK-NOT: phi
define void @must_progress(ptr %list) mustprogress {
entry:
  br label %loop
loop:
  %p = phi ptr [ %list, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %p
  %done = icmp eq ptr %next, null
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The store keeps the loop, but the sum needs no phi.
; CHECK-LABEL: @with_an_effect(
; CHECK: %i = phi
; CHECK-NOT: phi
; CHECK: store
define i32 @with_an_effect(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  store volatile i32 %i, ptr @cell
  %sum.next = add i32 %sum, 11
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %sum.next
}

; This counter may wrap past its bound, and meet it later or never.
; CHECK-LABEL: @may_wrap(
; CHECK: %count = phi
define i32 @may_wrap(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %count = phi i32 [ 0, %entry ], [ %count.next, %loop ]
  %count.next = add i32 %count, 1
  %next = add i8 %i, 6
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %count.next
}

; With the greatest bound it never ends.
; CHECK-LABEL: @may_not_end(
; CHECK: br i1 %more
define void @may_not_end(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ule i8 %i, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define i32 @main() {
  %none = call i32 @by_threes(i8 -8, i32 poison)
  %some = call i32 @by_threes(i8 -1, i32 17)
  %triangle = call i32 @triangle(i32 100000)
  %elements = call i32 @elements(ptr @array, ptr getelementptr (i32, ptr @array, i64 7))
  %nest = call i32 @nest(i32 5)
  %effect = call i32 @with_an_effect(i32 3)
  %wraps = call i32 @may_wrap(i8 -4)
  call i32 (ptr, ...) @printf(ptr @format, i32 %none, i32 %some, i32 %triangle, i32 %elements, i32 %nest, i32 %effect, i32 %wraps)
  ret i32 0
}
