; A form is taken if it adds less than it frees.
; passes: egraph

; CHECK-LABEL: @constants_gather(
; CHECK-NEXT: %c = add nsw i32 %x, 6
; CHECK-NEXT: ret i32 %c
define i32 @constants_gather(i32 %x) {
  %a = add nsw i32 %x, 1
  %b = add nsw i32 %a, 2
  %c = add nsw i32 %b, 3
  ret i32 %c
}

; CHECK-LABEL: @constants_wrap(
; CHECK-NEXT: %b = add i8 %x, -56
define i8 @constants_wrap(i8 %x) {
  %a = add nsw i8 %x, 100
  %b = add nsw i8 %a, 100
  ret i8 %b
}

; CHECK-LABEL: @factor(
; CHECK-COUNT-1: mul
; CHECK-NOT: mul
define i32 @factor(i32 noundef %a, i32 %x, i32 %y) {
  %ax = mul i32 %a, %x
  %ay = mul i32 %a, %y
  %sum = add i32 %ax, %ay
  ret i32 %sum
}

; CHECK-LABEL: @nothing_is_freed(
; CHECK: %sum = add i32 %ax, %ay
define i32 @nothing_is_freed(i32 noundef %a, i32 %x, i32 %y, ptr %p) {
  %ax = mul i32 %a, %x
  %ay = mul i32 %a, %y
  store volatile i32 %ax, ptr %p
  store volatile i32 %ay, ptr %p
  %sum = add i32 %ax, %ay
  ret i32 %sum
}

; Factoring would trade two products before the loop for one on every trip.
; CHECK-LABEL: @freed_outside_the_loop(
; CHECK: loop:
; CHECK-NOT: mul
define void @freed_outside_the_loop(i32 noundef %a, i32 %x, i32 %y, ptr %p) {
entry:
  %ax = mul i32 %a, %x
  %ay = mul i32 %a, %y
  br label %loop
loop:
  %sum = add i32 %ax, %ay
  store volatile i32 %sum, ptr %p
  br label %loop
}

; CHECK-LABEL: @one_address(
; CHECK-NEXT: %field = getelementptr [24 x i8], ptr %p, i64 %i, i64 8
; CHECK-NEXT: ret
define ptr @one_address(ptr %p, i64 %i) {
  %element = getelementptr [3 x i64], ptr %p, i64 %i
  %field = getelementptr i64, ptr %element, i64 1
  ret ptr %field
}

; CHECK-LABEL: @compare_of_a_phi(
; CHECK: %set = phi i1
; CHECK-NOT: icmp
define i1 @compare_of_a_phi(i1 %c, i1 %d) {
entry:
  br i1 %c, label %then, label %join
then:
  %wide = zext i1 %d to i32
  call void @effect()
  br label %join
join:
  %number = phi i32 [ 0, %entry ], [ %wide, %then ]
  %set = icmp ne i32 %number, 0
  ret i1 %set
}

; `and` would be poison where %b is, though %a is false.
; CHECK-LABEL: @select_is_not_and(
; CHECK: select i1 %a, i1 %b, i1 false
define i1 @select_is_not_and(i1 %a, i1 %b) {
  %both = select i1 %a, i1 %b, i1 false
  ret i1 %both
}

declare void @effect()

; Each edge answers the compare by what is known on it.
; CHECK-LABEL: @compare_on_edges(
; CHECK: join:
; CHECK-NOT: icmp
; CHECK: ret
define i1 @compare_on_edges(i8 %a, i8 %b, i1 %c) {
entry:
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %gap = sub i32 %x, %y
  br i1 %c, label %test, label %join
test:
  %differ = icmp ne i32 %gap, 0
  br i1 %differ, label %join, label %never
never:
  call void @effect()
  unreachable
join:
  %result = phi i32 [ 0, %entry ], [ %gap, %test ]
  %same = icmp eq i32 %result, 0
  ret i1 %same
}

; CHECK-LABEL: @undef_takes_the_constant(
; CHECK: ret i32 7
define i32 @undef_takes_the_constant(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %value = phi i32 [ undef, %entry ], [ 7, %then ]
  ret i32 %value
}
