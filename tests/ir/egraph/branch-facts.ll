; What an edge implies holds beneath that edge, and nowhere else.
; passes: egraph

declare void @yes()
declare void @no()
declare void @llvm.assume(i1)

; CHECK-LABEL: @implied_order(
; CHECK-NOT: @no
define void @implied_order(i32 %a, i32 %b, i32 %c) {
entry:
  %less = icmp slt i32 %a, %b
  %small = icmp ult i32 %c, 10
  %both = select i1 %less, i1 %small, i1 false
  br i1 %both, label %inner, label %done
inner:
  %swapped = icmp sle i32 %b, %a
  %next = add i32 %c, 5
  %large = icmp ugt i32 %next, 14
  %either = or i1 %swapped, %large
  br i1 %either, label %never, label %done
never:
  call void @no()
  br label %done
done:
  ret void
}

; CHECK-LABEL: @other_signedness(
; CHECK: icmp ult
define i1 @other_signedness(i32 %a, i32 %b) {
entry:
  %less = icmp slt i32 %a, %b
  br i1 %less, label %inner, label %done
inner:
  %below = icmp ult i32 %a, %b
  ret i1 %below
done:
  ret i1 false
}

; CHECK-LABEL: @cases(
; CHECK: ret i32 49
; CHECK: %shared = mul i32 %x, %x
define i32 @cases(i32 %x) {
entry:
  switch i32 %x, label %other [ i32 7, label %seven  i32 1, label %small  i32 2, label %small ]
seven:
  %square = mul i32 %x, %x
  ret i32 %square
small:
  %shared = mul i32 %x, %x
  ret i32 %shared
other:
  ret i32 0
}

; CHECK-LABEL: @impossible_case(
; CHECK-NOT: @no
; CHECK: @yes
; CHECK-NOT: @no
define void @impossible_case(i32 %x) {
entry:
  %low = and i32 %x, 1
  switch i32 %low, label %never [ i32 0, label %done  i32 1, label %odd  i32 2, label %never ]
odd:
  call void @yes()
  br label %done
never:
  call void @no()
  br label %done
done:
  ret void
}

; The call may not return, so the assumption says nothing before it.
; CHECK-LABEL: @assumed(
; CHECK: %early = lshr i32 %x, 4
; CHECK: ret i32 0
define i32 @assumed(i32 %x, ptr %p) {
  %early = lshr i32 %x, 4
  store volatile i32 %early, ptr %p
  call void @yes()
  %small = icmp ult i32 %x, 16
  call void @llvm.assume(i1 %small)
  %late = lshr i32 %x, 5
  ret i32 %late
}

; CHECK-LABEL: @equal_pointers(
; CHECK: store i32 1, ptr %q
; CHECK: ret i1 false
define i1 @equal_pointers(ptr %p, ptr %q) {
entry:
  %same = icmp eq ptr %p, %q
  br i1 %same, label %then, label %else
then:
  store i32 1, ptr %q
  %null = icmp eq ptr %q, null
  ret i1 %null
else:
  ret i1 true
}

; CHECK-LABEL: @equal_floats(
; CHECK: ret double %x
define double @equal_floats(double %x) {
entry:
  %zero = fcmp oeq double %x, 0.0
  br i1 %zero, label %then, label %else
then:
  ret double %x
else:
  ret double 1.0
}
