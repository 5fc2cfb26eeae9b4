; While a coroutine is suspended its caller runs, and once it has been it may have no frame.
; passes: default
declare i8 @llvm.coro.suspend(token, i1)
declare void @llvm.coro.end(ptr, i1, token)

; CHECK-LABEL: @noalias_ends(
; CHECK: load i32, ptr %p
; CHECK: @llvm.coro.suspend
; CHECK: load i32, ptr %p
define i32 @noalias_ends(ptr noalias readonly %p) presplitcoroutine {
  %before = load i32, ptr %p
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  %after = load i32, ptr %p
  %change = sub i32 %after, %before
  ret i32 %change
}

; CHECK-LABEL: @nothing_sinks(
; CHECK: mul i32
; CHECK: @llvm.coro.suspend
define i32 @nothing_sinks(ptr %handle, i32 %x) presplitcoroutine {
entry:
  %square = mul i32 %x, %x
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %leave [ i8 0, label %resumed ]
resumed:
  ret i32 0
leave:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret i32 %square
}
