; %first stands in for %second once %a has lost `nsw`. That %e is defined says nothing of that flag.
; passes: egraph
; prints: 0
@format = constant [3 x i8] c"%d\00"
@pair = global { i8, i8 } zeroinitializer
@word = global i32 0
declare i32 @printf(ptr, ...)

define i32 @f(i8 %x) {
  %a = add nsw i8 %x, 1
  %first = insertvalue { i8, i8 } zeroinitializer, i8 %a, 0
  store { i8, i8 } %first, ptr @pair
  %signed = sext i8 %a to i32
  %unsigned = zext i8 %a to i32
  %w = xor i32 %signed, %unsigned
  store i32 %w, ptr @word
  %b = add i8 %x, 1
  %second = insertvalue { i8, i8 } zeroinitializer, i8 %b, 0
  %e = extractvalue { i8, i8 } %second, 0
  %twice = or i8 %e, %e
  %low = zext i8 %twice to i32
  %wide = sext i8 %x to i32
  %t = add i32 %wide, 1
  %v = xor i32 %t, %low
  ret i32 %v
}

define i32 @main() {
  %v = call i32 @f(i8 127)
  call i32 (ptr, ...) @printf(ptr @format, i32 %v)
  ret i32 0
}
