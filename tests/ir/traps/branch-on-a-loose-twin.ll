; `reassoc` lets a later pass give the first sum other bits, so a branch on it says nothing of the strict sum.
; passes: newgvn,egraph

; CHECK-LABEL: define i1 @mixed(
; CHECK: positive:
; CHECK-NOT: ret i1 true
; CHECK: other:
define i1 @mixed(i1 %pick, float %x, float %y, float %z) {
entry:
  br i1 %pick, label %sum, label %join
sum:
  %first = fadd reassoc nsz float %x, %y
  %loose = fadd reassoc nsz float %first, %z
  %test = fcmp ogt float %loose, 0.0
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %test, %sum ]
  br i1 %both, label %positive, label %other
positive:
  %again = fadd float %x, %y
  %strict = fadd float %again, %z
  %same = fcmp ogt float %strict, 0.0
  ret i1 %same
other:
  ret i1 false
}

; With the same licences on both, the second may be given the bits of the first.
; CHECK-LABEL: define i1 @alike(
; CHECK: positive:
; CHECK-NEXT: ret i1 true
define i1 @alike(float %x, float %y) {
entry:
  %first = fadd fast float %x, %y
  %test = fcmp fast ogt float %first, 0.0
  br i1 %test, label %positive, label %other
positive:
  %second = fadd fast float %x, %y
  %same = fcmp fast ogt float %second, 0.0
  ret i1 %same
other:
  ret i1 false
}
