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

; Nor does a branch on the strict sum say anything of the loose one, which keeps its own test.
; CHECK-LABEL: define float @reversed(
; CHECK: positive:
; CHECK: fcmp
; CHECK: other:
define float @reversed(i1 %pick, float %x, float %y, float %z) {
entry:
  br i1 %pick, label %sum, label %join
sum:
  %first = fadd float %x, %y
  %strict = fadd float %first, %z
  %test = fcmp ogt float %strict, 0.0
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %test, %sum ]
  br i1 %both, label %positive, label %other
positive:
  %again = fadd reassoc nsz float %x, %y
  %loose = fadd reassoc nsz float %again, %z
  %same = fcmp ogt float %loose, 0.0
  %checked = select i1 %same, float %loose, float 1.0
  ret float %checked
other:
  ret float 1.0
}
