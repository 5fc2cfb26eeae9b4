; PX4: the store in the join may write the cell, and no store ever moves.
; passes: pre
; CHECK: else:
; CHECK-NEXT: br
; CHECK: join:
; CHECK-NEXT: store
; CHECK-NEXT: load

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(ptr %p, ptr %q, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  store i32 1, ptr %q, align 4
  %l = load i32, ptr %p, align 4
  call void @use(i32 %l)
  br label %join
else:
  br label %join
join:
  store i32 1, ptr %q, align 4
  %y = load i32, ptr %p, align 4
  ret i32 %y
}
