; One call passes the bytes and the other their address.
; passes: egraph
; CHECK: sub i32
declare i32 @g(...) memory(read) nounwind willreturn

define i32 @f(ptr %p) {
  %a = call i32 (...) @g(ptr byval(i32) %p)
  %b = call i32 (...) @g(ptr %p)
  %difference = sub i32 %a, %b
  ret i32 %difference
}
