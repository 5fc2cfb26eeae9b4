; The first store goes if both arms overwrite it, and stays if one does not.
; passes: dse
; stats: dse.stores >= 1
; CHECK-LABEL: @both(
; CHECK-NOT: store i32 1
; CHECK-LABEL: @one(
; CHECK: store i32 1

define i32 @both(ptr %p, i1 %c) {
entry:
  store i32 1, ptr %p, align 4
  br i1 %c, label %then, label %else
then:
  store i32 2, ptr %p, align 4
  br label %join
else:
  store i64 3, ptr %p, align 4
  br label %join
join:
  ret i32 0
}

define i32 @one(ptr %p, i1 %c) {
entry:
  store i32 1, ptr %p, align 4
  br i1 %c, label %then, label %else
then:
  store i32 2, ptr %p, align 4
  br label %join
else:
  store i8 3, ptr %p, align 4
  br label %join
join:
  ret i32 0
}
