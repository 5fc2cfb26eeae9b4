; `or` in a guard, a constant computed from another, `ucmp`, both results of an overflow test, and a
; `select` of vectors by a scalar.
; passes: egraph
; flags: --no-builtin-rules --rules tests/ir/language/guards.rules

; CHECK-LABEL: @either(
; CHECK-NEXT: %high = or
; CHECK-NEXT: %c = call i8 @llvm.umax.i8(i8 %x, i8 5)
; CHECK-NEXT: xor i8 %high, %x
define i8 @either(i8 %x) {
  %high = or i8 %x, 16
  %a = call i8 @llvm.umax.i8(i8 %high, i8 5)
  %b = call i8 @llvm.umax.i8(i8 %x, i8 0)
  %c = call i8 @llvm.umax.i8(i8 %x, i8 5)
  %ab = xor i8 %a, %b
  %r = mul i8 %ab, %c
  ret i8 %r
}

; CHECK-LABEL: @turn(
; CHECK-NEXT: @llvm.fshl.i8(i8 %x, i8 %x, i8 3)
define i8 @turn(i8 noundef %x) {
  %a = shl i8 %x, 3
  %b = lshr i8 %x, 5
  %r = or i8 %a, %b
  ret i8 %r
}

; CHECK-LABEL: @no_turn(
; CHECK-NOT: fshl
define i8 @no_turn(i8 noundef %x) {
  %a = shl i8 %x, 3
  %b = lshr i8 %x, 4
  %r = or i8 %a, %b
  ret i8 %r
}

; CHECK-LABEL: @three_way(
; CHECK-NEXT: call i8 @llvm.ucmp.i8.i32(i32 %a, i32 %b)
define i8 @three_way(i32 %a, i32 %b) {
  %above = icmp ugt i32 %a, %b
  %below = icmp ult i32 %a, %b
  %plus = zext i1 %above to i8
  %minus = zext i1 %below to i8
  %r = sub i8 %plus, %minus
  ret i8 %r
}

; CHECK-LABEL: @saturated(
; CHECK-NEXT: @llvm.uadd.sat.i8(
define i8 @saturated(i8 noundef %a, i8 noundef %b) {
  %pair = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %a, i8 %b)
  %sum = extractvalue { i8, i1 } %pair, 0
  %carry = extractvalue { i8, i1 } %pair, 1
  %r = select i1 %carry, i8 -1, i8 %sum
  ret i8 %r
}

; CHECK-LABEL: @scalar_condition(
; CHECK-NEXT: select i1 %c
define <2 x i8> @scalar_condition(i1 %c) {
  %r = select i1 %c, <2 x i8> <i8 -1, i8 -1>, <2 x i8> zeroinitializer
  ret <2 x i8> %r
}
