; A store of what a cell holds changes nothing, if it hits all of the cell or none of it.
; passes: egraph
declare void @use(i32) nounwind willreturn memory(inaccessiblemem: write)

; CHECK-LABEL: @loaded(
; CHECK: ret i32 %a
define i32 @loaded(ptr %p, ptr %q) {
  %a = load i32, ptr %p, align 4
  store i32 %a, ptr %q, align 4
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @stored(
; CHECK: ret i32 %x
define i32 @stored(ptr %p, ptr %q, i32 %x) {
  store i32 %x, ptr %p, align 4
  store i32 %x, ptr %q, align 4
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @misaligned(
; CHECK: %v = load
define i32 @misaligned(ptr %p, ptr %q, i32 %x) {
  store i32 %x, ptr %p, align 4
  store i32 %x, ptr %q, align 2
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @another_value(
; CHECK: %v = load
define i32 @another_value(ptr %p, ptr %q, i32 %x, i32 %y) {
  store i32 %x, ptr %p, align 4
  store i32 %y, ptr %q, align 4
  call void @use(i32 %y)
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @tested(
; CHECK-NOT: store
define void @tested(ptr %p) {
entry:
  %a = load i32, ptr %p, align 4
  %is = icmp eq i32 %a, 1
  br i1 %is, label %yes, label %no
yes:
  store i32 1, ptr %p, align 4
  br label %no
no:
  ret void
}

; CHECK-LABEL: @tested_and_changed(
; CHECK: store i32 1
define void @tested_and_changed(ptr %p, ptr %q) {
entry:
  %a = load i32, ptr %p, align 4
  store i32 0, ptr %q, align 4
  %is = icmp eq i32 %a, 1
  br i1 %is, label %yes, label %no
yes:
  store i32 1, ptr %p, align 4
  br label %no
no:
  ret void
}
