; passes: dce

; A dead cycle of phis goes, but a loop that may not end stays.
; CHECK-LABEL: @cycle(
; CHECK-NOT: %sum
; CHECK: br i1 %again
define void @cycle(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %sum.next = add i32 %sum, %i
  %i.next = add i32 %i, 2
  %again = icmp ne i32 %i.next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @idle_branch(
; CHECK-NOT: {{icmp|br i1|mul}}
define i32 @idle_branch(i32 %x) {
entry:
  %c = icmp eq i32 %x, 0
  br i1 %c, label %arm, label %join
arm:
  %y = mul i32 %x, %x
  br label %join
join:
  %dead = phi i32 [ %y, %arm ], [ 0, %entry ]
  ret i32 %x
}

; CHECK-LABEL: @choosing_branch(
; CHECK: br i1 %c
define i32 @choosing_branch(i1 %c) {
entry:
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %p = phi i32 [ 1, %arm ], [ 0, %entry ]
  ret i32 %p
}

; CHECK-LABEL: @constant_branch(
; CHECK-NOT: @a
; CHECK: ret i32 0
define i32 @constant_branch() {
entry:
  br i1 false, label %arm, label %join
arm:
  call void @a()
  br label %join
join:
  %p = phi i32 [ 1, %arm ], [ 0, %entry ]
  ret i32 %p
}

; A slot that is only written goes. One that escapes does not, nor does a volatile load.
; CHECK-LABEL: @slots(
; CHECK-NOT: %written
; CHECK: store i32 2, ptr %seen
; CHECK: load volatile
define void @slots(ptr %p) {
  %written = alloca i32
  %seen = alloca i32
  store i32 1, ptr %written
  store i32 2, ptr %seen
  call void @escape(ptr %seen)
  %v = load volatile i32, ptr %p
  ret void
}

declare void @a()
declare void @escape(ptr)
