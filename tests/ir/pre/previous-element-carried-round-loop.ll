; P10: `p[i - 1]` on the back edge is what the last trip stored at `p[i]`.
; passes: pre
; CHECK: load
; CHECK: loop:
; CHECK-NOT: load
; stats: pre.loads = 1

declare i1 @more() nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(ptr %p, i64 %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %loop ]
  %before = sub i64 %i, 1
  %at = getelementptr i32, ptr %p, i64 %before
  %l = load i32, ptr %at, align 4
  %n = mul i32 %l, 3
  %next = add i64 %i, 1
  %to = getelementptr i32, ptr %p, i64 %i
  store i32 %n, ptr %to, align 4
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret i32 0
}
