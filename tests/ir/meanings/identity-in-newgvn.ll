; Calls are the same only if their `elementtype` is.
; passes: newgvn
declare ptr @llvm.preserve.array.access.index.p0.p0(ptr, i32 immarg, i32 immarg) nounwind willreturn memory(none)

; CHECK-LABEL: @differ(
; CHECK: icmp
define i1 @differ(ptr %p) {
  %a = call ptr @llvm.preserve.array.access.index.p0.p0(ptr elementtype(i8) %p, i32 0, i32 1)
  %z = call ptr @llvm.preserve.array.access.index.p0.p0(ptr elementtype(i32) %p, i32 0, i32 1)
  %r = icmp eq ptr %a, %z
  ret i1 %r
}

; CHECK-LABEL: @agree(
; CHECK: ret i1 true
define i1 @agree(ptr %p) {
  %a = call ptr @llvm.preserve.array.access.index.p0.p0(ptr elementtype(i32) %p, i32 0, i32 1)
  %z = call ptr @llvm.preserve.array.access.index.p0.p0(ptr elementtype(i32) %p, i32 0, i32 1)
  %r = icmp eq ptr %a, %z
  ret i1 %r
}
