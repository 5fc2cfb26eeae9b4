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

; A flag has decided the second branch, which still tells what its operand is.
; CHECK-LABEL: @decided_branch(
; CHECK: ret i4 -1
define i4 @decided_branch(i4 %x) {
entry:
  %twice = add nuw i4 %x, %x
  %none = icmp eq i4 %twice, 0
  br i1 %none, label %then, label %else
then:
  %zero = icmp eq i4 0, %x
  br i1 %zero, label %both, label %else
both:
  %r = add i4 %x, -1
  ret i4 %r
else:
  ret i4 0
}

; The step is 0 on the way round, where the entry value is also just %y.
; CHECK-LABEL: @step_of_zero(
; CHECK: ret i1 true
define i1 @step_of_zero(i8 %x, i8 %y) {
entry:
  %start = or i8 %x, %y
  br label %loop
loop:
  %sum = phi i8 [ %start, %entry ], [ %next, %again ]
  %stop = icmp ne i8 %x, 0
  br i1 %stop, label %done, label %again
again:
  %next = add i8 %sum, %x
  %more = call i1 @more()
  br i1 %more, label %loop, label %done
done:
  %same = icmp eq i8 %sum, %start
  ret i1 %same
}

; CHECK-LABEL: @step_of_one(
; CHECK: ret i1 %same
define i1 @step_of_one(i8 %x, i8 %y) {
entry:
  %start = or i8 %x, %y
  br label %loop
loop:
  %sum = phi i8 [ %start, %entry ], [ %next, %again ]
  %stop = icmp ne i8 %x, 1
  br i1 %stop, label %done, label %again
again:
  %next = add i8 %sum, %x
  %more = call i1 @more()
  br i1 %more, label %loop, label %done
done:
  %same = icmp eq i8 %sum, %start
  ret i1 %same
}

declare i1 @more()
