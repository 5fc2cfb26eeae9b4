; One sum is computed twice, so %gap is 0.
define i32 @twice(i32 %a, i32 %b) {
entry:
  %sum = add nsw i32 %a, %b
  %again = add i32 %b, %a
  %gap = sub i32 %sum, %again
  %product = mul i32 %sum, %again
  %result = or i32 %product, %gap
  ret i32 %result
}
