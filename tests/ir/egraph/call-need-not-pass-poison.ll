; A call may make a defined result of a poison argument, and that is not its result for the true sum.
; passes: egraph
; prints: 128
@format = constant [3 x i8] c"%d\00"
@byte = global i8 0
@word = global i32 0
declare i32 @printf(ptr, ...)

define noundef i32 @settle(i32 %x) memory(none) nounwind willreturn {
  %y = freeze i32 %x
  ret i32 %y
}

define i32 @f(i8 %x) {
  %a = add nsw i8 %x, 1
  store i8 %a, ptr @byte
  %w = sext i8 %a to i32
  %first = call i32 @settle(i32 %w)
  store i32 %first, ptr @word
  %wide = sext i8 %x to i32
  %v = add i32 %wide, 1
  %second = call i32 @settle(i32 %v)
  ret i32 %second
}

define i32 @main() {
  %v = call i32 @f(i8 127)
  call i32 (ptr, ...) @printf(ptr @format, i32 %v)
  ret i32 0
}
