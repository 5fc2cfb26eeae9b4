; Nothing may stand before a pad, so its argument stays in the block above.
; passes: sink,place
; CHECK: getelementptr
; CHECK-NEXT: invoke
declare void @g()
declare i32 @__CxxFrameHandler3(...)
define void @f(ptr %p) personality ptr @__CxxFrameHandler3 {
entry:
  %q = getelementptr i8, ptr %p, i64 4
  invoke void @g() to label %ok unwind label %pad
ok:
  ret void
pad:
  %t = cleanuppad within none [ptr %q]
  cleanupret from %t unwind to caller
}
