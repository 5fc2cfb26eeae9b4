; The slot is gone once the stack is restored, so its store stays above that.
; passes: promote
; CHECK: store i32 1
; CHECK-NEXT: call void @llvm.stackrestore
declare i1 @more() nounwind willreturn memory(inaccessiblemem: readwrite)
define void @f(i64 %n) {
entry:
  %sp = call ptr @llvm.stacksave.p0()
  %a = alloca i32, i64 %n
  br label %loop
loop:
  store i32 1, ptr %a
  call void @llvm.stackrestore.p0(ptr %sp)
  %c = call i1 @more()
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
