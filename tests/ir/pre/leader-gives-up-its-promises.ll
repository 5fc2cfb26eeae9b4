; PX5: a leader keeps only the flags and metadata of what it stands in for.
; passes: pre
; CHECK-LABEL: @flags(
; CHECK: %x = mul nsw i32
; CHECK: join:
; CHECK-NEXT: phi
; CHECK-LABEL: @range(
; CHECK-NOT: !range
; CHECK: join:
; CHECK-NEXT: phi

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @flags(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %x = mul nuw nsw i32 %a, %b
  call void @use(i32 %x)
  br label %join
else:
  br label %join
join:
  %y = mul nsw i32 %a, %b
  ret i32 %y
}

define i32 @range(ptr %p, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %l = load i32, ptr %p, align 4, !range !0
  call void @use(i32 %l)
  br label %join
else:
  br label %join
join:
  %y = load i32, ptr %p, align 4
  ret i32 %y
}

!0 = !{i32 0, i32 2}
