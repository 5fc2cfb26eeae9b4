; An address that moves by an element's size needs no phi: the machine adds a scaled counter for nothing.
; passes: indvars
; CHECK-LABEL: @row(
; CHECK: loop:
; CHECK-NEXT: phi i64
; CHECK-NEXT: %cell = getelementptr [4 x i8], ptr %{{.*}}, i64 %j
; CHECK-NEXT: store i32
define void @row(ptr %a, i64 %start, i64 %n) {
entry:
  br label %loop
loop:
  %j = phi i64 [ 3, %entry ], [ %next, %loop ]
  %index = add i64 %start, %j
  %cell = getelementptr inbounds i32, ptr %a, i64 %index
  store i32 7, ptr %cell
  %next = add i64 %j, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; No operand has a scale of 12.
; CHECK-LABEL: @triples(
; CHECK: phi ptr
define void @triples(ptr %a, i64 %start, i64 %n) {
entry:
  br label %loop
loop:
  %j = phi i64 [ 3, %entry ], [ %next, %loop ]
  %index = add i64 %start, %j
  %cell = getelementptr inbounds [3 x i32], ptr %a, i64 %index
  store i32 7, ptr %cell
  %next = add i64 %j, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @some_of_a_row(
; CHECK: odd:
; CHECK-NEXT: %cell = getelementptr [4 x i8], ptr %{{.*}}, i64 %j
define void @some_of_a_row(ptr %a, i64 %start, i64 %n) {
entry:
  br label %loop
loop:
  %j = phi i64 [ 3, %entry ], [ %next, %latch ]
  %is_odd = trunc i64 %j to i1
  br i1 %is_odd, label %odd, label %latch
odd:
  %index = add i64 %start, %j
  %cell = getelementptr inbounds i32, ptr %a, i64 %index
  store i32 7, ptr %cell
  br label %latch
latch:
  %next = add i64 %j, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A pointer would take a step on the trips that do not need it.
; CHECK-LABEL: @some_triples(
; CHECK-NOT: phi ptr
; CHECK: %index = add
define void @some_triples(ptr %a, i64 %start, i64 %n) {
entry:
  br label %loop
loop:
  %j = phi i64 [ 3, %entry ], [ %next, %latch ]
  %is_odd = trunc i64 %j to i1
  br i1 %is_odd, label %odd, label %latch
odd:
  %index = add i64 %start, %j
  %cell = getelementptr inbounds [3 x i32], ptr %a, i64 %index
  store i32 7, ptr %cell
  br label %latch
latch:
  %next = add i64 %j, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
