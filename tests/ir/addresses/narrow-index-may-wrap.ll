; The sum wraps at 32 bits, so its constant is no displacement.
; passes: addresses
; stats: addresses.folded = 0

define i32 @f(ptr %p, i32 %i) {
entry:
  %j = add i32 %i, 3
  %e = getelementptr i64, ptr %p, i32 %j
  %l = load i32, ptr %e, align 4
  ret i32 %l
}
