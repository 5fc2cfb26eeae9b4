; Casts and compares of addresses that the linker works out.
; passes: egraph
@g = global i32 0
@h = global i32 0
declare void @unknown()
declare void @llvm.lifetime.start.p0(ptr)

; CHECK-LABEL: @cast(
; CHECK: ret i64 ptrtoint
define i64 @cast() {
  %r = ptrtoint ptr @g to i64
  ret i64 %r
}

; CHECK-LABEL: @two_globals(
; CHECK: ret i1 false
define i1 @two_globals() {
  %r = icmp eq ptr @g, @h
  ret i1 %r
}

; CHECK-LABEL: @two_slots(
; CHECK: ret i1 true
define i1 @two_slots() {
  %s = alloca i32
  %t = alloca i32
  %r = icmp ne ptr %s, %t
  ret i1 %r
}

; CHECK-LABEL: @slots_that_may_share(
; CHECK: icmp
define i1 @slots_that_may_share() {
  %s = alloca i32
  %t = alloca i32
  call void @llvm.lifetime.start.p0(ptr %s)
  %r = icmp ne ptr %s, %t
  ret i1 %r
}

; CHECK-LABEL: @through_a_pointer(
; CHECK: ret i64 %i
define i64 @through_a_pointer(i64 %i) {
  %a = inttoptr i64 %i to ptr
  %r = ptrtoint ptr %a to i64
  ret i64 %r
}

; CHECK-LABEL: @through_an_integer(
; CHECK: inttoptr
define ptr @through_an_integer(ptr %p) {
  %a = ptrtoint ptr %p to i64
  %r = inttoptr i64 %a to ptr
  ret ptr %r
}

; CHECK-LABEL: @phi_of_poison(
; CHECK: ret i32 %x
define i32 @phi_of_poison(i32 %x, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @unknown()
  br label %join
join:
  %r = phi i32 [ %x, %then ], [ poison, %entry ]
  ret i32 %r
}
