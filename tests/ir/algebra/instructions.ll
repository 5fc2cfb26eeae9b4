; Aggregates through phis, constant strings and narrow switches.
; passes: egraph

@fixed = constant [6 x i8] c"abc\00d\00"
@changing = global [2 x i8] c"a\00"
@endless = constant [2 x i8] c"ab"

declare i64 @strlen(ptr)
declare void @note()

; CHECK-LABEL: @pair(
; CHECK-NOT: value
; CHECK: phi { ptr, i32 }
; CHECK-NEXT: ret
define { ptr, i32 } @pair(i1 %c, { ptr, i32 } %a, { ptr, i32 } %b) {
  br i1 %c, label %left, label %right
left:
  %a0 = extractvalue { ptr, i32 } %a, 0
  %a1 = extractvalue { ptr, i32 } %a, 1
  br label %join
right:
  %b0 = extractvalue { ptr, i32 } %b, 0
  %b1 = extractvalue { ptr, i32 } %b, 1
  br label %join
join:
  %p = phi ptr [ %a0, %left ], [ %b0, %right ]
  %n = phi i32 [ %a1, %left ], [ %b1, %right ]
  %h = insertvalue { ptr, i32 } poison, ptr %p, 0
  %r = insertvalue { ptr, i32 } %h, i32 %n, 1
  ret { ptr, i32 } %r
}

; CHECK-LABEL: @mixed_pair(
; CHECK: insertvalue
define { ptr, i32 } @mixed_pair(i1 %c, { ptr, i32 } %a, { ptr, i32 } %b) {
  br i1 %c, label %left, label %right
left:
  %a0 = extractvalue { ptr, i32 } %a, 0
  %a1 = extractvalue { ptr, i32 } %a, 1
  br label %join
right:
  %b0 = extractvalue { ptr, i32 } %b, 0
  %b1 = extractvalue { ptr, i32 } %a, 1
  br label %join
join:
  %p = phi ptr [ %a0, %left ], [ %b0, %right ]
  %n = phi i32 [ %a1, %left ], [ %b1, %right ]
  %h = insertvalue { ptr, i32 } poison, ptr %p, 0
  %r = insertvalue { ptr, i32 } %h, i32 %n, 1
  ret { ptr, i32 } %r
}

; CHECK-LABEL: @length(
; CHECK-NEXT: ret i64 2
define i64 @length() {
  %r = call i64 @strlen(ptr getelementptr (i8, ptr @fixed, i64 1))
  ret i64 %r
}

; CHECK-LABEL: @may_change(
; CHECK-NEXT: call i64 @strlen
define i64 @may_change() {
  %r = call i64 @strlen(ptr @changing)
  ret i64 %r
}

; CHECK-LABEL: @no_end(
; CHECK-NEXT: call i64 @strlen
define i64 @no_end() {
  %r = call i64 @strlen(ptr @endless)
  ret i64 %r
}

; CHECK-LABEL: @namesake(
; CHECK-NEXT: call i64 @strlen
define i64 @namesake() {
  %r = call i64 @strlen(ptr @fixed) nobuiltin
  ret i64 %r
}

; CHECK-LABEL: @narrow(
; CHECK-NEXT: switch i8 %x
; CHECK-NEXT: i8 -56
define i32 @narrow(i8 %x) {
  %w = zext i8 %x to i32
  switch i32 %w, label %done [ i32 200, label %hit ]
hit:
  call void @note()
  br label %done
done:
  %r = add i32 0, 0
  ret i32 %r
}
