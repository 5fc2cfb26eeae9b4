; The store stays if the loop may read the cell, may be left by a call, or may not store at all.
; passes: promote
; stats: promote.cells = 0

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare i1 @more() nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @may_exit() memory(inaccessiblemem: readwrite)

define i32 @reads(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  store i32 1, ptr %p, align 4
  %l = load i32, ptr %q, align 4
  call void @use(i32 %l)
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret i32 0
}

define i32 @exits(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  store i32 1, ptr %p, align 4
  call void @may_exit()
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret i32 0
}

define i32 @skips(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %again = call i1 @more()
  br i1 %again, label %body, label %exit
body:
  store i32 1, ptr %p, align 4
  br label %loop
exit:
  ret i32 0
}
