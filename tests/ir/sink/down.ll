; passes: sink

; CHECK-LABEL: @one_arm(
; CHECK: arm:
; CHECK-NEXT: load
; CHECK-NEXT: mul
define i32 @one_arm(i1 %c, ptr %p) {
entry:
  %v = load i32, ptr %p
  %square = mul i32 %v, %v
  br i1 %c, label %arm, label %other
arm:
  ret i32 %square
other:
  ret i32 0
}

; CHECK-LABEL: @overwritten(
; CHECK: load
; CHECK-NEXT: store
define i32 @overwritten(i1 %c, ptr %p) {
entry:
  %v = load i32, ptr %p
  store i32 0, ptr %p
  br i1 %c, label %arm, label %other
arm:
  ret i32 %v
other:
  ret i32 0
}

; CHECK-LABEL: @not_into_a_loop(
; CHECK: mul
; CHECK: loop:
define void @not_into_a_loop(i1 %c, i32 %x) {
entry:
  %square = mul i32 %x, %x
  br label %loop
loop:
  br i1 %c, label %body, label %exit
body:
  call void @use(i32 %square)
  br label %loop
exit:
  ret void
}

declare void @use(i32)
