; TX2: a source that jumps into a cycle of two blocks is not extended for ever.
; passes: taildup
; stats: taildup.branches <= 3
define void @f(i32 %k) {
entry:
  switch i32 %k, label %source [ i32 0, label %one i32 1, label %two ]
source:
  br label %one
two:
  call void @b()
  br label %one
one:
  call void @a()
  br label %two
}

declare void @a()
declare void @b()
