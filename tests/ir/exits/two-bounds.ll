; Two tests of one value become one, unless anything tells them apart.
; passes: exits
; stats: exits.bounds-merged = 1
declare void @work()

; The flag and the weights spoke only of the first test.
; CHECK-LABEL: @alike(
; CHECK: [[MIN:%.*]] = call i32 @llvm.umin.i32(i32 %a, i32 %b)
; CHECK: icmp ult i32 %i, [[MIN]]
; CHECK-NOT: {{icmp|!prof}}
define i32 @alike(i32 %a, i32 noundef %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %first = icmp samesign ult i32 %i, %a
  br i1 %first, label %again, label %exit, !prof !0
again:
  %second = icmp ult i32 %i, %b
  br i1 %second, label %body, label %exit
body:
  call void @work()
  br label %loop
exit:
  %result = phi i32 [ %i, %loop ], [ %i, %again ]
  ret i32 %result
}

; CHECK-LABEL: @effect_between(
define i32 @effect_between(i32 %a, i32 noundef %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %first = icmp samesign ult i32 %i, %a
  br i1 %first, label %again, label %exit
again:
  call void @work()
  %second = icmp ult i32 %i, %b
  br i1 %second, label %body, label %exit
body:
  call void @work()
  br label %loop
exit:
  %result = phi i32 [ %i, %loop ], [ %i, %again ]
  ret i32 %result
}

define i32 @other_result(i32 %a, i32 noundef %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %first = icmp samesign ult i32 %i, %a
  br i1 %first, label %again, label %exit
again:
  %second = icmp ult i32 %i, %b
  br i1 %second, label %body, label %exit
body:
  call void @work()
  br label %loop
exit:
  %result = phi i32 [ %i, %loop ], [ -1, %again ]
  ret i32 %result
}

define i32 @other_value(i32 %a, i32 noundef %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %first = icmp samesign ult i32 %i, %a
  br i1 %first, label %again, label %exit
again:
  %second = icmp ult i32 %next, %b
  br i1 %second, label %body, label %exit
body:
  call void @work()
  br label %loop
exit:
  %result = phi i32 [ %i, %loop ], [ %i, %again ]
  ret i32 %result
}

; The second bound may be poison if the first is 0.
define i32 @may_be_poison(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %first = icmp samesign ult i32 %i, %a
  br i1 %first, label %again, label %exit
again:
  %second = icmp ult i32 %i, %b
  br i1 %second, label %body, label %exit
body:
  call void @work()
  br label %loop
exit:
  %result = phi i32 [ %i, %loop ], [ %i, %again ]
  ret i32 %result
}

!0 = !{!"branch_weights", i32 1000, i32 1}
