; P10: the address of `p[i]` on the back edge is that of the last trip's `p[i + 1]`.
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
  %at = getelementptr i32, ptr %p, i64 %i
  %l = load i32, ptr %at, align 4
  %n = mul i32 %l, 3
  %next = add i64 %i, 1
  %to = getelementptr i32, ptr %p, i64 %next
  store i32 %n, ptr %to, align 4
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret i32 0
}
