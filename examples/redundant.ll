; ModuleID = '<stdin>'
source_filename = "redundant.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@__const.main.grid = private unnamed_addr constant [6 x i32] [i32 1, i32 2, i32 3, i32 40, i32 5, i32 6], align 16
@.str = private unnamed_addr constant [10 x i8] c"%d %u %d\0A\00", align 1

; Function Attrs: nounwind uwtable
define dso_local i32 @spellings(i32 noundef %a, i32 noundef %b) #0 {
entry:
  %add = add nsw i32 %a, %b
  %mul = mul nsw i32 %add, 4
  %add1 = add nsw i32 %b, %a
  %shl = shl i32 %add1, 2
  %sub = sub nsw i32 %mul, %shl
  ret i32 %sub
}

; Function Attrs: nounwind uwtable
define dso_local i32 @counters(i32 noundef %n) #0 {
entry:
  br label %for.cond

for.cond:                                         ; preds = %for.inc, %entry
  %sum.0 = phi i32 [ 0, %entry ], [ %add1, %for.inc ]
  %i.0 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %j.0 = phi i32 [ 0, %entry ], [ %add2, %for.inc ]
  %cmp = icmp ult i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.cond
  br label %for.end

for.body:                                         ; preds = %for.cond
  %mul = mul i32 2, %i.0
  %sub = sub i32 %j.0, %mul
  %add = add i32 %sub, %i.0
  %add1 = add i32 %sum.0, %add
  br label %for.inc

for.inc:                                          ; preds = %for.body
  %inc = add i32 %i.0, 1
  %add2 = add i32 %j.0, 2
  br label %for.cond, !llvm.loop !9

for.end:                                          ; preds = %for.cond.cleanup
  ret i32 %sum.0
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nounwind uwtable
define dso_local i32 @clamp(ptr noundef %grid, i32 noundef %width, i32 noundef %x, i32 noundef %y, i32 noundef %limit) #0 {
entry:
  %mul = mul nsw i32 %y, %width
  %add = add nsw i32 %mul, %x
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds i32, ptr %grid, i64 %idxprom
  %0 = load i32, ptr %arrayidx, align 4, !tbaa !5
  %cmp = icmp sgt i32 %0, %limit
  br i1 %cmp, label %if.then, label %if.end

if.then:                                          ; preds = %entry
  %mul1 = mul nsw i32 %width, %y
  %add2 = add nsw i32 %x, %mul1
  %idxprom3 = sext i32 %add2 to i64
  %arrayidx4 = getelementptr inbounds i32, ptr %grid, i64 %idxprom3
  store i32 %limit, ptr %arrayidx4, align 4, !tbaa !5
  br label %if.end

if.end:                                           ; preds = %if.then, %entry
  %mul5 = mul nsw i32 %y, %width
  %add6 = add nsw i32 %mul5, %x
  %idxprom7 = sext i32 %add6 to i64
  %arrayidx8 = getelementptr inbounds i32, ptr %grid, i64 %idxprom7
  %1 = load i32, ptr %arrayidx8, align 4, !tbaa !5
  ret i32 %1
}

; Function Attrs: nounwind uwtable
define dso_local i32 @main() #0 {
entry:
  %grid = alloca [6 x i32], align 16
  call void @llvm.lifetime.start.p0(ptr %grid) #4
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %grid, ptr align 16 @__const.main.grid, i64 24, i1 false)
  %call = call i32 @spellings(i32 noundef 3, i32 noundef 4)
  %call1 = call i32 @counters(i32 noundef 10)
  %arraydecay = getelementptr inbounds [6 x i32], ptr %grid, i64 0, i64 0
  %call2 = call i32 @clamp(ptr noundef %arraydecay, i32 noundef 3, i32 noundef 0, i32 noundef 1, i32 noundef 9)
  %call3 = call i32 (ptr, ...) @printf(ptr noundef @.str, i32 noundef %call, i32 noundef %call1, i32 noundef %call2)
  call void @llvm.lifetime.end.p0(ptr %grid) #4
  ret i32 0
}

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #2

declare i32 @printf(ptr noundef, ...) #3

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nounwind }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.ident = !{!4}
!llvm.errno.tbaa = !{!5}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!5 = !{!6, !6, i64 0}
!6 = !{!"int", !7, i64 0}
!7 = !{!"omnipotent char", !8, i64 0}
!8 = !{!"Simple C/C++ TBAA"}
!9 = distinct !{!9, !10}
!10 = !{!"llvm.loop.mustprogress"}
