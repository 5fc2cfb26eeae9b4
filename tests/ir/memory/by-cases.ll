; A load becomes a choice among values that are at hand.
; passes: pre
@g = global i32 0
@h = global i32 0
declare ptr @calloc(i64, i64)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; CHECK-LABEL: @load_through_select(
; CHECK: select i1 %less, i32 %a, i32 %z
define i32 @load_through_select(ptr %p, ptr %q) {
  %a = load i32, ptr %p, align 4
  %z = load i32, ptr %q, align 4
  %less = icmp ult i32 %a, %z
  %s = select i1 %less, ptr %p, ptr %q
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @one_arm_overwritten(
; CHECK: %v = load
define i32 @one_arm_overwritten(ptr %p, ptr %q) {
  %a = load i32, ptr %p, align 4
  store i32 %a, ptr @g, align 4
  %z = load i32, ptr %q, align 4
  %less = icmp ult i32 %a, %z
  %s = select i1 %less, ptr %p, ptr %q
  store i32 0, ptr @h, align 4
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @store_through_select(
; CHECK: select i1 %c, i32 %y, i32 %x
define i32 @store_through_select(i32 %x, i32 %y, i1 %c) {
  store i32 %x, ptr @g, align 4
  %s = select i1 %c, ptr @g, ptr @h
  store i32 %y, ptr %s, align 4
  %v = load i32, ptr @g, align 4
  ret i32 %v
}

; CHECK-LABEL: @store_through_phi(
; CHECK-NOT: load
; CHECK: phi i32
; CHECK-NOT: load
define i32 @store_through_phi(i32 %x, i32 %y, i1 %c) {
entry:
  store i32 %x, ptr @g, align 4
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %s = phi ptr [ @g, %then ], [ @h, %entry ]
  store i32 %y, ptr %s, align 4
  %v = load i32, ptr @g, align 4
  ret i32 %v
}

; CHECK-LABEL: @load_moves_to_the_other_edge(
; CHECK: load i32, ptr @g
; CHECK: join:
; CHECK-NOT: load
define i32 @load_moves_to_the_other_edge(i32 %y, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %s = phi ptr [ @g, %then ], [ @h, %entry ]
  store i32 %y, ptr %s, align 4
  %v = load i32, ptr @g, align 4
  ret i32 %v
}

; CHECK-LABEL: @value_after_the_join(
; CHECK-NOT: load
; CHECK: select
; CHECK-NOT: load
define i32 @value_after_the_join(i32 %x, i32 %y, i1 %c) {
entry:
  store i32 %x, ptr @g, align 4
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %s = phi ptr [ @g, %then ], [ @h, %entry ]
  %w = mul i32 %y, %y
  store i32 %w, ptr %s, align 4
  %v = load i32, ptr @g, align 4
  ret i32 %v
}

; CHECK-LABEL: @arm_may_alias(
; CHECK: %v = load
define i32 @arm_may_alias(ptr %p, i32 %x, i32 %y, i1 %c) {
entry:
  store i32 %x, ptr @g, align 4
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %s = phi ptr [ @g, %then ], [ %p, %entry ]
  store i32 %y, ptr %s, align 4
  %v = load i32, ptr @g, align 4
  ret i32 %v
}

; CHECK-LABEL: @other_types_on_the_edges(
; CHECK-NOT: load
define i8 @other_types_on_the_edges(ptr %p, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  store float 1.0, ptr %p, align 4
  br label %join
else:
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 8, i1 false)
  br label %join
join:
  %v = load i8, ptr %p, align 1
  ret i8 %v
}

; CHECK-LABEL: @fresh_on_one_edge(
; CHECK-NOT: load
define i32 @fresh_on_one_edge(i32 %x, i1 %c) {
entry:
  %s = call ptr @calloc(i64 1, i64 4)
  br i1 %c, label %then, label %join
then:
  store i32 %x, ptr %s, align 4
  br label %join
join:
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @pointer_as_integer(
; CHECK: ptrtoint ptr %q
define i64 @pointer_as_integer(ptr %p, ptr %q) {
  store ptr %q, ptr %p, align 8
  %v = load i64, ptr %p, align 8
  ret i64 %v
}

; CHECK-LABEL: @halves_need_speculate(
; CHECK: %v = load
define i32 @halves_need_speculate(ptr %p, i16 %lo, i16 %hi) {
  %a = getelementptr i8, ptr %p, i64 2
  store i16 %lo, ptr %p, align 2
  store i16 %hi, ptr %a, align 2
  %v = load i32, ptr %p, align 4
  ret i32 %v
}
