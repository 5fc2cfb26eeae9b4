; A float that equals a normal number is that number.
; passes: egraph

; CHECK-LABEL: @normal(
; CHECK: ret double 4.0
define double @normal(double %f) {
entry:
  %is = fcmp oeq double %f, 3.0
  br i1 %is, label %yes, label %no
yes:
  %r = fadd double %f, 1.0
  ret double %r
no:
  ret double 0.0
}

; CHECK-LABEL: @zero(
; CHECK: fdiv
define double @zero(double %f) {
entry:
  %is = fcmp oeq double %f, 0.0
  br i1 %is, label %yes, label %no
yes:
  %r = fdiv double 1.0, %f
  ret double %r
no:
  ret double 0.0
}

; CHECK-LABEL: @or_unordered(
; CHECK: fadd
define double @or_unordered(double %f) {
entry:
  %is = fcmp ueq double %f, 3.0
  br i1 %is, label %yes, label %no
yes:
  %r = fadd double %f, 1.0
  ret double %r
no:
  ret double 0.0
}

; CHECK-LABEL: @inexact_twin(
; CHECK-NOT: ret double 3.0
define double @inexact_twin(double %f) {
entry:
  %loose = fmul reassoc double %f, %f
  %is = fcmp oeq double %loose, 3.0
  br i1 %is, label %yes, label %no
yes:
  %strict = fmul double %f, %f
  ret double %strict
no:
  ret double 0.0
}
