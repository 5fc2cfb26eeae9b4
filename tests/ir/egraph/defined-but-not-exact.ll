; %w is not poison, yet `nsz` lets it lose the sign of a zero that %v keeps. So the flag goes.
; passes: egraph
; CHECK-NOT: nsz
declare void @use(double noundef)

define double @f(double %x) {
  %w = fmul nsz double %x, 0.5
  call void @use(double %w)
  %v = fdiv double %x, 2.0
  ret double %v
}
