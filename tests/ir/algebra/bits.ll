; Truth tables, bits that nothing reads, and byte swaps.
; passes: egraph

; CHECK-LABEL: @table(
; CHECK-NEXT: ret i32 %y
define i32 @table(i32 %x, i32 %y) {
  %o = or i32 %x, %y
  %n = xor i32 %y, -1
  %a = and i32 %x, %n
  %r = xor i32 %o, %a
  ret i32 %r
}

; CHECK-LABEL: @unread(
; CHECK-NEXT: lshr i32 %x, 3
define i32 @unread(i32 %x, i32 %y) {
  %f = xor i32 %x, 7
  %r = lshr i32 %f, 3
  ret i32 %r
}

; CHECK-LABEL: @read(
; CHECK-NEXT: xor i32
define i32 @read(i32 %x, i32 %y) {
  %f = xor i32 %x, 15
  %r = lshr i32 %f, 3
  ret i32 %r
}

; CHECK-LABEL: @carried_in(
; CHECK-NEXT: add i32
define i32 @carried_in(i32 %x, i32 %y) {
  %f = add i32 %x, 7
  %r = lshr i32 %f, 3
  ret i32 %r
}

; CHECK-LABEL: @widened(
; CHECK-NEXT: xor i64
define i128 @widened(i64 %x) {
  %f = xor i64 %x, 7
  %r = zext i64 %f to i128
  ret i128 %r
}

; CHECK-LABEL: @swap(
; CHECK-NEXT: @llvm.bswap.i32(i32 %x)
; CHECK-NEXT: ret
define i32 @swap(i32 noundef %x) {
  %a = shl i32 %x, 24
  %s = shl i32 %x, 8
  %b = and i32 %s, 16711680
  %t = lshr i32 %x, 8
  %c = and i32 %t, 65280
  %d = lshr i32 %x, 24
  %ac = or i32 %a, %c
  %db = or i32 %d, %b
  %r = or i32 %ac, %db
  ret i32 %r
}

; CHECK-LABEL: @no_swap(
; CHECK-NOT: bswap
; CHECK: ret
define i32 @no_swap(i32 noundef %x) {
  %a = shl i32 %x, 24
  %s = shl i32 %x, 8
  %b = and i32 %s, 16711680
  %t = lshr i32 %x, 16
  %c = and i32 %t, 65280
  %d = lshr i32 %x, 24
  %ac = or i32 %a, %c
  %db = or i32 %d, %b
  %r = or i32 %ac, %db
  ret i32 %r
}
