; U17, UX6: each loop counts once, under the refusal of the phi that got furthest.
; passes: unroll
; stats: unroll.innermost = 10
; stats: unroll.optimized = 0

; U2
; stats: unroll.multiple-headers = 1
define void @irreducible(i1 %c) {
entry:
  br i1 %c, label %one, label %two
one:
  br label %two
two:
  br i1 %c, label %one, label %exit
exit:
  ret void
}

; U2
; stats: unroll.not-duplicable = 1
define void @not_duplicable(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @a() convergent
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; U4
; stats: unroll.variable-entry = 1
define void @variable_entry(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; U5
; stats: unroll.variant-transfer = 1
define void @variant_transfer(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %one, %left ], [ %two, %right ]
  %more = icmp ult i32 %i, 3
  br i1 %more, label %left, label %exit
left:
  %one = add i32 %i, 1
  br i1 %c, label %loop, label %right
right:
  %two = add i32 %i, 2
  br label %loop
exit:
  ret void
}

; U5
; stats: unroll.unsupported-transfer = 1
define void @unsupported_transfer(i32 %n, i1 %c) personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, 3
  br i1 %more, label %body, label %exit
body:
  %next = invoke i32 @next() to label %loop unwind label %pad
pad:
  %thrown = landingpad { ptr, i32 } cleanup
  ret void
exit:
  ret void
}

; U6, UX3: `c - i` is not `i - c`.
; stats: unroll.uncomputable-step = 1
define void @uncomputable_step(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 9, %entry ], [ %next, %loop ]
  %next = sub i32 1, %i
  %more = icmp sgt i32 %i, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; U7
; stats: unroll.variable-bound = 1
define void @variable_bound(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %other = phi i32 [ %n, %entry ], [ %i, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; U9
; stats: unroll.bound-not-dominating = 1
define void @bound_not_dominating(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ], [ %next, %test ]
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %test
test:
  %more = icmp ult i32 %i, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; U10
; stats: unroll.infinite = 1
define void @infinite(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %i, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The source asks for it.
; stats: unroll.disabled = 1
define void @disabled(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

declare void @a()
declare i32 @next()
declare i32 @personality(...)
