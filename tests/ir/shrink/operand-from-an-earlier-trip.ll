; Once the side entry is folded away, %top heads the loop. On the back edge %i is %next, but the %i
; that %next was made from is that of the trip before.
; passes: shrink
; prints: 0123
@format = constant [3 x i8] c"%d\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  %always = icmp uge i32 1, 1
  br i1 %always, label %top, label %step
top:
  %i = phi i32 [ %next, %step ], [ 0, %entry ]
  call i32 (ptr, ...) @printf(ptr @format, i32 %i)
  %more = icmp ult i32 %i, 3
  br i1 %more, label %step, label %exit
step:
  %old = phi i32 [ 0, %entry ], [ %i, %top ]
  %next = add nuw nsw i32 %old, 1
  br label %top
exit:
  ret i32 0
}
