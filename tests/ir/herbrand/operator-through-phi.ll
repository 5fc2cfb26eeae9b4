; %y is one more than %x on both edges, so it is after the join too. `awz` sees a phi and an `add`.
; passes: herbrand
; stats: herbrand.replaced = 1
; CHECK-LABEL: @fires(
; CHECK: mul i32 %y, %y
; CHECK-LABEL: @crossed(
; CHECK: mul i32 %y, %z
define i32 @fires(i1 %c, i32 %a, i32 %b) {
entry:
  %a1 = add i32 %a, 1
  br i1 %c, label %then, label %join
then:
  %b1 = add i32 %b, 1
  br label %join
join:
  %x = phi i32 [ %a, %entry ], [ %b, %then ]
  %y = phi i32 [ %a1, %entry ], [ %b1, %then ]
  %z = add i32 %x, 1
  %r = mul i32 %y, %z
  ret i32 %r
}

define i32 @crossed(i1 %c, i32 %a, i32 %b) {
entry:
  %a1 = add i32 %a, 1
  br i1 %c, label %then, label %join
then:
  %b1 = add i32 %b, 1
  br label %join
join:
  %x = phi i32 [ %b, %entry ], [ %a, %then ]
  %y = phi i32 [ %a1, %entry ], [ %b1, %then ]
  %z = add i32 %x, 1
  %r = mul i32 %y, %z
  ret i32 %r
}
