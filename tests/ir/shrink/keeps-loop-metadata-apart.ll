; Only the inner loop has to end, so its metadata stays off the back edge of the outer one.
; passes: shrink
; CHECK: label %latch, label %outer{{$}}
; CHECK: br label %inner, !llvm.loop
define void @f(i32 %n) {
entry:
  br label %outer
outer:
  %k = phi i32 [ 0, %entry ], [ %k1, %inner ]
  %k1 = add i32 %k, 1
  br label %inner
inner:
  %i = phi i32 [ %k1, %outer ], [ %next, %latch ]
  %next = add i32 %i, 1
  %c = icmp ult i32 %next, %n
  br i1 %c, label %latch, label %outer
latch:
  br label %inner, !llvm.loop !0
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
