; The second store puts back the same bytes, but as a float. The load after it may read them.
; passes: egraph
; CHECK: store i32
; CHECK: store float
define float @f(ptr %p, ptr %q) {
  %old = load float, ptr %p, !tbaa !3
  store i32 1065353216, ptr %q, !tbaa !4
  %bytes = load float, ptr %p
  store float %bytes, ptr %p, !tbaa !3
  %new = load float, ptr %p, !tbaa !3
  %change = fsub float %new, %old
  ret float %change
}

!0 = !{!"root"}
!1 = !{!"float", !0, i64 0}
!2 = !{!"int", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
