; A vector is no counter.
; passes: indvars
; stats: indvars.reduced = 0
declare i1 @use(<2 x i32>)
define void @f(<2 x i32> %s, <2 x i32> %n) {
entry:
  br label %loop
loop:
  %i = phi <2 x i32> [ zeroinitializer, %entry ], [ %next, %loop ]
  %m = mul <2 x i32> %i, %n
  %d = sub <2 x i32> %n, %m
  %c = call i1 @use(<2 x i32> %d)
  %next = add <2 x i32> %i, %s
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
