; The size may be of either sign, so no range says that it is not zero.
; passes: egraph

; CHECK-LABEL: @guarded(
; CHECK-NOT: @abort(
define void @guarded(i64 %bytes) {
entry:
  %size = ashr exact i64 %bytes, 2
  %empty = icmp eq i64 %size, 0
  br i1 %empty, label %exit, label %body
body:
  %i = phi i64 [ 0, %entry ], [ %i.next, %use ]
  %ok = icmp ult i64 %i, %size
  br i1 %ok, label %use, label %out
use:
  %i.next = add i64 %i, 1
  %done = icmp eq i64 %i.next, %size
  br i1 %done, label %exit, label %body
out:
  call void @abort()
  unreachable
exit:
  ret void
}

; CHECK-LABEL: @may_be_empty(
; CHECK: call void @abort(
define void @may_be_empty(i64 %bytes) {
entry:
  %size = ashr exact i64 %bytes, 2
  %empty = icmp eq i64 %size, 1
  br i1 %empty, label %exit, label %body
body:
  %i = phi i64 [ 0, %entry ], [ %i.next, %use ]
  %ok = icmp ult i64 %i, %size
  br i1 %ok, label %use, label %out
use:
  %i.next = add i64 %i, 1
  %done = icmp eq i64 %i.next, %size
  br i1 %done, label %exit, label %body
out:
  call void @abort()
  unreachable
exit:
  ret void
}

declare void @abort() noreturn
