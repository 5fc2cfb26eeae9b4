; passes: shrink

; S6, S8: a jump to a jump to a return becomes the return, after the hooks.
; CHECK-LABEL: @returns(
; CHECK: call void @a()
; CHECK-NEXT: @__cyg_profile_func_exit
; CHECK-NEXT: ret i32 1
; CHECK: call void @b()
; CHECK-NEXT: @__cyg_profile_func_exit
; CHECK-NEXT: ret i32 2
define i32 @returns(i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @a()
  br label %middle
right:
  call void @b()
  br label %middle
middle:
  %p = phi i32 [ 1, %left ], [ 2, %right ]
  br label %exit
exit:
  call void @__cyg_profile_func_exit(ptr null, ptr null)
  ret i32 %p
}

; S6
; CHECK-LABEL: @resumes(
; CHECK: resume { ptr, i32 } %first
; CHECK: resume { ptr, i32 } %second
define void @resumes() personality ptr @personality {
entry:
  invoke void @a() to label %more unwind label %pad1
more:
  invoke void @b() to label %done unwind label %pad2
done:
  ret void
pad1:
  %first = landingpad { ptr, i32 } cleanup
  br label %exit
pad2:
  %second = landingpad { ptr, i32 } cleanup
  br label %exit
exit:
  %p = phi { ptr, i32 } [ %first, %pad1 ], [ %second, %pad2 ]
  resume { ptr, i32 } %p
}

; S7, SX1, SX2: the jumps become `unreachable`, but a hook may never return, so it and the branch stay.
; CHECK-LABEL: @doomed(
; CHECK: switch
; CHECK: call void @a()
; CHECK-NEXT: @__cyg_profile_func_exit
; CHECK-NEXT: unreachable
; CHECK: call void @b()
; CHECK-NEXT: @__cyg_profile_func_exit
; CHECK-NEXT: unreachable
define void @doomed(i32 %k) {
entry:
  switch i32 %k, label %fine [ i32 0, label %left i32 1, label %right ]
fine:
  ret void
left:
  call void @a()
  br label %middle
right:
  call void @b()
  br label %middle
middle:
  call void @__cyg_profile_func_exit(ptr null, ptr null)
  br label %end
end:
  unreachable
}

declare void @a()
declare void @b()
declare void @__cyg_profile_func_exit(ptr, ptr)
declare i32 @personality(...)
