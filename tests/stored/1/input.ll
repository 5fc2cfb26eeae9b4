define i32 @f(i32 %a, i32 %b) {
  %or = or i32 %a, %b
  %and = and i32 %a, %b
  %sum = add i32 %or, %and
  %again = add i32 %and, %or
  %eighth = udiv i32 %again, 8
  %result = xor i32 %sum, %eighth
  ret i32 %result
}

define i32 @main() {
  %x = call i32 @f(i32 1, i32 2)
  ret i32 0
}
