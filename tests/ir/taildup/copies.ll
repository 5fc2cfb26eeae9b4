; passes: taildup
; T14
; stats: taildup.branches >= 3
; stats: taildup.phis >= 1
; remark: %tail is copied into %left

; T1, T10, T11, T12, T13, TX1: the copy folds, the successors' phis gain an entry for each edge, and
; a later use gets a phi.
; CHECK-LABEL: @repairs(
; CHECK-NOT: alloca
; CHECK: left:
; CHECK-NEXT: call void @a()
; CHECK-NEXT: switch i32 %k, label %exit [
; CHECK: exit:
; CHECK-NEXT: %[[Y:.*]] = phi i32 {{.*}}[ 6, %left ]
; CHECK-NEXT: %q = phi i32 {{.*}}[ 2, %left ], [ 2, %left ]
; CHECK-NEXT: add i32 %q, %[[Y]]
define i32 @repairs(i1 %c, i32 %x, i32 %k) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @a()
  br label %tail
right:
  br label %tail
tail:
  %p = phi i32 [ 2, %left ], [ %x, %right ]
  %y = mul i32 %p, 3
  switch i32 %k, label %exit [ i32 1, label %exit ]
exit:
  %q = phi i32 [ %p, %tail ], [ %p, %tail ]
  %sum = add i32 %q, %y
  ret i32 %sum
}

; T1: the source is looked at again after each copy.
; CHECK-LABEL: @twice(
; CHECK: source:
; CHECK-NEXT: call void @a()
; CHECK-NEXT: call void @b()
; CHECK-NEXT: ret void
define void @twice(i32 %k) {
entry:
  switch i32 %k, label %source [ i32 0, label %first i32 1, label %second ]
second:
  call void @b()
  ret void
first:
  call void @a()
  br label %second
source:
  br label %first
}

declare void @a()
declare void @b()
