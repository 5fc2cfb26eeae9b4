; In a function that counts as large, only a run-time check is worth taking a select apart for.
; passes: egraph<thorough=1>
; CHECK-LABEL: @check
; CHECK-NOT: %fits
; CHECK-LABEL: @plain
; CHECK: ret i1 %fits
declare void @fail() noreturn

define void @check(i32 %a, i32 %b, i32 %n, i1 %which) {
entry:
  %a.fits = icmp ult i32 %a, %n
  %b.fits = icmp ult i32 %b, %n
  %both = and i1 %a.fits, %b.fits
  br i1 %both, label %choose, label %exit
choose:
  %index = select i1 %which, i32 %a, i32 %b
  %fits = icmp ult i32 %index, %n
  br i1 %fits, label %exit, label %failure
failure:
  call void @fail()
  unreachable
exit:
  ret void
}

define i1 @plain(i32 %a, i32 %b, i32 %n, i1 %which) {
entry:
  %a.fits = icmp ult i32 %a, %n
  %b.fits = icmp ult i32 %b, %n
  %both = and i1 %a.fits, %b.fits
  br i1 %both, label %choose, label %exit
choose:
  %index = select i1 %which, i32 %a, i32 %b
  %fits = icmp ult i32 %index, %n
  ret i1 %fits
exit:
  ret i1 false
}
