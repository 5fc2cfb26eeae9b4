; Once a loop has lost its entry, a flag that it flips is its own opposite.
; passes: shrink<no-regions>

; CHECK-LABEL: @once(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 0
define i32 @once(i1 %go) {
entry:
  %known = icmp ugt i8 -2, 9
  br i1 %known, label %done, label %loop
loop:
  %flag = phi i1 [ %known, %entry ], [ %next, %again ]
  br i1 %go, label %again, label %test
again:
  %next = xor i1 %flag, true
  br label %loop
test:
  br i1 %flag, label %one, label %two
done:
  ret i32 0
one:
  ret i32 1
two:
  ret i32 2
}

; CHECK-LABEL: @twice(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 0
define i32 @twice(i1 %go) {
entry:
  %known = icmp ugt i8 -2, 9
  br i1 %known, label %done, label %loop
loop:
  %flag = phi i1 [ %known, %entry ], [ %next, %again ]
  br i1 %go, label %again, label %test
again:
  %half = xor i1 %flag, true
  %next = xor i1 true, %half
  br label %loop
test:
  br i1 %flag, label %one, label %two
done:
  ret i32 0
one:
  ret i32 1
two:
  ret i32 2
}
