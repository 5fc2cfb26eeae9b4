; Only the phi after the loop needs the product, so it goes onto the edge that leaves. The sum feeds
; the next trip and stays.
; passes: place
; CHECK: loop:
; CHECK-NOT: mul
; CHECK: add
; CHECK-NOT: mul
; CHECK: br i1 %again
; CHECK: mul

define i32 @f(i32 %n, i1 %c) {
entry:
  br i1 %c, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %square = mul i32 %i, %i
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  %r = phi i32 [ 0, %entry ], [ %square, %loop ]
  ret i32 %r
}
