; A load across several stores is computed from their values.
; passes: pre<speculate>

; CHECK-LABEL: @own_halves(
; CHECK: ret i32 %x
define i32 @own_halves(ptr %p, i32 %x) {
  %top = lshr i32 %x, 16
  %t = trunc i32 %top to i16
  %u = trunc i32 %x to i16
  %a = getelementptr i8, ptr %p, i64 2
  store i16 %u, ptr %p, align 2
  store i16 %t, ptr %a, align 2
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @swapped_halves(
; CHECK: or i32
; CHECK-NOT: load
define i32 @swapped_halves(ptr %p, i32 %x) {
  %top = lshr i32 %x, 16
  %t = trunc i32 %top to i16
  %u = trunc i32 %x to i16
  %a = getelementptr i8, ptr %p, i64 2
  store i16 %t, ptr %p, align 2
  store i16 %u, ptr %a, align 2
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @upper_half_zero(
; CHECK: [[WIDE:%.*]] = zext i16 %lo
; CHECK-NEXT: ret i32 [[WIDE]]
define i32 @upper_half_zero(ptr %p, i16 %lo) {
  %a = getelementptr i8, ptr %p, i64 2
  store i16 %lo, ptr %p, align 2
  store i16 0, ptr %a, align 2
  %v = load i32, ptr %p, align 4
  ret i32 %v
}
