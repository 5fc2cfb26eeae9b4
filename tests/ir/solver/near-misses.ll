; Each pair agrees on nearly every input, or only where a promise is kept that nothing relies on.
; passes: smt
; stats: smt.refuted >= 1

; One input in four billion tells these apart, so only the solver finds it.
; CHECK-LABEL: @needle(
; CHECK: ret i1 %
define i1 @needle(i32 noundef %x) {
  %high = lshr i32 %x, 7
  %mixed = xor i32 %x, %high
  %low = shl i32 %mixed, 9
  %hash = xor i32 %mixed, %low
  %found = icmp eq i32 %hash, 1592637481
  ret i1 %found
}

; The value is 0 under the branch, and not after it.
; CHECK-LABEL: @after_the_branch(
; CHECK: call void @use(i32 0)
; CHECK: ret i32 %
define i32 @after_the_branch(i32 noundef %x, i32 noundef %m) {
entry:
  %mask = add i32 %m, -1
  %others = and i32 %m, %mask
  %power = icmp eq i32 %others, 0
  br i1 %power, label %then, label %join
then:
  %rest = and i32 %mask, %x
  %shared = and i32 %m, %rest
  call void @use(i32 %shared)
  br label %join
join:
  %rest.again = and i32 %mask, %x
  %shared.again = and i32 %m, %rest.again
  ret i32 %shared.again
}

; The `nsw` speaks for the values that it would poison, and for no twin.
; CHECK-LABEL: @flag_of_a_twin(
; CHECK: call void @test(i1 true)
; CHECK: ret i1 %
define i1 @flag_of_a_twin(i8 noundef %x) {
  %promised = mul nsw i8 %x, %x
  %above = icmp sge i8 %promised, %x
  call void @test(i1 %above)
  %wrapping = mul i8 %x, %x
  %perhaps = icmp sge i8 %wrapping, %x
  ret i1 %perhaps
}

; The arm that is not chosen may be poison, so its flag tells nothing.
; CHECK-LABEL: @flag_of_an_arm(
; CHECK: ret i1 %
define i1 @flag_of_an_arm(i8 noundef %x, i1 noundef %c) {
  %sum = add nuw i8 %x, 200
  %picked = select i1 %c, i8 %sum, i8 %x
  %small = icmp ult i8 %x, 56
  %odd = trunc i8 %picked to i1
  %either = or i1 %small, %odd
  ret i1 %either
}

; The steps agree, but the starts do not.
; CHECK-LABEL: @other_start(
; CHECK: ret i8 %
define i8 @other_start(i8 noundef %seed, i8 noundef %n) {
entry:
  %other = and i8 %seed, 127
  br label %loop
loop:
  %k = phi i8 [ 0, %entry ], [ %k.next, %loop ]
  %x = phi i8 [ %seed, %entry ], [ %x.next, %loop ]
  %y = phi i8 [ %other, %entry ], [ %y.next, %loop ]
  %x.half = lshr i8 %x, 1
  %x.next = xor i8 %x, %x.half
  %y.half = udiv i8 %y, 2
  %y.next = xor i8 %y, %y.half
  %k.next = add i8 %k, 1
  %more = icmp ult i8 %k.next, %n
  br i1 %more, label %loop, label %exit
exit:
  %gap = sub i8 %x.next, %y.next
  ret i8 %gap
}

declare void @use(i32)
declare void @test(i1)
