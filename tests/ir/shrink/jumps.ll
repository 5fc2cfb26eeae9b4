; passes: shrink<no-returns;no-selects>

; S1, S2, S3: a block that only forwards its phi is an alias of its target.
; CHECK-LABEL: @forwards(
; CHECK-NOT: middle:
; CHECK: phi i32
; CHECK-NOT: phi
define i32 @forwards(i32 %k, i32 %x, i32 %y) {
entry:
  switch i32 %k, label %join [ i32 0, label %left i32 1, label %right ]
left:
  call void @a()
  br label %middle
right:
  call void @b()
  br label %middle
middle:
  %p = phi i32 [ %x, %left ], [ %y, %right ]
  br label %join
join:
  %q = phi i32 [ %p, %middle ], [ 0, %entry ]
  ret i32 %q
}

; S3, S8, S9, SX1: two jumps with hooks collapse, and each path gets their hooks in order.
; CHECK-LABEL: @hooks(
; CHECK: call void @a()
; CHECK-NEXT: @__cyg_profile_func_enter(ptr %x
; CHECK-NEXT: @__cyg_profile_func_exit(ptr %x
; CHECK-NEXT: br label %join
; CHECK: call void @b()
; CHECK-NEXT: @__cyg_profile_func_enter(ptr %y
; CHECK-NEXT: @__cyg_profile_func_exit(ptr %y
; CHECK-NEXT: br label %join
define void @hooks(i32 %k, ptr %x, ptr %y) {
entry:
  switch i32 %k, label %join [ i32 0, label %left i32 1, label %right ]
left:
  call void @a()
  br label %first
right:
  call void @b()
  br label %first
first:
  %p = phi ptr [ %x, %left ], [ %y, %right ]
  call void @__cyg_profile_func_enter(ptr %p, ptr null)
  br label %second
second:
  call void @__cyg_profile_func_exit(ptr %p, ptr null)
  br label %join
join:
  ret void
}

; S1: a block with any other instruction is ordinary, and stays.
; CHECK-LABEL: @ordinary(
; CHECK: middle:
; CHECK-NEXT: call void @b()
; CHECK-NOT: call void @b()
define void @ordinary(i32 %k) {
entry:
  switch i32 %k, label %join [ i32 0, label %left i32 1, label %middle ]
left:
  call void @a()
  br label %middle
middle:
  call void @b()
  br label %join
join:
  ret void
}

; S2, S8: a cycle of jumps stops at its header, and stays a cycle.
; CHECK-LABEL: @cycle(
; CHECK: one:
; CHECK-NEXT: br label %one
define void @cycle() {
entry:
  br label %one
one:
  br label %two
two:
  br label %one
}

; S12: a block reached by one jump is merged after the hooks. Dead blocks and values go.
; CHECK-LABEL: @merged(
; CHECK-NEXT: entry:
; CHECK-NEXT: @__cyg_profile_func_enter
; CHECK-NEXT: call void @use(i32 %x)
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @merged(i32 %x) {
entry:
  call void @__cyg_profile_func_enter(ptr null, ptr null)
  %unused = mul i32 %x, %x
  br label %next
dead:
  br label %next
next:
  %p = phi i32 [ %x, %entry ], [ 1, %dead ]
  call void @use(i32 %p)
  ret void
}

declare void @a()
declare void @b()
declare void @use(i32)
declare void @__cyg_profile_func_enter(ptr, ptr)
declare void @__cyg_profile_func_exit(ptr, ptr)
