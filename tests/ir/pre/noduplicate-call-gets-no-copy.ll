; A `noduplicate` call gets no copies, even if it touches no memory.
; passes: pre
; CHECK-COUNT-2: call i32 @g
; CHECK-NOT: call i32 @g
declare i32 @g(i32) noduplicate nounwind willreturn memory(none)
declare void @use(i32)
define i32 @f(i32 %k, i32 %x) {
entry:
  switch i32 %k, label %a [ i32 1, label %b
   i32 2, label %c ]
a:
  %u = call i32 @g(i32 %x)
  call void @use(i32 %u)
  br label %j
b:
  br label %j
c:
  br label %j
j:
  %v = call i32 @g(i32 %x)
  ret i32 %v
}
