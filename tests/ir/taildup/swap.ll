; T10, T12, T13: the loop's test is copied to its latch, and the phis that swap still swap.
; passes: taildup
; stats: taildup.branches >= 1
; prints: 12 21 12 21
@format = constant [4 x i8] c"%d \00"
declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  br label %test
test:
  %x = phi i32 [ 1, %entry ], [ %y, %body ]
  %y = phi i32 [ 2, %entry ], [ %x, %body ]
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %more = icmp ult i32 %i, 4
  br i1 %more, label %body, label %exit
body:
  %tens = mul i32 %x, 10
  %both = add i32 %tens, %y
  call i32 (ptr, ...) @printf(ptr @format, i32 %both)
  %i.next = add i32 %i, 1
  br label %test
exit:
  ret i32 0
}
