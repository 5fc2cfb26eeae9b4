; The test has one answer for either bound, but the guard has not, so it needs a frozen one.
; passes: unroll<runtime>
; CHECK: freeze i32 %n
define void @f(ptr %p) {
entry:
  %u = and i32 undef, 1
  %n = or i32 %u, 12
  br label %l
l:
  %i = phi i32 [ 0, %entry ], [ %next, %b ]
  %c = icmp ule i32 %i, %n
  br i1 %c, label %b, label %e
b:
  store i32 %i, ptr %p
  %next = add i32 %i, 4
  br label %l
e:
  ret void
}
