; What new memory holds, by the name of its allocator or by its attributes.
; passes: egraph
declare void @unknown()
declare void @use(i32) nounwind willreturn memory(inaccessiblemem: write)
declare void @escape(ptr)
declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare ptr @_Znwm(i64) nobuiltin
declare noalias ptr @zeroed(i64) allockind("alloc,zeroed")
declare noalias ptr @grow(ptr, i64) allockind("realloc,uninitialized")
declare void @llvm.lifetime.start.p0(ptr)

; CHECK-LABEL: @slot(
; CHECK: ret i32 undef
define i32 @slot() {
  %s = alloca i32
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @slot_written_on_an_earlier_trip(
; CHECK: %v = load
define i32 @slot_written_on_an_earlier_trip(i32 %x, i1 %c) {
entry:
  %s = alloca i32
  br label %loop
loop:
  %v = load i32, ptr %s, align 4
  call void @use(i32 %v)
  store i32 %x, ptr %s, align 4
  br i1 %c, label %loop, label %exit
exit:
  ret i32 0
}

; CHECK-LABEL: @new_life(
; CHECK: ret i32 undef
define i32 @new_life() {
  %s = alloca i32
  call void @escape(ptr %s)
  call void @llvm.lifetime.start.p0(ptr %s)
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @watched(
; CHECK: %v = load
define i32 @watched() sanitize_memory {
  %s = alloca i32
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @calloc_zeros(
; CHECK: ret i32 0
define i32 @calloc_zeros(i64 %i) {
  %s = call ptr @calloc(i64 %i, i64 4)
  %a = getelementptr inbounds i32, ptr %s, i64 %i
  call void @unknown()
  %v = load i32, ptr %a, align 4
  ret i32 %v
}

; CHECK-LABEL: @calloc_escapes(
; CHECK: %v = load
define i32 @calloc_escapes() {
  %s = call ptr @calloc(i64 1, i64 4)
  call void @escape(ptr %s)
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @no_builtins(
; CHECK: %v = load
define i32 @no_builtins() "no-builtins" {
  %s = call ptr @calloc(i64 1, i64 4)
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @by_attribute(
; CHECK: ret i32 0
define i32 @by_attribute() {
  %s = call ptr @zeroed(i64 4)
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @reallocated(
; CHECK: %v = load
define i32 @reallocated(ptr %p) {
  %s = call ptr @grow(ptr %p, i64 4)
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @new_expression(
; CHECK-NOT: call
; CHECK: ret i32 undef
define i32 @new_expression() {
  %s = call ptr @_Znwm(i64 4) builtin
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @operator_called_by_name(
; CHECK: %v = load
define i32 @operator_called_by_name() {
  %s = call ptr @_Znwm(i64 4)
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @malloc_spares_a_long(
; CHECK-NOT: load
define i64 @malloc_spares_a_long(ptr %p) {
  store i64 1, ptr %p, align 8
  %s = call ptr @malloc(i64 4)
  store i64 2, ptr %s, align 8
  %v = load i64, ptr %p, align 8
  ret i64 %v
}

; CHECK-LABEL: @malloc_may_set_errno(
; CHECK: %v = load
define i32 @malloc_may_set_errno(ptr %p, ptr %q, i64 %i) {
  store i32 0, ptr %p, align 4
  %s = call ptr @malloc(i64 %i)
  %v = load i32, ptr %p, align 4
  store ptr %s, ptr %q, align 8
  ret i32 %v
}
