; passes: taildup<threshold=9>
; T14
; remark: %entry is the shared dominator of %tail
; remark: %square is hoisted

; T8, T9, TX3: in a diamond, a chain moves up. A slot, a load, a division and a phi's user do not.
; CHECK-LABEL: @diamond(
; CHECK-NEXT: entry:
; CHECK-NEXT: %cell = alloca i32
; CHECK-NEXT: %square = mul
; CHECK-NEXT: %more = add
; CHECK-NEXT: br i1 %c
define i32 @diamond(i1 %c, i32 %x, i32 %y) {
entry:
  %cell = alloca i32
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %cell
  br label %tail
right:
  store i32 2, ptr %cell
  br label %tail
tail:
  %p = phi i32 [ %x, %left ], [ %y, %right ]
  %square = mul i32 %x, %x
  %more = add i32 %square, 1
  %slot = alloca i32
  call void @escape(ptr %slot)
  %loaded = load i32, ptr %cell
  %quotient = udiv i32 %more, %y
  %sum = add i32 %p, %quotient
  %all = add i32 %sum, %loaded
  ret i32 %all
}

; T8
; CHECK-LABEL: @triangle(
; CHECK-NEXT: entry:
; CHECK-NEXT: %square = mul
define i32 @triangle(i1 %c, i32 %x) {
entry:
  br i1 %c, label %arm, label %tail
arm:
  call void @a()
  br label %tail
tail:
  %square = mul i32 %x, %x
  ret i32 %square
}

; T8: the two ways in come from different branches, so there is no shared dominator.
; CHECK-LABEL: @apart(
; CHECK-NOT: mul
; CHECK: left:
define i32 @apart(i1 %c, i1 %d, i32 %x) {
entry:
  br i1 %c, label %left, label %second
second:
  br i1 %d, label %right, label %exit
exit:
  ret i32 0
left:
  br label %tail
right:
  br label %tail
tail:
  %square = mul i32 %x, %x
  ret i32 %square
}

declare void @a()
declare void @escape(ptr)
