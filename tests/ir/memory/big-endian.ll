; Pieces lie in the order of the target.
; passes: pre<speculate>
target datalayout = "E"

; CHECK-LABEL: @constants(
; CHECK: ret i32 65538
define i32 @constants(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 2
  store i16 1, ptr %p, align 2
  store i16 2, ptr %a, align 2
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @own_halves(
; CHECK: ret i32 %x
define i32 @own_halves(ptr %p, i32 %x) {
  %top = lshr i32 %x, 16
  %t = trunc i32 %top to i16
  %u = trunc i32 %x to i16
  %a = getelementptr i8, ptr %p, i64 2
  store i16 %t, ptr %p, align 2
  store i16 %u, ptr %a, align 2
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @variables(
; CHECK: [[HI:%.*]] = zext i16 %hi
; CHECK: shl i32 [[HI]], 16
; CHECK-NOT: load
define i32 @variables(ptr %p, i16 %lo, i16 %hi) {
  %a = getelementptr i8, ptr %p, i64 2
  store i16 %hi, ptr %p, align 2
  store i16 %lo, ptr %a, align 2
  %v = load i32, ptr %p, align 4
  ret i32 %v
}
