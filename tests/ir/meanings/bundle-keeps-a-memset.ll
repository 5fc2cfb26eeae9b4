; A bundle may do anything, so its call is no plain write.
; passes: mem2reg,dse,dce
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; CHECK-LABEL: @overwritten(
; CHECK: @llvm.memset
define void @overwritten(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false) [ "other"() ]
  store i32 1, ptr %p, align 4
  ret void
}

; CHECK-LABEL: @never_read(
; CHECK: @llvm.memset
define void @never_read() {
  %s = alloca i32
  call void @llvm.memset.p0.i64(ptr %s, i8 0, i64 4, i1 false) [ "other"() ]
  ret void
}
