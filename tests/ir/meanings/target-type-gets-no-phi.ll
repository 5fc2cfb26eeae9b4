; Some target types may not pass through a phi, so the block that defines a handle is not copied.
; passes: taildup,shrink,rotate
; CHECK-NOT: phi target
declare target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32, i32, i32, i32, ptr)
declare i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", i32, 1, 0), i8)

define void @f(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %handle = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 %i, ptr null)
  %go = icmp slt i32 %i, %n
  br i1 %go, label %body, label %exit
body:
  %next = call i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", i32, 1, 0) %handle, i8 1)
  br label %test
exit:
  ret void
}
