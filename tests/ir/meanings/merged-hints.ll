; Copying the outer header makes one loop of two, to which the inner one's hint does not apply.
; passes: taildup
; stats: taildup.branches >= 1
; CHECK-LABEL: @f(
; CHECK-NOT: !llvm.loop
; CHECK: declare
define void @f() {
entry:
  br label %outer
latch:
  call void @work()
  br label %outer
inner:
  %go = call i1 @more()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  call void @work()
  br i1 %go, label %inner, label %latch, !llvm.loop !0
outer:
  br label %inner
}

declare void @work()
declare i1 @more()

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
