; The variable stays visible in a debugger.
; passes: mem2reg
; CHECK: #dbg_value(i32 %x,
; CHECK: #dbg_value(i32 1,
; CHECK: %[[PHI:.*]] = phi i32
; CHECK-NEXT: #dbg_value(i32 %[[PHI]],
define i32 @f(i32 %x, i1 %c) !dbg !3 {
entry:
  %v = alloca i32
    #dbg_declare(ptr %v, !4, !DIExpression(), !5)
  store i32 %x, ptr %v
  br i1 %c, label %arm, label %join
arm:
  store i32 1, ptr %v
  br label %join
join:
  %result = load i32, ptr %v
  ret i32 %result
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "v", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
