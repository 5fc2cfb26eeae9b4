; Pointers that are picked, returned or out of the reach of a call.
; passes: egraph
@g = global i32 0
@h = global i32 0
@k = global i32 0
declare void @unknown()
declare void @use(i32) nounwind willreturn memory(inaccessiblemem: write)
declare void @escape(ptr)
declare double @sin(double) nounwind willreturn memory(errnomem: write)
declare ptr @same(ptr returned) memory(none)
declare void @pure() memory(none)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; CHECK-LABEL: @neither_arm(
; CHECK-NOT: load
define i32 @neither_arm(i32 %x, i1 %c) {
  store i32 %x, ptr @k, align 4
  %s = select i1 %c, ptr @g, ptr @h
  store i32 1, ptr %s, align 4
  %v = load i32, ptr @k, align 4
  ret i32 %v
}

; CHECK-LABEL: @one_arm(
; CHECK: %v = load
define i32 @one_arm(i32 %x, i1 %c) {
  store i32 %x, ptr @g, align 4
  %s = select i1 %c, ptr @g, ptr @h
  store i32 1, ptr %s, align 4
  %v = load i32, ptr @g, align 4
  ret i32 %v
}

; CHECK-LABEL: @one_condition(
; CHECK: ret i32 1
define i32 @one_condition(i1 %c) {
  %s = select i1 %c, ptr @g, ptr @h
  %t = select i1 %c, ptr @h, ptr @g
  store i32 1, ptr %s, align 4
  store i32 2, ptr %t, align 4
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @other_field_on_every_trip(
; CHECK: ret i32 1
define i32 @other_field_on_every_trip(ptr %p, i1 %c) {
entry:
  %first = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %p, align 4
  br label %loop
loop:
  %at = phi ptr [ %first, %entry ], [ %next, %loop ]
  store i32 2, ptr %at, align 4
  %next = getelementptr i8, ptr %at, i64 8
  br i1 %c, label %loop, label %exit
exit:
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @walks_onto_it(
; CHECK: %v = load
define i32 @walks_onto_it(ptr %p, i1 %c) {
entry:
  %first = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %p, align 4
  br label %loop
loop:
  %at = phi ptr [ %first, %entry ], [ %next, %loop ]
  store i32 2, ptr %at, align 4
  %next = getelementptr i8, ptr %at, i64 -4
  br i1 %c, label %loop, label %exit
exit:
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @pointer_of_the_last_trip(
; CHECK: %v = load
define i32 @pointer_of_the_last_trip(ptr %q, i1 %c) {
entry:
  br label %loop
loop:
  %last = phi ptr [ @g, %entry ], [ %next, %loop ]
  %n = load volatile i64, ptr %q
  %at = getelementptr inbounds i32, ptr @h, i64 %n
  %next = getelementptr i8, ptr %at, i64 4
  store i32 1, ptr %at, align 4
  store i32 2, ptr %last, align 4
  %v = load i32, ptr %at, align 4
  call void @use(i32 %v)
  br i1 %c, label %loop, label %exit
exit:
  ret i32 0
}

; CHECK-LABEL: @returned(
; CHECK-NOT: load
define i32 @returned(ptr %p, i32 %x) {
  %s = call ptr @same(ptr %p)
  store i32 %x, ptr %p, align 4
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @tail_call(
; CHECK-NOT: load
define i32 @tail_call(i32 %x) {
  %s = alloca i32
  call void @escape(ptr %s)
  store i32 %x, ptr %s, align 4
  tail call void @unknown()
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @errno_is_no_slot(
; CHECK-NOT: load
define i32 @errno_is_no_slot(i32 %x, double %f) {
  %s = alloca i32
  call void @escape(ptr %s)
  store i32 %x, ptr %s, align 4
  %r = call double @sin(double %f)
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @deopt_only_reads(
; CHECK-NOT: load
define i32 @deopt_only_reads(ptr %p, i32 %x) {
  store i32 %x, ptr %p, align 4
  call void @pure() [ "deopt"() ]
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @index_below(
; CHECK-NOT: load
define i32 @index_below(ptr %p, i32 %x, i64 %i) {
  %k = and i64 %i, 3
  %a = getelementptr inbounds i32, ptr %p, i64 %k
  %z = getelementptr inbounds i32, ptr %p, i64 4
  store i32 %x, ptr %z, align 4
  store i32 2, ptr %a, align 4
  %v = load i32, ptr %z, align 4
  ret i32 %v
}

; CHECK-LABEL: @index_may_reach(
; CHECK: %v = load
define i32 @index_may_reach(ptr %p, i32 %x, i64 %i) {
  %k = and i64 %i, 7
  %a = getelementptr inbounds i32, ptr %p, i64 %k
  %z = getelementptr inbounds i32, ptr %p, i64 4
  store i32 %x, ptr %z, align 4
  store i32 2, ptr %a, align 4
  %v = load i32, ptr %z, align 4
  ret i32 %v
}

; CHECK-LABEL: @memset_beyond(
; CHECK-NOT: load
define i32 @memset_beyond(ptr %p, i32 %x, i64 %i) {
  %a = getelementptr i8, ptr %p, i64 4
  store i32 %x, ptr %p, align 4
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 %i, i1 false)
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @memset_below(
; CHECK: %v = load
define i32 @memset_below(ptr %p, i32 %x, i64 %i) {
  %a = getelementptr i8, ptr %p, i64 4
  store i32 %x, ptr %a, align 4
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %i, i1 false)
  %v = load i32, ptr %a, align 4
  ret i32 %v
}

; CHECK-LABEL: @only_address_kept(
; CHECK-NOT: load
define i32 @only_address_kept(i32 %x) {
  %s = alloca i32
  call void @escape(ptr captures(address) %s)
  store i32 %x, ptr %s, align 4
  call void @unknown()
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @provenance_kept(
; CHECK: %v = load
define i32 @provenance_kept(i32 %x) {
  %s = alloca i32
  call void @escape(ptr captures(address, provenance) %s)
  store i32 %x, ptr %s, align 4
  call void @unknown()
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

; CHECK-LABEL: @loaded_before_escape(
; CHECK: ret i32 %x
define i32 @loaded_before_escape(ptr %p, i32 %x) {
  %s = alloca i32
  %a = load ptr, ptr %p, align 8
  store i32 %x, ptr %a, align 4
  store i32 0, ptr %s, align 4
  %v = load i32, ptr %a, align 4
  call void @escape(ptr %s)
  ret i32 %v
}

; CHECK-LABEL: @loaded_after_escape(
; CHECK: %v = load
define i32 @loaded_after_escape(ptr %p, i32 %x) {
  %s = alloca i32
  call void @escape(ptr %s)
  %a = load ptr, ptr %p, align 8
  store i32 %x, ptr %a, align 4
  store i32 0, ptr %s, align 4
  %v = load i32, ptr %a, align 4
  ret i32 %v
}

; CHECK-LABEL: @unknown_bundle(
; CHECK: %v = load
define i32 @unknown_bundle(ptr %p, i32 %x) {
  store i32 %x, ptr %p, align 4
  call void @pure() [ "other"() ]
  %v = load i32, ptr %p, align 4
  ret i32 %v
}
