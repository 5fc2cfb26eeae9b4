; One of each thing that LLVM 22's text can hold, however rare.
source_filename = "every\22thing;.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

module asm "# a ; b { c"

%pair = type { i32, %"inner type" }
%"inner type" = type <{ i8, [2 x <4 x float>] }>
%0 = type { ptr, {} }
%hidden = type opaque

$group = comdat any
$"quoted group" = comdat largest

@0 = private unnamed_addr constant [6 x i8] c"a;\22\\}\FF", align 1
@"quoted name\0A" = global %pair { i32 -1, %"inner type" zeroinitializer }, comdat($"quoted group")
@group = linkonce_odr hidden global %0 { ptr @0, {} poison }, section "data;", comdat, align 16, !note !0 #2
@outside = external dso_local thread_local(initialexec) addrspace(3) externally_initialized global %hidden
@weak = extern_weak global i8, no_sanitize_address
@far = internal global i32 0, code_model "large", partition "part"
@wide = global i200 -803469022129495137770981046170581301261101496891396417650688
@table = constant [2 x ptr] [ptr blockaddress(@jumps, %7), ptr blockaddress(@jumps, %named)]
@offset = global i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @callee to i64), i64 ptrtoint (ptr @offset to i64)) to i32)
@slot = global ptr getelementptr inbounds inrange(-8, 8) ([2 x ptr], ptr @table, i64 0, i64 1)
@signed = global ptr ptrauth (ptr @callee, i32 0, i64 7)
@plain = global ptr no_cfi @callee
@other = weak alias i8, getelementptr (i8, ptr @far, i64 1)
@same = alias i32, ptr @far
@chosen = ifunc void (), ptr @resolver

declare !note !0 extern_weak noundef range(i32 0, 9) i32 @callee(ptr captures(none) byval(%pair) align 8, ...) #0
declare void @plain.function()
declare cc 77 void @numbered.convention()
declare i32 @personality(...)
declare i32 @__CxxFrameHandler3(...)
declare i32 @llvm.ctlz.i32(i32, i1 immarg)
declare { i8, i1 } @llvm.sadd.with.overflow.i8(i8, i8)
declare void @llvm.assume(i1)
declare double @llvm.experimental.constrained.fadd.f64(double, double, metadata, metadata)
declare target("spirv.Image", float, 1) @image()

define internal ptr @resolver() section ".text.x" align 32 gc "shadow-stack" prefix { i32, i8 } { i32 1, i8 2 } prologue i8 -112 !note !0 {
  ret ptr @plain.function
}

define i64 @integers(i32 %a, i32 signext %"b c", i7, i128 %w) {
  %2 = add nuw nsw i32 %a, %"b c"
  sub i32 %2, u0xFFFF
  %10 = udiv exact i32 %3, s0x80
  %-x.$_ = or disjoint i32 %10, -2147483648
  %"1" = icmp samesign ult i32 %-x.$_, 7
  %t = trunc nuw nsw i128 %w to i7
  %z = zext nneg i7 %t to i64
  %big = mul i128 %w, 170141183460469231731687303715884105727
  %s = select i1 %"1", i64 %z, i64 undef, !prof !2, !unpredictable !{}
  %c = tail call range(i32 0, 33) i32 @llvm.ctlz.i32(i32 %a, i1 true)
  %o = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 1, i8 poison)
  %undeclared = call i32 @llvm.umax.i32(i32 %c, i32 %a)
  %f = freeze i64 %s
  ret i64 %f
}

define double @floats(half %h, bfloat %b, float %f, double %d, x86_fp80 %x, fp128 %q, ppc_fp128 %p) strictfp {
  %1 = fadd fast half %h, 0xH7E01
  %2 = fsub nnan ninf bfloat %b, 0xR3F80
  %3 = fmul reassoc nsz arcp contract afn float %f, 0x7FF4000000000000
  %4 = fdiv float %3, 0x36A0000000000000
  %5 = frem double %d, -0.0
  %6 = fadd double %5, 1.5e+300
  %7 = fadd x86_fp80 %x, 0xK4000C90FDAA22168C235
  %8 = fadd fp128 %q, 0xL00000000000000013FFF000000000000
  %9 = fadd ppc_fp128 %p, 0xM3FF00000000000000000000000000001
  %10 = fneg nsz double 0.1
  %11 = fcmp fast true double %10, %6
  %12 = fptrunc nnan double %d to float
  %13 = uitofp nneg i1 %11 to double
  %14 = call double @llvm.experimental.constrained.fadd.f64(double %d, double %13, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret double %14
}

define <4 x i32> @vectors(<4 x i32> %v, <vscale x 2 x i64> %s, <2 x ptr> %ps, ptr %p) {
  %a = add <4 x i32> %v, splat (i32 3)
  %b = shufflevector <4 x i32> %a, <4 x i32> <i32 1, i32 undef, i32 poison, i32 4>, <2 x i32> <i32 7, i32 poison>
  %c = extractelement <2 x i32> %b, i8 1
  %d = insertelement <4 x i32> zeroinitializer, i32 %c, i64 0
  %e = icmp eq <vscale x 2 x i64> %s, splat (i64 1)
  %f = getelementptr %pair, <2 x ptr> %ps, <2 x i64> <i64 1, i64 2>, <2 x i32> splat (i32 1)
  %g = getelementptr nusw nuw i8, ptr %p, <2 x i32> %b
  %h = bitcast <4 x i32> %d to i128
  %i = insertvalue { i8, [2 x i128] } undef, i128 %h, 1, 1
  %j = extractvalue { i8, [2 x i128] } %i, 1, !note !0
  %k = call target("spirv.Image", float, 1) @image()
  ret <4 x i32> %d
}

define void @memory(ptr noalias %p, i32 %n, ...) {
  %a = alloca %pair, i32 %n, align 64
  %b = alloca swifterror ptr
  %c = alloca inalloca i8, addrspace(5)
  %l = load volatile i32, ptr %p, align 4, !range !{i32 0, i32 5}, !my.own\20kind !1
  %m = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4
  store atomic i32 %m, ptr %p seq_cst, align 4
  store [2 x i8] c"\00\01", ptr addrspace(3) @outside
  store ptr addrspacecast (ptr addrspace(3) @outside to ptr), ptr getelementptr inbounds nuw (i8, ptr @0, i64 2)
  fence syncscope("singlethread") release
  %x = cmpxchg weak volatile ptr %p, i32 %l, i32 1 acq_rel monotonic, align 4, !note !0
  %y = atomicrmw volatile usub_sat ptr %p, i32 %n monotonic
  %z = atomicrmw fmax ptr %p, float 1.0 syncscope("x") seq_cst, align 4
  %v = va_arg ptr %p, i32
  %i = ptrtoaddr ptr %p to i64
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8), "nonnull"(ptr %p) ]
  %r = notail call i32 (ptr, ...) @callee(ptr byval(%pair) align 8 %a, i32 %v) #1 [ "deopt"() ]
  call cc 77 void @numbered.convention()
  call addrspace(0) void inttoptr (i64 64 to ptr)() nounwind "key"="value"
  %t = call { i32, i32 } asm sideeffect alignstack inteldialect "a; $0 \22", "=r,=r,r,~{memory}"(i32 %r)
  musttail call void (ptr, i32, ...) @memory(ptr %p, i32 %n, ...)
  ret void
}

define i32 @jumps(i32 %x, ptr %to) {
  switch i32 %x, label %3 [
    i32 0, label %7
    i32 -1, label %7
  ], !prof !{!"branch_weights", i32 1, i32 2, i32 3}
3:
  indirectbr ptr %to, [label %7, label %named]
7:
  %p = phi i32 [ 1, %0 ], [ 1, %0 ], [ %x, %3 ], [ %later, %"a block" ]
  %r = callbr i32 asm "", "=r,!i"() to label %"a block" [label %named]
"a block":
  %later = add i32 %p, %r
  br i1 false, label %7, label %named, !llvm.loop !1
named:
  switch i32 %x, label %call []
call:
  unreachable
dead:
  %self = add i32 %self, 1
  ret i32 %self
}

define i32 @landing() personality ptr @personality {
  %r = invoke i32 (ptr, ...) @callee(ptr byval(%pair) align 8 null) #1 to label %fine unwind label %cleanup
fine:
  ret i32 %r
cleanup:
  %e = landingpad { ptr, i32 } cleanup catch ptr @0 filter [1 x ptr] [ptr @far] filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %e
}

define void @funclets() personality ptr @__CxxFrameHandler3 {
  invoke void @plain.function() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %catch] unwind label %clean
catch:
  %pad = catchpad within %switch [ptr null, i32 64, ptr @0]
  call void @plain.function() [ "funclet"(token %pad) ]
  catchret from %pad to label %done
clean:
  %cleaning = cleanuppad within none []
  cleanupret from %cleaning unwind to caller
done:
  ret void
}

define i32 @debugged(i32 %x) !dbg !12 {
  %slot = alloca i32, !DIAssignID !17
    #dbg_assign(i1 poison, !14, !DIExpression(), !17, ptr %slot, !DIExpression(), !15)
    #dbg_value(!DIArgList(i32 %x, i32 %y, i32 4), !14, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_arg, 2, DW_OP_plus), !15)
    #dbg_value(!{}, !14, !DIExpression(), !15)
    #dbg_label(!16, !15)
  %y = add i32 %x, 1, !dbg !DILocation(line: 2, scope: !12)
  ret i32 %y, !dbg !15
}

attributes #0 = { nounwind memory(read, argmem: readwrite) "a}"="b;" alignstack=8 }
attributes #1 = { cold }
attributes #2 = { "bss-section"="x" }

!llvm.dbg.cu = !{!10}
!llvm.module.flags = !{!3}
!\31st = !{!0, !DIExpression()}

!0 = !{null, !"text; !99 \22", ptr @far, !{i1 true, !{}}, double 2.0}
!1 = distinct !{!1}
!2 = !{!"branch_weights", i32 1, i32 2}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!10 = distinct !DICompileUnit(language: DW_LANG_C11, file: !11, emissionKind: FullDebug)
!11 = !DIFile(filename: "a(!98;.c", directory: "/*")
!12 = distinct !DISubprogram(name: "debugged", file: !11, type: !13, flags: DIFlagPrototyped | DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !10)
!13 = !DISubroutineType(types: !{null})
!14 = !DILocalVariable(name: "x", scope: !12)
!15 = !DILocation(line: 1, column: 2, scope: !12)
!16 = !DILabel(scope: !12, name: "here", file: !11, line: 1)
!17 = distinct !DIAssignID()
