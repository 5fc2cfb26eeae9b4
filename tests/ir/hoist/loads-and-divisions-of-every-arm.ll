; A load and a division that both arms run move up.
; PX4: not past a call that may not return, or a write.
; passes: hoist
; CHECK-LABEL: @moves(
; CHECK: load
; CHECK: sdiv
; CHECK: br i1
; CHECK-NOT: sdiv
; CHECK-LABEL: @exits(
; CHECK: br i1
; CHECK: load
; CHECK: load
; CHECK-LABEL: @writes(
; CHECK: br i1
; CHECK: load
; CHECK: load

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @may_exit() memory(inaccessiblemem: readwrite)

define i32 @moves(i32 %a, ptr %p, ptr %q, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %xl = load i32, ptr %p, align 4
  %xd = sdiv i32 %xl, %a
  call void @use(i32 %xd)
  br label %join
else:
  %yl = load i32, ptr %p, align 4
  %yd = sdiv i32 %yl, %a
  call void @use(i32 %yd)
  br label %join
join:
  ret i32 0
}

define i32 @exits(i32 %a, ptr %p, ptr %q, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %xl = load i32, ptr %p, align 4
  %xd = sdiv i32 %xl, %a
  call void @use(i32 %xd)
  br label %join
else:
  call void @may_exit()
  %yl = load i32, ptr %p, align 4
  %yd = sdiv i32 %yl, %a
  call void @use(i32 %yd)
  br label %join
join:
  ret i32 0
}

define i32 @writes(i32 %a, ptr %p, ptr %q, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %xl = load i32, ptr %p, align 4
  %xd = sdiv i32 %xl, %a
  call void @use(i32 %xd)
  br label %join
else:
  store i32 0, ptr %q, align 4
  %yl = load i32, ptr %p, align 4
  %yd = sdiv i32 %yl, %a
  call void @use(i32 %yd)
  br label %join
join:
  ret i32 0
}
