; `ptrtoint` is seen through only where it keeps the whole address.
; passes: egraph
target datalayout = "e-p:64:64-p1:64:64:64:32"

; CHECK-LABEL: @length(
; CHECK-NEXT: ret i64 %n
define i64 @length(ptr %start, i64 %n) {
  %end = getelementptr i8, ptr %start, i64 %n
  %a = ptrtoint ptr %end to i64
  %b = ptrtoint ptr %start to i64
  %r = sub i64 %a, %b
  ret i64 %r
}

; CHECK-LABEL: @is_null(
; CHECK-NOT: ptrtoint
define i1 @is_null(ptr %p) {
  %address = ptrtoint ptr %p to i64
  %r = icmp eq i64 %address, 0
  ret i1 %r
}

; CHECK-LABEL: @low_half_is_zero(
; CHECK: ptrtoint
define i1 @low_half_is_zero(ptr %p) {
  %low = ptrtoint ptr %p to i32
  %r = icmp eq i32 %low, 0
  ret i1 %r
}

; CHECK-LABEL: @narrow_index(
; CHECK: ptrtoint
define i1 @narrow_index(ptr addrspace(1) %p) {
  %low = ptrtoint ptr addrspace(1) %p to i32
  %r = icmp eq i32 %low, 0
  ret i1 %r
}

; Equal addresses may differ in provenance.
; CHECK-LABEL: @choose(
; CHECK: select
define ptr @choose(ptr %p, ptr %q) {
  %differ = icmp ne ptr %p, %q
  %r = select i1 %differ, ptr %p, ptr %q
  ret ptr %r
}
