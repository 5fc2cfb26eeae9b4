; A test takes over the cases of a switch on the same value, though other paths lead to that too.
; passes: shrink
; prints: 10 10 30 80 0 13
; stats: shrink.switches-copied = 1
@format = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"
@sum = global i32 0

declare i32 @printf(ptr, ...)

define void @work(i32 %amount) {
  %old = load i32, ptr @sum
  %new = add i32 %old, %amount
  store i32 %new, ptr @sum
  ret void
}

; CHECK-LABEL: @linked(
; CHECK-NEXT: entry:
; CHECK-NEXT: switch i32 %k
; CHECK-NOT: ]
; CHECK: i32 8, label
define i32 @linked(i32 %k, i32 %other) {
entry:
  switch i32 %k, label %join [ i32 1, label %early
                               i32 2, label %early ]
early:
  call void @work(i32 0)
  br label %join
join:
  switch i32 %k, label %done [ i32 1, label %one
                              i32 2, label %one
                              i32 3, label %three
                              i32 8, label %eight ]
one:
  call void @work(i32 1)
  br label %done
three:
  call void @work(i32 3)
  br label %done
eight:
  call void @work(i32 8)
  br label %done
done:
  %result = phi i32 [ 0, %join ], [ 10, %one ], [ 30, %three ], [ 80, %eight ]
  ret i32 %result
}

define i32 @other_value(i32 %k, i32 %other) {
entry:
  switch i32 %k, label %join [ i32 1, label %early
                               i32 2, label %early ]
early:
  call void @work(i32 0)
  br label %join
join:
  switch i32 %other, label %done [ i32 1, label %one
                              i32 2, label %one
                              i32 3, label %three
                              i32 8, label %eight ]
one:
  call void @work(i32 1)
  br label %done
three:
  call void @work(i32 3)
  br label %done
eight:
  call void @work(i32 8)
  br label %done
done:
  %result = phi i32 [ 0, %join ], [ 10, %one ], [ 30, %three ], [ 80, %eight ]
  ret i32 %result
}

define i32 @effect_between(i32 %k, i32 %other) {
entry:
  switch i32 %k, label %join [ i32 1, label %early
                               i32 2, label %early ]
early:
  call void @work(i32 0)
  br label %join
join:
  call void @work(i32 5)
  switch i32 %k, label %done [ i32 1, label %one
                              i32 2, label %one
                              i32 3, label %three
                              i32 8, label %eight ]
one:
  call void @work(i32 1)
  br label %done
three:
  call void @work(i32 3)
  br label %done
eight:
  call void @work(i32 8)
  br label %done
done:
  %result = phi i32 [ 0, %join ], [ 10, %one ], [ 30, %three ], [ 80, %eight ]
  ret i32 %result
}

define i32 @stays_small(i32 %k, i32 %other) optsize {
entry:
  switch i32 %k, label %join [ i32 1, label %early
                               i32 2, label %early ]
early:
  call void @work(i32 0)
  br label %join
join:
  switch i32 %k, label %done [ i32 1, label %one
                              i32 2, label %one
                              i32 3, label %three
                              i32 8, label %eight ]
one:
  call void @work(i32 1)
  br label %done
three:
  call void @work(i32 3)
  br label %done
eight:
  call void @work(i32 8)
  br label %done
done:
  %result = phi i32 [ 0, %join ], [ 10, %one ], [ 30, %three ], [ 80, %eight ]
  ret i32 %result
}

define i32 @other_cases(i32 %k, i32 %other) {
entry:
  switch i32 %k, label %join [ i32 1, label %early
                               i32 1000, label %early ]
early:
  call void @work(i32 0)
  br label %join
join:
  switch i32 %k, label %done [ i32 1, label %one
                              i32 2, label %one
                              i32 3, label %three
                              i32 8, label %eight ]
one:
  call void @work(i32 1)
  br label %done
three:
  call void @work(i32 3)
  br label %done
eight:
  call void @work(i32 8)
  br label %done
done:
  %result = phi i32 [ 0, %join ], [ 10, %one ], [ 30, %three ], [ 80, %eight ]
  ret i32 %result
}

define i32 @several_tests(i32 %k, i32 %other) {
entry:
  %is_zero = icmp eq i32 %other, 0
  br i1 %is_zero, label %left, label %right
right:
  call void @work(i32 7)
  %is_three = icmp eq i32 %k, 3
  br i1 %is_three, label %early, label %join
left:
  switch i32 %k, label %join [ i32 1, label %early
                               i32 2, label %early ]
early:
  call void @work(i32 0)
  br label %join
join:
  switch i32 %k, label %done [ i32 1, label %one
                              i32 2, label %one
                              i32 3, label %three
                              i32 8, label %eight ]
one:
  call void @work(i32 1)
  br label %done
three:
  call void @work(i32 3)
  br label %done
eight:
  call void @work(i32 8)
  br label %done
done:
  %result = phi i32 [ 0, %join ], [ 10, %one ], [ 30, %three ], [ 80, %eight ]
  ret i32 %result
}

define i32 @main() {
  %r1 = call i32 @linked(i32 1, i32 0)
  %r2 = call i32 @linked(i32 2, i32 0)
  %r3 = call i32 @linked(i32 3, i32 0)
  %r8 = call i32 @linked(i32 8, i32 0)
  %r9 = call i32 @linked(i32 9, i32 0)
  %sum = load i32, ptr @sum
  call i32 (ptr, ...) @printf(ptr @format, i32 %r1, i32 %r2, i32 %r3, i32 %r8, i32 %r9, i32 %sum)
  ret i32 0
}
