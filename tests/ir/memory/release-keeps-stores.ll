; Another thread may read what was stored before a release.
; passes: dse
@g = global i32 0

; CHECK-LABEL: @f(
; CHECK: store i32 1
; CHECK: store i32 2
define void @f() {
  store i32 1, ptr @g, align 4
  fence release
  store i32 2, ptr @g, align 4
  ret void
}
