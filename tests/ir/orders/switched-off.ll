; passes: egraph<no-orders>
; stats: egraph.ordered = 0
; CHECK: ret i1 %inside
declare void @llvm.assume(i1)

define i1 @f(i32 %i, i32 %to, i32 %len) {
  %below = icmp ult i32 %i, %to
  call void @llvm.assume(i1 %below)
  %fits = icmp ule i32 %to, %len
  call void @llvm.assume(i1 %fits)
  %inside = icmp ult i32 %i, %len
  ret i1 %inside
}
