; A loop's hints follow its back edges, and never come to a branch that closes another loop.
; passes: shrink<switches>,rotate,dce
declare void @work(i32)
declare i1 @more()

; The inner latch is merged with the outer one.
; CHECK-LABEL: @folded(
; CHECK-NOT: !llvm.loop
define void @folded() {
entry:
  br label %outer
outer:
  %go = call i1 @more()
  br i1 %go, label %inner, label %exit
inner:
  call void @work(i32 0)
  br i1 false, label %inner, label %latch, !llvm.loop !0
latch:
  br label %outer
exit:
  ret void
}

; An earlier pass left a hint on a jump that closes no loop.
; CHECK-LABEL: @stale(
; CHECK-NOT: !llvm.loop
define void @stale() {
entry:
  br label %outer
outer:
  call void @work(i32 0)
  br label %latch, !llvm.loop !0
latch:
  %go = call i1 @more()
  br i1 %go, label %outer, label %exit
exit:
  ret void
}

; Two tests become one switch, which may not close both loops.
; CHECK-LABEL: @one_switch(
; CHECK: switch
; CHECK-NOT: label %outer
; CHECK: ], !llvm.loop
; CHECK: br label %outer{{$}}
define void @one_switch(ptr %p) {
entry:
  br label %outer
outer:
  call void @work(i32 0)
  br label %inner
inner:
  %x = load volatile i32, ptr %p
  %one = icmp eq i32 %x, 1
  br i1 %one, label %inner, label %latch, !llvm.loop !0
latch:
  %two = icmp eq i32 %x, 2
  br i1 %two, label %outer, label %exit
exit:
  ret void
}

; CHECK-LABEL: @kept(
; CHECK: call void @work(i32 %{{.*}})
; CHECK: br i1 {{.*}}, !llvm.loop
define void @kept(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %go = icmp slt i32 %i, %n
  br i1 %go, label %body, label %exit
body:
  call void @work(i32 %i)
  %next = add i32 %i, 1
  br label %test, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
