; PX2: the operands are a value of the target block and a constant.
; passes: hoist
; CHECK: %n = load
; CHECK-NEXT: add i32 %n, 1
; CHECK-NEXT: br i1
; CHECK-NOT: add

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(ptr %p, i1 %c) {
entry:
  %n = load i32, ptr %p, align 4
  br i1 %c, label %then, label %else
then:
  %x = add i32 %n, 1
  call void @use(i32 %x)
  br label %join
else:
  br label %join
join:
  %y = add i32 %n, 1
  ret i32 %y
}
