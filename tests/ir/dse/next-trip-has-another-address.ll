; The same store on the next trip overwrites nothing.
; passes: dse
; stats: dse.stores = 0

declare i1 @more() nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 1, ptr %at, align 4
  %next = add i64 %i, 1
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  store i32 2, ptr %at, align 4
  ret i32 0
}
