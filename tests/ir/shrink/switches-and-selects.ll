; passes: shrink<no-returns>

; CHECK-LABEL: @chain(
; CHECK-NEXT: entry:
; CHECK-NEXT: switch i32 %x, label %other [
; CHECK-NEXT: i32 1, label %one
; CHECK-NEXT: i32 5, label %five
define void @chain(i32 %x) {
entry:
  %is1 = icmp eq i32 %x, 1
  br i1 %is1, label %one, label %second
second:
  %not5 = icmp ne i32 %x, 5
  br i1 %not5, label %other, label %five
one:
  call void @a()
  ret void
five:
  call void @b()
  ret void
other:
  ret void
}

; A short range is as good as its cases, and the extension is looked through.
; CHECK-LABEL: @range(
; CHECK-NEXT: entry:
; CHECK-NEXT: switch i8 %x, label %other [
; CHECK-NEXT: i8 -1, label %join
; CHECK-NEXT: i8 0, label %join
; CHECK-NEXT: i8 -56, label
define i32 @range(i8 %x) {
entry:
  %moved = add i8 %x, 1
  %near = icmp ult i8 %moved, 2
  br i1 %near, label %join, label %second
second:
  %wide = zext i8 %x to i32
  %is200 = icmp eq i32 %wide, 200
  br i1 %is200, label %arm, label %other
arm:
  call void @a()
  br label %join
other:
  ret i32 0
join:
  %p = phi i32 [ 1, %entry ], [ 2, %arm ]
  ret i32 %p
}

; The second test's block also computes what a phi needs.
; CHECK-LABEL: @feeds_a_phi(
; CHECK-NOT: {{switch|poison}}
define i32 @feeds_a_phi(i32 %x, i32 %y) {
entry:
  %is1 = icmp eq i32 %x, 1
  br i1 %is1, label %join, label %second
second:
  %square = mul i32 %y, %y
  %is5 = icmp eq i32 %x, 5
  br i1 %is5, label %join, label %other
other:
  ret i32 0
join:
  %p = phi i32 [ 1, %entry ], [ %square, %second ]
  ret i32 %p
}

; No `i8` extends to 300, so the case must not become 44.
; CHECK-LABEL: @out_of_range(
; CHECK-NOT: i8 44
define void @out_of_range(i8 %x) {
entry:
  %wide = zext i8 %x to i32
  switch i32 %wide, label %other [ i32 300, label %arm ]
arm:
  call void @a()
  ret void
other:
  ret void
}

; CHECK-LABEL: @two_values(
; CHECK-NOT: switch
define void @two_values(i32 %x, i32 %y) {
entry:
  %is1 = icmp eq i32 %x, 1
  br i1 %is1, label %one, label %second
second:
  %is5 = icmp eq i32 %y, 5
  br i1 %is5, label %one, label %other
one:
  call void @a()
  ret void
other:
  ret void
}

; CHECK-LABEL: @choice(
; CHECK: select i1 %c, i32 %x, i32 %y
; CHECK-NEXT: call void @use
define void @choice(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %p = phi i32 [ %x, %arm ], [ %y, %entry ]
  call void @use(i32 %p)
  ret void
}

; CHECK-LABEL: @guarded(
; CHECK-NOT: select
define void @guarded(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %q = udiv i32 %x, %y
  br label %join
join:
  %p = phi i32 [ %q, %arm ], [ %y, %entry ]
  call void @use(i32 %p)
  ret void
}

declare void @a()
declare void @b()
declare void @use(i32)
