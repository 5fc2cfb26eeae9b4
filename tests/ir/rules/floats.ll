; Only identities that hold bit for bit.
; passes: egraph

; CHECK-LABEL: @negated_twice(
; CHECK-NEXT: ret double %x
define double @negated_twice(double %x) {
  %once = fneg double %x
  %twice = fneg double %once
  ret double %twice
}

; CHECK-LABEL: @halved(
; CHECK-NEXT: fmul float
define float @halved(float %x) {
  %r = fdiv float %x, 2.0
  ret float %r
}

; -0.0 + 0.0 is 0.0.
; CHECK-LABEL: @plus_zero(
; CHECK-NEXT: fadd
define double @plus_zero(double %x) {
  %r = fadd double %x, 0.0
  ret double %r
}
