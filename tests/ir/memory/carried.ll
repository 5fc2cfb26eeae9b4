; The next cell of one trip is the current one of the next, unless the index may wrap in between.
; passes: pre<speculate>
declare void @use(i32) nounwind willreturn memory(inaccessiblemem: write)

; CHECK-LABEL: @no_wrap(
; CHECK: loop:
; CHECK: load
; CHECK-NOT: load
define void @no_wrap(ptr %p, i32 %x, i1 %c) {
entry:
  br label %loop
loop:
  %j = phi i32 [ %x, %entry ], [ %next, %loop ]
  %next = add nsw i32 %j, 1
  %here = sext i32 %j to i64
  %there = add i64 %here, 1
  %a = getelementptr inbounds i32, ptr %p, i64 %here
  %n = getelementptr inbounds i32, ptr %p, i64 %there
  %v = load i32, ptr %a, align 4
  %w = load i32, ptr %n, align 4
  %r = sub i32 %w, %v
  call void @use(i32 %r)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @may_wrap(
; CHECK: loop:
; CHECK-COUNT-2: load
define void @may_wrap(ptr %p, i32 %x, i1 %c) {
entry:
  br label %loop
loop:
  %j = phi i32 [ %x, %entry ], [ %next, %loop ]
  %next = add i32 %j, 1
  %here = sext i32 %j to i64
  %there = add i64 %here, 1
  %a = getelementptr inbounds i32, ptr %p, i64 %here
  %n = getelementptr inbounds i32, ptr %p, i64 %there
  %v = load i32, ptr %a, align 4
  %w = load i32, ptr %n, align 4
  %r = sub i32 %w, %v
  call void @use(i32 %r)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
