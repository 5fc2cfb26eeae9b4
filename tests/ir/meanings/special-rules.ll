; Attributes, metadata and types that change what may be merged or assumed.
; passes: default
target datalayout = "e-ni:1-pu2:64:64"

declare void @reads(ptr inalloca(i32)) memory(argmem: read) nounwind willreturn
declare i32 @llvm.experimental.deoptimize.i32(...)
declare void @collect()

; CHECK-LABEL: @types_trusted(
; CHECK: ret i32 1
define i32 @types_trusted(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  store float 0.0, ptr %q, !tbaa !4
  %v = load i32, ptr %p, !tbaa !3
  ret i32 %v
}

; CHECK-LABEL: @types_checked(
; CHECK: ret i32 %v
define i32 @types_checked(ptr %p, ptr %q) sanitize_type {
  store i32 1, ptr %p, !tbaa !3
  store float 0.0, ptr %q, !tbaa !4
  %v = load i32, ptr %p, !tbaa !3
  ret i32 %v
}

; CHECK-LABEL: @passed_in_place(
; CHECK: ret i32 %v
define i32 @passed_in_place() {
  %slot = alloca inalloca i32
  store i32 1, ptr %slot
  call void @reads(ptr inalloca(i32) %slot)
  %v = load i32, ptr %slot
  ret i32 %v
}

; CHECK-LABEL: @deoptimized(
; CHECK: ret i32 %r
define i32 @deoptimized() {
  %r = call range(i32 5, 6) i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %r
}

; CHECK-LABEL: @unstable(
; CHECK-COUNT-4: ptrtoint
define i64 @unstable(ptr addrspace(1) %p, ptr addrspace(2) %q) {
  %p1 = ptrtoint ptr addrspace(1) %p to i64
  %q1 = ptrtoint ptr addrspace(2) %q to i64
  call void @collect()
  %p2 = ptrtoint ptr addrspace(1) %p to i64
  %q2 = ptrtoint ptr addrspace(2) %q to i64
  %dp = sub i64 %p2, %p1
  %dq = sub i64 %q2, %q1
  %moved = or i64 %dp, %dq
  ret i64 %moved
}

; CHECK-LABEL: @stable(
; CHECK: ret i64 0
define i64 @stable(ptr addrspace(3) %p) {
  %p1 = ptrtoint ptr addrspace(3) %p to i64
  call void @collect()
  %p2 = ptrtoint ptr addrspace(3) %p to i64
  %moved = sub i64 %p2, %p1
  ret i64 %moved
}

; CHECK-LABEL: @unknown_metadata(
; CHECK: load i32, ptr %p, align 4, !from.the.future
; CHECK: load i32, ptr %p, align 4{{$}}
define i32 @unknown_metadata(ptr %p) {
  %a = load i32, ptr %p, !from.the.future !{}
  %b = load i32, ptr %p
  %d = sub i32 %a, %b
  ret i32 %d
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
