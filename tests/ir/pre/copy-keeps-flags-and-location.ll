; P8: the copy has the flags and the source location of what it stands for.
; passes: pre
; CHECK: else:
; CHECK-NEXT: mul nsw i32 %a, %b, !dbg

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, i1 %c) !dbg !3 {
entry:
  br i1 %c, label %then, label %else
then:
  %x = mul nsw i32 %a, %b
  call void @use(i32 %x)
  br label %join
else:
  br label %join
join:
  %y = mul nsw i32 %a, %b, !dbg !4
  ret i32 %y
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 7, scope: !3)
!5 = !DISubroutineType(types: !{})
