; Only one of the two back edges has the hint, so LLVM does not take it for the loop's. Neither may the copies.
; passes: unroll
; stats: unroll.partial >= 1
; CHECK-LABEL: define void @f(
; CHECK-NOT: !llvm.loop
; CHECK: !0 = 
define void @f(ptr %p, i1 %c) nounwind {
entry:
  br label %head

head:
  %i = phi i64 [ 0, %entry ], [ %next, %left ], [ %next, %right ]
  %more = icmp ult i64 %i, 1000
  br i1 %more, label %body, label %exit

body:
  %next = add i64 %i, 1
  br i1 %c, label %left, label %right

left:
  store i64 %i, ptr %p, !llvm.access.group !2
  br label %head, !llvm.loop !0

right:
  store i64 0, ptr %p, !llvm.access.group !2
  br label %head

exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.parallel_accesses", !2}
!2 = distinct !{}
