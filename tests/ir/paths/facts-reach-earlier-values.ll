; What a branch says of a value holds of those that were computed from it before, but flags add nothing.
; passes: egraph
declare void @use(...)

; CHECK-LABEL: @range(
; CHECK: @use(i1 true)
define void @range(i32 %x) {
entry:
  %twice = shl i32 %x, 1
  %small = icmp ult i32 %x, 10
  br i1 %small, label %then, label %exit
then:
  %fits = icmp ult i32 %twice, 20
  call void (...) @use(i1 %fits)
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @variable(
; CHECK: @use(i32 0)
define void @variable(i32 %x, i32 %y, i32 %z) {
entry:
  %early = udiv i32 %y, %z
  %same = icmp eq i32 %x, %y
  br i1 %same, label %then, label %exit
then:
  %late = udiv i32 %x, %z
  %difference = sub i32 %early, %late
  call void (...) @use(i32 %difference)
  br label %exit
exit:
  ret void
}

; The first sum is poison where the second wraps.
; CHECK-LABEL: @flag(
; CHECK: @use(i8 %promised, i1 %
define void @flag(i8 %x) {
entry:
  %promised = add nuw i8 %x, 100
  %large = icmp ugt i8 %x, 10
  br i1 %large, label %then, label %exit
then:
  %plain = add i8 %x, 100
  %rose = icmp ugt i8 %plain, 100
  call void (...) @use(i8 %promised, i1 %rose)
  br label %exit
exit:
  ret void
}
