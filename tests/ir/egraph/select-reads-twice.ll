; %w reads %x in its condition and again in an arm, so it may exceed %y where %x is undef.
; passes: egraph
; CHECK: call i8 @llvm.smin
declare void @use(i1, i8)
declare i8 @llvm.smin.i8(i8, i8)

define i8 @f(i1 %k, i8 %z, i8 %y) {
  %x = select i1 %k, i8 undef, i8 %z
  %c = icmp slt i8 %x, %y
  %w = select i1 %c, i8 %x, i8 %y
  call void @use(i1 %c, i8 %w)
  %v = call i8 @llvm.smin.i8(i8 %x, i8 %y)
  ret i8 %v
}
