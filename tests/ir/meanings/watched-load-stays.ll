; The sanitizer does not see the first load, so that cannot stand in for the second.
; passes: egraph,newgvn,pre
; CHECK-LABEL: define i32 @differ(
; CHECK: add i32 %unseen, %seen
; CHECK-LABEL: define i32 @alike(
; CHECK: load
; CHECK-NOT: load
; CHECK: ret
define i32 @differ(ptr %p) sanitize_address {
  %unseen = load i32, ptr %p, !nosanitize !0
  %seen = load i32, ptr %p
  %sum = add i32 %unseen, %seen
  ret i32 %sum
}

define i32 @alike(ptr %p) sanitize_address {
  %first = load i32, ptr %p, !nosanitize !0
  %second = load i32, ptr %p, !nosanitize !0
  %sum = add i32 %first, %second
  ret i32 %sum
}

!0 = !{}
