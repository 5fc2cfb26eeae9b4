; Compares that follow from others, and near misses that do not.
; passes: egraph
; stats: egraph.ordered >= 10
declare void @llvm.assume(i1)
declare i32 @llvm.umin.i32(i32, i32)
declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)

; CHECK-LABEL: @midpoint(
; CHECK: ret i1 true
define i1 @midpoint(i32 %lo, i32 %hi) {
  %apart = icmp ult i32 %lo, %hi
  call void @llvm.assume(i1 %apart)
  %span = sub i32 %hi, %lo
  %half = lshr i32 %span, 1
  %mid = add i32 %lo, %half
  %inside = icmp ult i32 %mid, %hi
  ret i1 %inside
}

; The sum may wrap, and the mean is then below both.
; CHECK-LABEL: @wrapped_mean(
; CHECK: ret i1 %inside
define i1 @wrapped_mean(i32 %lo, i32 %hi) {
  %apart = icmp ult i32 %lo, %hi
  call void @llvm.assume(i1 %apart)
  %sum = add i32 %hi, %lo
  %mid = lshr i32 %sum, 1
  %inside = icmp uge i32 %mid, %lo
  ret i1 %inside
}

; CHECK-LABEL: @signs_agree(
; CHECK: ret i1 true
define i1 @signs_agree(i32 %from, i32 %i, i32 %n, i32 %len) {
  %after = icmp sge i32 %i, %from
  call void @llvm.assume(i1 %after)
  %below = icmp slt i32 %i, %n
  call void @llvm.assume(i1 %below)
  %natural = icmp sge i32 %from, 0
  call void @llvm.assume(i1 %natural)
  %fits = icmp ule i32 %n, %len
  call void @llvm.assume(i1 %fits)
  %inside = icmp ult i32 %i, %len
  ret i1 %inside
}

; CHECK-LABEL: @below_a_minimum(
; CHECK: ret i1 true
define i1 @below_a_minimum(i32 %x, i32 %a, i32 %b) {
  %n = call i32 @llvm.umin.i32(i32 %a, i32 %b)
  %i = urem i32 %x, %n
  %inside = icmp ult i32 %i, %b
  ret i1 %inside
}

; CHECK-LABEL: @on_both_edges(
; CHECK: join:
; CHECK: ret i1 true
define i1 @on_both_edges(i32 %i, i32 %end, i32 %len) {
entry:
  %more = icmp ult i32 %i, %end
  br i1 %more, label %step, label %join
step:
  %next = add i32 %i, 1
  br label %join
join:
  %at = phi i32 [ %next, %step ], [ %end, %entry ]
  %fits = icmp ule i32 %end, %len
  call void @llvm.assume(i1 %fits)
  %inside = icmp ule i32 %at, %len
  ret i1 %inside
}

; CHECK-LABEL: @on_one_edge(
; CHECK: ret i1 %inside
define i1 @on_one_edge(i32 %i, i32 %end) {
entry:
  %more = icmp ult i32 %i, %end
  br i1 %more, label %step, label %join
step:
  %next = add i32 %i, 1
  br label %join
join:
  %at = phi i32 [ %next, %step ], [ %i, %entry ]
  %inside = icmp ule i32 %at, %end
  ret i1 %inside
}

; CHECK-LABEL: @offsets(
; CHECK: ret i1 true
define i1 @offsets(ptr %base, i64 %i, i64 %n) {
  %below = icmp slt i64 %i, %n
  call void @llvm.assume(i1 %below)
  %p = getelementptr inbounds i32, ptr %base, i64 %i
  %last = getelementptr inbounds i8, ptr %p, i64 3
  %end = getelementptr inbounds i32, ptr %base, i64 %n
  %inside = icmp ult ptr %last, %end
  ret i1 %inside
}

; CHECK-LABEL: @offsets_that_may_wrap(
; CHECK: ret i1 %inside
define i1 @offsets_that_may_wrap(ptr %base, i64 %i, i64 %n) {
  %below = icmp slt i64 %i, %n
  call void @llvm.assume(i1 %below)
  %p = getelementptr i32, ptr %base, i64 %i
  %end = getelementptr inbounds i32, ptr %base, i64 %n
  %inside = icmp ult ptr %p, %end
  ret i1 %inside
}

; CHECK-LABEL: @no_overflow(
; CHECK: ret i1 false
define i1 @no_overflow(i32 %i, i32 %j, i32 %n) {
  %first = icmp slt i32 %i, %j
  call void @llvm.assume(i1 %first)
  %second = icmp slt i32 %j, %n
  call void @llvm.assume(i1 %second)
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %i, i32 2)
  %overflows = extractvalue { i32, i1 } %pair, 1
  ret i1 %overflows
}

; CHECK-LABEL: @tested_for_wrap(
; CHECK: ret i1 true
define i1 @tested_for_wrap(i32 %start, i32 %count, i32 %len) {
  %end = add i32 %start, %count
  %sound = icmp uge i32 %end, %start
  call void @llvm.assume(i1 %sound)
  %fits = icmp ule i32 %end, %len
  call void @llvm.assume(i1 %fits)
  %inside = icmp ule i32 %count, %len
  ret i1 %inside
}

; CHECK-LABEL: @term_moved_across(
; CHECK: ret i1 true
define i1 @term_moved_across(i32 %z, i32 %x, i32 %y) {
  %sum = add i32 %x, %y
  %equal = icmp eq i32 %sum, %z
  call void @llvm.assume(i1 %equal)
  %rest = sub i32 %z, %y
  %same = icmp eq i32 %x, %rest
  ret i1 %same
}

; The guard of `remainder-of-less` asks for an order.
; CHECK-LABEL: @guard(
; CHECK: ret i32 %i
define i32 @guard(i32 %i, i32 %to, i32 %len) {
  %below = icmp ult i32 %i, %to
  call void @llvm.assume(i1 %below)
  %fits = icmp ule i32 %to, %len
  call void @llvm.assume(i1 %fits)
  %wrapped = urem i32 %i, %len
  ret i32 %wrapped
}

; CHECK-LABEL: @sum_of_parts(
; CHECK: ret i1 true
define i1 @sum_of_parts(i32 %at, i32 %k, i32 %len) {
  %valid = icmp ule i32 %at, %len
  call void @llvm.assume(i1 %valid)
  %left = sub i32 %len, %at
  %below = icmp ult i32 %k, %left
  call void @llvm.assume(i1 %below)
  %index = add i32 %at, %k
  %inside = icmp ult i32 %index, %len
  ret i1 %inside
}

declare i32 @llvm.usub.sat.i32(i32, i32)

; CHECK-LABEL: @not_saturated(
; CHECK: ret i1 true
define i1 @not_saturated(i32 %i, i32 %k, i32 %len) {
  %room = call i32 @llvm.usub.sat.i32(i32 %len, i32 %k)
  %below = icmp ult i32 %i, %room
  call void @llvm.assume(i1 %below)
  %index = add i32 %i, %k
  %inside = icmp ult i32 %index, %len
  ret i1 %inside
}
