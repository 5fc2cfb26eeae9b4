; Promises that memory does not change, and where they end.
; passes: egraph
declare void @unknown()
declare ptr @llvm.invariant.start.p0(i64, ptr)
declare void @llvm.invariant.end.p0(ptr, i64, ptr)
declare ptr @llvm.launder.invariant.group.p0(ptr)

; CHECK-LABEL: @group(
; CHECK: ret i32 %x
define i32 @group(ptr %p, i32 %x) {
  store i32 %x, ptr %p, align 4, !invariant.group !{}
  call void @unknown()
  %v = load i32, ptr %p, align 4, !invariant.group !{}
  ret i32 %v
}

; CHECK-LABEL: @load_outside_group(
; CHECK: %v = load
define i32 @load_outside_group(ptr %p, i32 %x) {
  store i32 %x, ptr %p, align 4, !invariant.group !{}
  call void @unknown()
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @store_on_one_path(
; CHECK: %v = load
define i32 @store_on_one_path(ptr %p, i32 %x, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  store i32 %x, ptr %p, align 4, !invariant.group !{}
  br label %join
join:
  call void @unknown()
  %v = load i32, ptr %p, align 4, !invariant.group !{}
  ret i32 %v
}

; CHECK-LABEL: @laundered(
; CHECK: %v = load
define i32 @laundered(ptr %p, i32 %x) {
  store i32 %x, ptr %p, align 4, !invariant.group !{}
  %new = call ptr @llvm.launder.invariant.group.p0(ptr %p)
  call void @unknown()
  %v = load i32, ptr %new, align 4, !invariant.group !{}
  ret i32 %v
}

; CHECK-LABEL: @laundered_unchanged(
; CHECK-NOT: call
; CHECK: ret i32 %x
define i32 @laundered_unchanged(ptr %p, i32 %x) {
  store i32 %x, ptr %p, align 4
  %new = call ptr @llvm.launder.invariant.group.p0(ptr %p)
  %v = load i32, ptr %new, align 4
  ret i32 %v
}

; CHECK-LABEL: @started(
; CHECK: ret i32 %x
define i32 @started(ptr %p, i32 %x) {
  store i32 %x, ptr %p, align 4
  %t = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  call void @unknown()
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @too_few_bytes(
; CHECK: %v = load
define i32 @too_few_bytes(ptr %p, i32 %x) {
  store i32 %x, ptr %p, align 4
  %t = call ptr @llvm.invariant.start.p0(i64 2, ptr %p)
  call void @unknown()
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @ended(
; CHECK: %v = load
define i32 @ended(ptr %p, i32 %x) {
  store i32 %x, ptr %p, align 4
  %t = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  call void @llvm.invariant.end.p0(ptr %t, i64 4, ptr %p)
  call void @unknown()
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @ended_later(
; CHECK: ret i32 %x
define i32 @ended_later(ptr %p, i32 %x) {
  store i32 %x, ptr %p, align 4
  %t = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  call void @unknown()
  %v = load i32, ptr %p, align 4
  call void @llvm.invariant.end.p0(ptr %t, i64 4, ptr %p)
  ret i32 %v
}

; CHECK-LABEL: @ended_on_an_earlier_trip(
; CHECK: %v = load
define i32 @ended_on_an_earlier_trip(ptr %p, i32 %x, i1 %c) {
entry:
  store i32 %x, ptr %p, align 4
  %t = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  br label %loop
loop:
  %v = load i32, ptr %p, align 4
  call void @llvm.invariant.end.p0(ptr %t, i64 4, ptr %p)
  call void @unknown()
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %v
}

; CHECK-LABEL: @other_metadata(
; CHECK: ret i32 0
define i32 @other_metadata(ptr %p, ptr %q) {
  store float 0.0, ptr %q, align 4, !tbaa !4
  %a = load i32, ptr %p, align 4
  %v = load i32, ptr %p, align 4, !tbaa !3
  %r = sub i32 %a, %v
  ret i32 %r
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
