; Floats are folded by their flags and by the values that they may have, but no further.
; passes: egraph

; CHECK-LABEL: @times_one(
; CHECK-NEXT: ret float %x
define float @times_one(float %x) {
  %a = fmul float %x, 1.0
  %r = fadd float %a, -0.0
  ret float %r
}

; -0 + 0 is +0.
; CHECK-LABEL: @plus_zero(
; CHECK-NEXT: fadd
define float @plus_zero(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}

; CHECK-LABEL: @integer_plus_zero(
; CHECK-NEXT: sitofp
; CHECK-NEXT: ret
define float @integer_plus_zero(i32 %n) {
  %x = sitofp i32 %n to float
  %r = fadd float %x, 0.0
  ret float %r
}

; The licence of one sum does not pass to its strict twin.
; CHECK-LABEL: @strict_twin(
; CHECK: [[STRICT:%.*]] = fadd float %x, 0.0
; CHECK: fdiv float %x, [[STRICT]]
define float @strict_twin(float %x) {
  %loose = fadd nsz float %x, 0.0
  %strict = fadd float %x, 0.0
  %r = fdiv float %loose, %strict
  ret float %r
}

; CHECK-LABEL: @minus_itself(
; CHECK-NEXT: %b = fsub float %x, %x
; CHECK-NEXT: fdiv float 0.0{{.*}}, %b
define float @minus_itself(float %x) {
  %a = fsub nnan float %x, %x
  %b = fsub float %x, %x
  %r = fdiv float %a, %b
  ret float %r
}

; CHECK-LABEL: @square_is_not_negative(
; CHECK-NEXT: ret i1 false
define i1 @square_is_not_negative(double %x) {
  %square = fmul double %x, %x
  %r = fcmp olt double %square, 0.0
  ret i1 %r
}

; CHECK-LABEL: @square_may_be_nan(
; CHECK: fcmp
define i1 @square_may_be_nan(double %x) {
  %square = fmul double %x, %x
  %r = fcmp oge double %square, 0.0
  ret i1 %r
}

; CHECK-LABEL: @declared_classes(
; CHECK-NEXT: ret i1 true
define i1 @declared_classes(float nofpclass(nan inf) %x) {
  %r = fcmp olt float %x, 0x7FF0000000000000
  ret i1 %r
}

; CHECK-LABEL: @one_implies_the_other(
; CHECK-NEXT: %a = fcmp olt
; CHECK-NEXT: ret i1 %a
define i1 @one_implies_the_other(float %x) {
  %a = fcmp olt float %x, 1.0
  %b = fcmp ole float %x, 2.0
  %r = and i1 %b, %a
  ret i1 %r
}

; The two zeros are equal, and not the same.
; CHECK-LABEL: @equal_to_zero(
; CHECK: select
define float @equal_to_zero(float %x) {
  %c = fcmp oeq float %x, 0.0
  %r = select i1 %c, float 0.0, float %x
  ret float %r
}

; CHECK-LABEL: @flushed(
; CHECK: fcmp
define i1 @flushed(float nofpclass(nan zero) %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = fcmp one float %x, 0.0
  ret i1 %r
}

; The inner call may give either zero, and the outer one has to give -0.0.
; CHECK-LABEL: @licence_does_not_leak(
; CHECK-NOT: ret float %a
; CHECK: }
define float @licence_does_not_leak(float %x, float %y) {
  %a = call nsz float @llvm.minimum.f32(float %x, float %y)
  %r = call float @llvm.minimum.f32(float %x, float %a)
  ret float %r
}

; Whichever zero `%wide` is, the result has to be the same one.
; CHECK-LABEL: @others_see_the_licence(
; CHECK: fptrunc
define float @others_see_the_licence(float %x, ptr %p) {
  %wide = fpext nsz float %x to double
  store double %wide, ptr %p
  %r = fptrunc double %wide to float
  ret float %r
}

; CHECK-LABEL: @nobody_sees_the_licence(
; CHECK-NEXT: ret float %x
define float @nobody_sees_the_licence(float %x) {
  %wide = fpext nsz float %x to double
  %r = fptrunc double %wide to float
  ret float %r
}
