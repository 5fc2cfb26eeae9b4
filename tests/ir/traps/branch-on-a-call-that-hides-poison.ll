; `@f` may freeze its argument. Where the `nsw` sum is poison, a branch on the first call says nothing of the second.
; passes: newgvn,egraph

declare i32 @f(i32) memory(none) nounwind willreturn

; CHECK-LABEL: define i1 @hidden(
; CHECK: small:
; CHECK-NOT: ret i1 true
; CHECK: other:
define i1 @hidden(i1 %pick, i32 %x) {
entry:
  br i1 %pick, label %call, label %join
call:
  %flagged = add nsw i32 %x, 1
  %first = call i32 @f(i32 %flagged)
  %test = icmp ult i32 %first, 10
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %test, %call ]
  br i1 %both, label %small, label %other
small:
  %wrapping = add i32 %x, 1
  %second = call i32 @f(i32 %wrapping)
  %same = icmp ult i32 %second, 10
  ret i1 %same
other:
  ret i1 false
}

; Nor the other way round: the call that may see poison keeps its own test.
; CHECK-LABEL: define i32 @reversed(
; CHECK: small:
; CHECK: icmp
; CHECK: other:
define i32 @reversed(i1 %pick, i32 %x) {
entry:
  br i1 %pick, label %call, label %join
call:
  %wrapping = add i32 %x, 1
  %first = call i32 @f(i32 %wrapping)
  %test = icmp ult i32 %first, 10
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %test, %call ]
  br i1 %both, label %small, label %other
small:
  %flagged = add nsw i32 %x, 1
  %second = call i32 @f(i32 %flagged)
  %fits = icmp ult i32 %second, 10
  %index = select i1 %fits, i32 %second, i32 77
  ret i32 %index
other:
  ret i32 0
}

; With `noundef` there is no poison to hide.
; CHECK-LABEL: define i1 @forbidden(
; CHECK: small:
; CHECK-NEXT: ret i1 true
define i1 @forbidden(i1 %pick, i32 %x) {
entry:
  br i1 %pick, label %call, label %join
call:
  %flagged = add nsw i32 %x, 1
  %first = call i32 @f(i32 noundef %flagged)
  %test = icmp ult i32 %first, 10
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %test, %call ]
  br i1 %both, label %small, label %other
small:
  %wrapping = add i32 %x, 1
  %second = call i32 @f(i32 noundef %wrapping)
  %same = icmp ult i32 %second, 10
  ret i1 %same
other:
  ret i1 false
}
