; Only an acquire shows the writes of other threads, and only an atomic access may answer for another.
; passes: egraph
@g = global i32 0
@h = global i32 0

; CHECK-LABEL: @unordered_twice(
; CHECK: ret i32 0
define i32 @unordered_twice(ptr %p) {
  %a = load atomic i32, ptr %p unordered, align 4
  %v = load atomic i32, ptr %p unordered, align 4
  %r = sub i32 %a, %v
  ret i32 %r
}

; CHECK-LABEL: @unordered_store(
; CHECK-NOT: load
define i32 @unordered_store(ptr %p, i32 %x) {
  store atomic i32 %x, ptr %p unordered, align 4
  %v = load atomic i32, ptr %p unordered, align 4
  ret i32 %v
}

; CHECK-LABEL: @plain_store(
; CHECK: %v = load
define i32 @plain_store(ptr %p, i32 %x) {
  store i32 %x, ptr %p, align 4
  %v = load atomic i32, ptr %p unordered, align 4
  ret i32 %v
}

; CHECK-LABEL: @plain_load(
; CHECK: %v = load
define i32 @plain_load(ptr %p) {
  %a = load i32, ptr %p, align 4
  %v = load atomic i32, ptr %p unordered, align 4
  %r = sub i32 %a, %v
  ret i32 %r
}

; CHECK-LABEL: @monotonic_twice(
; CHECK: %v = load
define i32 @monotonic_twice(ptr %p) {
  %a = load atomic i32, ptr %p monotonic, align 4
  %v = load atomic i32, ptr %p monotonic, align 4
  %r = sub i32 %a, %v
  ret i32 %r
}

; CHECK-LABEL: @plain_after_acquire(
; CHECK: ret i32 %a
define i32 @plain_after_acquire(ptr %p) {
  %a = load atomic i32, ptr %p acquire, align 4
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @past_release(
; CHECK: ret i32 %x
define i32 @past_release(i32 %x) {
  store i32 %x, ptr @g, align 4
  store atomic i32 1, ptr @h release, align 4
  fence release
  %v = load i32, ptr @g, align 4
  ret i32 %v
}

; CHECK-LABEL: @past_acquire(
; CHECK: %v = load
define i32 @past_acquire(i32 %x) {
  store i32 %x, ptr @g, align 4
  %a = load atomic i32, ptr @h acquire, align 4
  %v = load i32, ptr @g, align 4
  ret i32 %v
}

; CHECK-LABEL: @past_relaxed_update(
; CHECK: ret i32 %x
define i32 @past_relaxed_update(i32 %x) {
  store i32 %x, ptr @g, align 4
  %a = atomicrmw add ptr @h, i32 1 monotonic
  %v = load i32, ptr @g, align 4
  ret i32 %v
}

; CHECK-LABEL: @past_failing_acquire(
; CHECK: %v = load
define i32 @past_failing_acquire(i32 %x) {
  store i32 %x, ptr @g, align 4
  %a = cmpxchg ptr @h, i32 0, i32 1 release acquire
  %v = load i32, ptr @g, align 4
  ret i32 %v
}

; CHECK-LABEL: @past_volatile_load(
; CHECK: ret i32 %x
define i32 @past_volatile_load(ptr %p, ptr %q, i32 %x) {
  store i32 %x, ptr %p, align 4
  %a = load volatile i32, ptr %q
  %v = load i32, ptr %p, align 4
  ret i32 %v
}
