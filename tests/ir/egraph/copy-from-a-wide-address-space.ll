; Addresses with 128-bit indices have no nodes, so a load from within the copy stays.
; passes: egraph
; CHECK: sub i32
target datalayout = "e-p2:128:128"
declare void @llvm.memcpy.p0.p2.i64(ptr, ptr addrspace(2), i64, i1)

define i32 @f(ptr addrspace(2) %source) {
  %copy = alloca [2 x i32]
  %first = load i32, ptr addrspace(2) %source
  call void @llvm.memcpy.p0.p2.i64(ptr %copy, ptr addrspace(2) %source, i64 8, i1 false)
  %at = getelementptr i8, ptr %copy, i64 4
  %second = load i32, ptr %at
  %difference = sub i32 %second, %first
  ret i32 %difference
}
