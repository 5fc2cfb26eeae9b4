; Loads find what stores, `memset`, `memcpy`, constants and earlier loads have shown.
; passes: egraph
target datalayout = "e-i64:64"

@table = constant [3 x i16] [i16 1, i16 2, i16 3]
@variable = global [3 x i16] [i16 1, i16 2, i16 3]
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; CHECK-LABEL: @part_of_a_store(
; CHECK: ret i8 2
define i8 @part_of_a_store(ptr %p) {
  store i32 67305985, ptr %p
  %second = getelementptr i8, ptr %p, i64 1
  %byte = load i8, ptr %second
  ret i8 %byte
}

; CHECK-LABEL: @more_than_a_store(
; CHECK: load i32
define i32 @more_than_a_store(ptr %p) {
  store i16 1, ptr %p
  %word = load i32, ptr %p
  ret i32 %word
}

; CHECK-LABEL: @retyped(
; CHECK: bitcast float %x to i32
define i32 @retyped(ptr %p, float %x) {
  store float %x, ptr %p
  %bits = load i32, ptr %p
  ret i32 %bits
}

; CHECK-LABEL: @pointer_is_no_integer(
; CHECK: load ptr
define ptr @pointer_is_no_integer(ptr %p, i64 %x) {
  store i64 %x, ptr %p
  %pointer = load ptr, ptr %p
  ret ptr %pointer
}

; CHECK-LABEL: @part_of_a_load(
; CHECK: %low = trunc i32 %word to i8
define i8 @part_of_a_load(ptr %p, ptr noalias %out) {
  %word = load i32, ptr %p, !noundef !{}
  store i32 %word, ptr %out
  %low = load i8, ptr %p
  ret i8 %low
}

; The other three bytes may be poison.
; CHECK-LABEL: @part_of_a_doubtful_load(
; CHECK: %low = load i8
define i8 @part_of_a_doubtful_load(ptr %p, ptr noalias %out) {
  %word = load i32, ptr %p
  store i32 %word, ptr %out
  %low = load i8, ptr %p
  ret i8 %low
}

; CHECK-LABEL: @filled(
; CHECK: %past = load i16
; CHECK: add i16 {{.*}}257
define i16 @filled(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 5, i1 false)
  %second = getelementptr i16, ptr %p, i64 1
  %third = getelementptr i16, ptr %p, i64 2
  %within = load i16, ptr %second
  %past = load i16, ptr %third
  %sum = add i16 %past, %within
  ret i16 %sum
}

; CHECK-LABEL: @copied_constant(
; CHECK: ret i16 3
define i16 @copied_constant(ptr %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @table, i64 6, i1 false)
  %third = getelementptr i16, ptr %p, i64 2
  %value = load i16, ptr %third
  ret i16 %value
}

; CHECK-LABEL: @copied_variable(
; CHECK: load i16
define i16 @copied_variable(ptr %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @variable, i64 6, i1 false)
  %value = load i16, ptr %p
  ret i16 %value
}

; Only algebra shows that the second store is one element further on.
; CHECK-LABEL: @apart_by_algebra(
; CHECK: ret i32 1
define i32 @apart_by_algebra(ptr %p, i64 %i, i64 %j) {
  %ij = add i64 %i, %j
  %first = getelementptr i32, ptr %p, i64 %ij
  %j1 = add i64 %j, 1
  %ji1 = add i64 %j1, %i
  %second = getelementptr i32, ptr %p, i64 %ji1
  store i32 1, ptr %first
  store i32 2, ptr %second
  %value = load i32, ptr %first
  ret i32 %value
}

; CHECK-LABEL: @both_arms_store_it(
; CHECK: ret i32 %x
define i32 @both_arms_store_it(ptr %p, i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  store i32 %x, ptr %p
  br label %join
else:
  store i32 %x, ptr %p
  br label %join
join:
  %value = load i32, ptr %p
  ret i32 %value
}

; The first store may have written poison, where the second does not.
; CHECK-LABEL: @store_heals_poison(
; CHECK-COUNT-2: store i32
define void @store_heals_poison(ptr %p, i32 %a, i32 %b, i32 %y) {
  %ay = add i32 %a, %y
  %by = sub i32 %b, %y
  %w = add i32 %ay, %by
  store i32 %w, ptr %p
  %v = add i32 %a, %b
  store i32 %v, ptr %p
  ret void
}
