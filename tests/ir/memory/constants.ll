; Constants that are put together from several writes, or found in a constant global.
; passes: egraph
@g = global i32 0
@table = constant { i8, i32, ptr } { i8 1, i32 2, ptr @g }
@zeros = constant [8 x i32] zeroinitializer
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; CHECK-LABEL: @halves(
; CHECK: ret i32 131073
define i32 @halves(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 2
  store i16 1, ptr %p, align 2
  store i16 2, ptr %a, align 2
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @half_unknown(
; CHECK: %v = load
define i32 @half_unknown(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 2
  store i16 2, ptr %a, align 2
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @byte_over_memset(
; CHECK: ret i32 16844545
define i32 @byte_over_memset(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 8, i1 false)
  %a = getelementptr i8, ptr %p, i64 1
  store i8 7, ptr %a, align 1
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @written_between(
; CHECK: %v = load
define i32 @written_between(ptr %p, ptr %q, i16 %lo) {
  %a = getelementptr i8, ptr %p, i64 2
  store i16 1, ptr %p, align 2
  store i16 %lo, ptr %q, align 2
  store i16 2, ptr %a, align 2
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @anywhere_in_zeros(
; CHECK: ret i32 0
define i32 @anywhere_in_zeros(i64 %i) {
  %a = getelementptr inbounds i32, ptr @zeros, i64 %i
  %v = load i32, ptr %a, align 4
  ret i32 %v
}

; CHECK-LABEL: @address_as_integer(
; CHECK: ret i64 ptrtoint (ptr @g to i64)
define i64 @address_as_integer() {
  %a = getelementptr i8, ptr @table, i64 8
  %v = load i64, ptr %a, align 8
  ret i64 %v
}

; CHECK-LABEL: @known_address(
; CHECK: ret i32 2
define i32 @known_address(ptr %p) {
entry:
  %is = icmp eq ptr %p, @table
  br i1 %is, label %yes, label %no
yes:
  %a = getelementptr i8, ptr %p, i64 4
  %v = load i32, ptr %a, align 4
  ret i32 %v
no:
  ret i32 0
}

; CHECK-LABEL: @other_address(
; CHECK: %v = load
define i32 @other_address(ptr %p) {
entry:
  %is = icmp eq ptr %p, @table
  br i1 %is, label %yes, label %no
no:
  %a = getelementptr i8, ptr %p, i64 4
  %v = load i32, ptr %a, align 4
  ret i32 %v
yes:
  ret i32 0
}
