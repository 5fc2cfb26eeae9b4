; Products are multiplied out, and a rule matches its terms anywhere in a sum.
; passes: egraph

; CHECK-LABEL: @squares(
; CHECK-NEXT: ret i32 0
define i32 @squares(i32 noundef %a, i32 noundef %b, i32 noundef %c) {
  %s = add i32 %a, %b
  %d = sub i32 %a, %b
  %p = mul i32 %s, %d
  %aa = mul i32 %a, %a
  %bb = mul i32 %b, %b
  %e = sub i32 %aa, %bb
  %r = sub i32 %p, %e
  ret i32 %r
}

; CHECK-LABEL: @other_exponent(
; CHECK: mul i32
define i32 @other_exponent(i32 noundef %a, i32 noundef %b, i32 noundef %c) {
  %aa = mul i32 %a, %a
  %p = mul i32 %aa, %b
  %ab = mul i32 %a, %b
  %q = mul i32 %ab, %b
  %r = sub i32 %p, %q
  ret i32 %r
}

; CHECK-LABEL: @scattered(
; CHECK-NEXT: or i32 %a, %b
; CHECK-NEXT: add i32
; CHECK-NEXT: ret
define i32 @scattered(i32 noundef %a, i32 noundef %b, i32 noundef %c) {
  %n = and i32 %a, %b
  %s = sub i32 %c, %n
  %t = add i32 %s, %b
  %r = add i32 %a, %t
  ret i32 %r
}

; CHECK-LABEL: @other_sign(
; CHECK-NOT: or i32 %a, %b
define i32 @other_sign(i32 noundef %a, i32 noundef %b, i32 noundef %c) {
  %n = and i32 %a, %b
  %s = add i32 %c, %n
  %t = add i32 %s, %b
  %r = add i32 %a, %t
  ret i32 %r
}
