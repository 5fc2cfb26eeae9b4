; A pointer that is tested by its address is as little null as when it is tested itself.
; passes: egraph

; CHECK-LABEL: @never_null(
; CHECK: ret i1 %empty
define i1 @never_null(ptr nonnull %p, i1 %empty) {
entry:
  br i1 %empty, label %join, label %some
some:
  br label %join
join:
  %option = phi ptr [ null, %entry ], [ %p, %some ]
  %address = ptrtoint ptr %option to i64
  %r = icmp eq i64 %address, 0
  ret i1 %r
}

; CHECK-LABEL: @may_be_null(
; CHECK: icmp eq
define i1 @may_be_null(ptr %p, i1 %empty) {
entry:
  br i1 %empty, label %join, label %some
some:
  br label %join
join:
  %option = phi ptr [ null, %entry ], [ %p, %some ]
  %address = ptrtoint ptr %option to i64
  %r = icmp eq i64 %address, 0
  ret i1 %r
}

; The low half of an address may be zero.
; CHECK-LABEL: @half_an_address(
; CHECK: icmp eq
define i1 @half_an_address(ptr nonnull %p) {
  %low = ptrtoint ptr %p to i32
  %r = icmp eq i32 %low, 0
  ret i1 %r
}
