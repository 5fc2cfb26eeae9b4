; What LLVM 15 writes and LLVM 22 no longer does. Some of it LLVM 22 cannot even read.
@a = global [4 x i32] zeroinitializer
@table = constant { [2 x ptr] } zeroinitializer
@slot = global ptr getelementptr inbounds ({ [2 x ptr] }, ptr @table, i32 0, inrange i32 0, i32 1)

declare i32 @pure(ptr nocapture readonly) argmemonly nounwind readonly willreturn
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture)

define i64 @expressions(i64 %x, x86_mmx %m) {
  %1 = add i64 %x, zext (i1 icmp ult (ptr @a, ptr @table) to i64)
  %2 = xor i64 %1, select (i1 icmp ult (ptr @a, ptr @slot), i64 and (i64 ptrtoint (ptr @a to i64), i64 255), i64 lshr exact (i64 ptrtoint (ptr @a to i64), i64 2))
  %3 = bitcast x86_mmx %m to i64
  %4 = mul i64 %2, %3
  ret i64 %4
}

define <2 x i32> @work(i32 %0, i32 %1, <2 x i32> %v) !dbg !3 {
  %3 = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %3)
  %4 = add i32 %0, %1
  %5 = add i32 %1, %0
  call void @llvm.dbg.value(metadata i32 %5, metadata !4, metadata !DIExpression()), !dbg !5
  call void @llvm.dbg.value(metadata !DIArgList(i32 %4, i32 %5), metadata !4, metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus)), !dbg !5
  %6 = icmp sgt i32 %4, %0
  %7 = select i1 %6, i32 %5, i32 %0
  store i32 %7, ptr %3
  %8 = call i32 @pure(ptr %3), !dbg !5
  %9 = add <2 x i32> <i32 1, i32 1>, <i32 2, i32 2>
  %10 = insertelement <2 x i32> %v, i32 %8, i32 0
  %11 = mul <2 x i32> %10, %9
  ret <2 x i32> %11
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "old.c", directory: "/")
!3 = distinct !DISubprogram(name: "work", file: !2, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
