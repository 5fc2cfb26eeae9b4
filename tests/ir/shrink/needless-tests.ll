; A test goes if its arms are alike, or if it looks up a linear function of its case.
; passes: shrink<no-regions>
; stats: shrink.like-arms = 1
; stats: shrink.computed-switches = 2
declare void @use(i32)

; CHECK-LABEL: @alike(
; CHECK-NEXT: entry:
; CHECK-NEXT: add nsw i32 %x, 1
define void @alike(i1 %c, i32 %x) {
entry:
  br i1 %c, label %yes, label %no
yes:
  %a = add nsw nuw i32 %x, 1
  call void @use(i32 %a)
  ret void
no:
  %b = add nsw i32 %x, 1
  call void @use(i32 %b)
  ret void
}

; CHECK-LABEL: @told_apart(
; CHECK: br i1 %c
define void @told_apart(i1 %c, i32 %x) {
entry:
  br i1 %c, label %yes, label %no
yes:
  call void @use(i32 %x) nomerge
  ret void
no:
  call void @use(i32 %x) nomerge
  ret void
}

; CHECK-LABEL: @with_a_default(
; CHECK: sext i8 %tag to i32
; CHECK: mul i32 {{.*}}, 3
; CHECK: icmp ult i8 {{.*}}, 3
; CHECK: select
define void @with_a_default(i8 %tag, i32 %other) {
entry:
  switch i8 %tag, label %join [ i8 -1, label %a  i8 0, label %b  i8 1, label %c ]
a:
  br label %join
b:
  br label %join
c:
  br label %join
join:
  %r = phi i32 [ %other, %entry ], [ 7, %a ], [ 10, %b ], [ 13, %c ]
  call void @use(i32 %r)
  ret void
}

; CHECK-LABEL: @sparse(
; CHECK-NOT: switch
; CHECK: ret i8
define i8 @sparse(i32 %tag) {
entry:
  switch i32 %tag, label %never [ i32 2, label %a  i32 5, label %b  i32 9, label %c ]
never:
  unreachable
a:
  ret i8 3
b:
  ret i8 6
c:
  ret i8 10
}

; CHECK-LABEL: @gap_before_the_default(
; CHECK: switch
define i8 @gap_before_the_default(i8 %tag) {
entry:
  switch i8 %tag, label %other [ i8 0, label %a  i8 1, label %b  i8 3, label %c ]
other:
  ret i8 9
a:
  ret i8 0
b:
  ret i8 1
c:
  ret i8 3
}
