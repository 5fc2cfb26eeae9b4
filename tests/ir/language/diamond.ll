; A user's `select` matches the phi of a diamond, in a function that has no `select`.
; passes: egraph
; flags: --rules tests/ir/language/diamond.rules

; CHECK-LABEL: @matches(
; CHECK: ret i32 %count
define i32 @matches(i32 %x) {
entry:
  %count = call i32 @llvm.ctpop.i32(i32 %x)
  %small = icmp ult i32 %x, 2
  br i1 %small, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %x, %then ], [ %count, %entry ]
  ret i32 %r
}

; CHECK-LABEL: @another_bound(
; CHECK: ret i32 %r
define i32 @another_bound(i32 %x) {
entry:
  %count = call i32 @llvm.ctpop.i32(i32 %x)
  %small = icmp ult i32 %x, 3
  br i1 %small, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %x, %then ], [ %count, %entry ]
  ret i32 %r
}
