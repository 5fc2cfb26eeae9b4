; passes: shrink<copy=0;no-returns;no-selects>

; S4, S5, SX1: a known tag goes to its case or the default, with its payload, past a hook.
; CHECK-LABEL: @constructors(
; CHECK-NOT: switch
; CHECK: @__cyg_profile_func_exit
; CHECK-NEXT: call void @use(i32 %x)
; CHECK-NOT: switch
; CHECK: @__cyg_profile_func_exit
; CHECK-NEXT: call void @b()
define void @constructors(i1 %c, i32 %x) {
entry:
  br i1 %c, label %some, label %other
some:
  %built = insertvalue { i8, i32 } { i8 1, i32 poison }, i32 %x, 1
  br label %case
other:
  br label %case
case:
  %option = phi { i8, i32 } [ %built, %some ], [ { i8 9, i32 0 }, %other ]
  call void @__cyg_profile_func_exit(ptr null, ptr null)
  %tag = extractvalue { i8, i32 } %option, 0
  switch i8 %tag, label %default [ i8 0, label %zero i8 1, label %one ]
zero:
  call void @a()
  ret void
one:
  %payload = extractvalue { i8, i32 } %option, 1
  call void @use(i32 %payload)
  ret void
default:
  call void @b()
  ret void
}

; S9, S10: the decided edge is split for its hook. The other still leads to the case, whose hook
; runs once.
; CHECK-LABEL: @unresolved(
; CHECK: br i1 %c, label %[[EDGE:.*]], label %unknown
; CHECK: [[EDGE]]:
; CHECK-NEXT: @__cyg_profile_func_exit
; CHECK-NEXT: br label %yes
; CHECK: unknown:
; CHECK-NEXT: @__cyg_profile_func_enter
; CHECK-NEXT: @__cyg_profile_func_exit
; CHECK-NEXT: br i1 %d
define void @unresolved(i1 %c, i1 %d) {
entry:
  br i1 %c, label %case, label %unknown
unknown:
  call void @__cyg_profile_func_enter(ptr null, ptr null)
  br label %case
case:
  %p = phi i1 [ true, %entry ], [ %d, %unknown ]
  call void @__cyg_profile_func_exit(ptr null, ptr null)
  br i1 %p, label %yes, label %no
yes:
  call void @a()
  ret void
no:
  ret void
}

; S4: a loop header is no case.
; CHECK-LABEL: @header(
; CHECK: phi i1
define void @header(i1 %d) {
entry:
  br label %loop
loop:
  %p = phi i1 [ true, %entry ], [ %d, %body ]
  br i1 %p, label %body, label %exit
body:
  call void @a()
  br label %loop
exit:
  ret void
}

; S11: a known condition, only a default, and edges that agree.
; CHECK-LABEL: @no_choice(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 7
define i32 @no_choice(i32 %k, i1 %c) {
entry:
  switch i32 2, label %never [ i32 2, label %second ]
second:
  switch i32 %k, label %third []
third:
  br i1 %c, label %join, label %join
never:
  ret i32 0
join:
  %p = phi i32 [ 7, %third ], [ 7, %third ]
  ret i32 %p
}

; S11: no target is feasible.
; CHECK-LABEL: @no_target(
; CHECK-NEXT: entry:
; CHECK-NEXT: unreachable
define void @no_target(i1 %c) {
entry:
  br i1 %c, label %one, label %two
one:
  unreachable
two:
  unreachable
}

; S11: edges that give a phi different values do not agree.
; CHECK-LABEL: @disagree(
; CHECK: br i1 %c
define i32 @disagree(i1 %c) {
entry:
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %p = phi i32 [ 1, %arm ], [ 2, %entry ]
  ret i32 %p
}

declare void @a()
declare void @b()
declare void @use(i32)
declare void @__cyg_profile_func_enter(ptr, ptr)
declare void @__cyg_profile_func_exit(ptr, ptr)
