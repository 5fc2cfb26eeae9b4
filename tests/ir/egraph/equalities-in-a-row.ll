; Equalities that branches show are chained, and reach the inputs of a phi.
; passes: egraph

; CHECK-LABEL: @chained(
; CHECK: ret i32 8
define i32 @chained(i32 %a, i32 %b) {
entry:
  %same = icmp eq i32 %a, %b
  br i1 %same, label %then, label %else
then:
  %seven = icmp eq i32 %a, 7
  br i1 %seven, label %both, label %else
both:
  %r = add i32 %b, 1
  ret i32 %r
else:
  ret i32 0
}

; CHECK-LABEL: @constant_of_its_case(
; CHECK: ret i32 %x
define i32 @constant_of_its_case(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 3, label %three ]
three:
  br label %join
join:
  %r = phi i32 [ %x, %entry ], [ 3, %three ]
  ret i32 %r
}

; CHECK-LABEL: @another_constant(
; CHECK: ret i32 %r
define i32 @another_constant(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 3, label %three ]
three:
  br label %join
join:
  %r = phi i32 [ %x, %entry ], [ 4, %three ]
  ret i32 %r
}
