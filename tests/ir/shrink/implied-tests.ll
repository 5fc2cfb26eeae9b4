; passes: shrink<no-returns>

; The range that one test leaves decides the next, and the small block between is copied.
; CHECK-LABEL: @range(
; CHECK: call void @a()
; CHECK-NEXT: call void @use(i32 %x)
; CHECK-NEXT: br label %yes
define void @range(i32 %x) {
entry:
  %small = icmp ult i32 %x, 10
  br i1 %small, label %arm, label %join
arm:
  call void @a()
  br label %join
join:
  call void @use(i32 %x)
  %below = icmp ult i32 %x, 20
  br i1 %below, label %yes, label %no
yes:
  call void @b()
  ret void
no:
  ret void
}

; A signed test says nothing of an unsigned one.
; CHECK-LABEL: @signs(
; CHECK: call void @a()
; CHECK-NEXT: br label %join
define void @signs(i32 %x, i32 %y) {
entry:
  %less = icmp slt i32 %x, %y
  br i1 %less, label %arm, label %join
arm:
  call void @a()
  br label %join
join:
  %below = icmp ult i32 %x, %y
  br i1 %below, label %yes, label %no
yes:
  call void @b()
  ret void
no:
  ret void
}

; A convergent call is never copied.
; CHECK-LABEL: @barrier(
; CHECK: call void @b()
; CHECK-NOT: call void @b()
define void @barrier(i1 %c) {
entry:
  br i1 %c, label %arm, label %join
arm:
  call void @a()
  br label %join
join:
  call void @b() convergent
  br i1 %c, label %yes, label %no
yes:
  call void @a()
  ret void
no:
  ret void
}

declare void @a()
declare void @b()
declare void @use(i32)
