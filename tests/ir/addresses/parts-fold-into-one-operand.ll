; A constant term of the index and a field offset become the displacement.
; passes: addresses
; stats: addresses.folded >= 1
; CHECK: entry:
; CHECK-NEXT: getelementptr [8 x i8], ptr %p, i64 %i, i64 28
; CHECK-NEXT: load

define i32 @f(ptr %p, i64 %i) {
entry:
  %j = add i64 %i, 3
  %e = getelementptr i64, ptr %p, i64 %j
  %f = getelementptr i8, ptr %e, i64 4
  %l = load i32, ptr %f, align 4
  ret i32 %l
}
