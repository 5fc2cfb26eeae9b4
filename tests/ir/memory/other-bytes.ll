; What other bytes of an access hold says nothing of these.
; passes: egraph,pre

; The move brings another byte of the first store, so the last store is needed.
; CHECK-LABEL: @moved_over(
; CHECK: call void @llvm.memmove
; CHECK-NEXT: store i8 -127
define void @moved_over(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4
  store i64 129, ptr %q
  %old = load i8, ptr %q
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
  store i8 %old, ptr %q
  ret void
}

; CHECK-LABEL: @moved_elsewhere(
; CHECK: call void @llvm.memmove
; CHECK-NEXT: ret void
define void @moved_elsewhere(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4
  store i64 129, ptr %q
  %old = load i8, ptr %q
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  store i8 %old, ptr %q
  ret void
}

; The atomic load is poison if its first byte is.
; CHECK-LABEL: @part_of_an_atomic_load(
; CHECK: %byte = load i8
define i8 @part_of_an_atomic_load(ptr %p) {
  %word = load atomic i32, ptr %p acquire, align 4
  %q = getelementptr i8, ptr %p, i64 1
  %byte = load i8, ptr %q
  ret i8 %byte
}

; CHECK-LABEL: @rest_of_an_atomic_load(
; CHECK: %again = load i32
define i32 @rest_of_an_atomic_load(ptr %p) {
  %word = load atomic i32, ptr %p acquire, align 4
  store i8 0, ptr %p
  %again = load i32, ptr %p
  ret i32 %again
}

; CHECK-LABEL: @all_of_an_atomic_load(
; CHECK: bitcast i32 %word to float
define float @all_of_an_atomic_load(ptr %p) {
  %word = load atomic i32, ptr %p acquire, align 4
  %again = load float, ptr %p
  ret float %again
}

declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
