; P10: neither takes part.
; passes: pre
; stats: pre.partially-redundant = 0
; CHECK-LABEL: @volatile(
; CHECK: join:
; CHECK-NEXT: load volatile
; CHECK-LABEL: @atomic(
; CHECK: join:
; CHECK-NEXT: load atomic

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @volatile(ptr %p, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %l = load i32, ptr %p, align 4
  call void @use(i32 %l)
  br label %join
else:
  br label %join
join:
  %y = load volatile i32, ptr %p, align 4
  ret i32 %y
}

define i32 @atomic(ptr %p, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %l = load i32, ptr %p, align 4
  call void @use(i32 %l)
  br label %join
else:
  br label %join
join:
  %y = load atomic i32, ptr %p acquire, align 4
  ret i32 %y
}
