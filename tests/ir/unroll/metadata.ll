; U16: the new loop tests only a counter of its own, and inherits the loop's hints. A scope that is
; declared on each trip says nothing across trips, so the copies give it up.
; passes: unroll<limit=40>
; stats: unroll.partial = 1
; CHECK-NOT: {{!noalias|!alias.scope|icmp ult|!llvm.loop}}
; CHECK: icmp ne i64
; CHECK-NEXT: br i1 {{.*}} !llvm.loop
; CHECK-NOT: {{!noalias|!alias.scope|icmp|!llvm.loop}}
declare void @llvm.experimental.noalias.scope.decl(metadata)

define void @f(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %v = load i32, ptr %p, !alias.scope !2
  store i32 %v, ptr %q, !noalias !2
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
!2 = !{!3}
!3 = distinct !{!3, !4}
!4 = distinct !{!4}
