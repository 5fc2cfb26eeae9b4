; P11: the parts are taken out beside the copied call, and no phi holds the tuple.
; passes: pre
; CHECK: else:
; CHECK-NEXT: with.overflow
; CHECK-NEXT: extractvalue
; CHECK-NEXT: extractvalue
; CHECK: join:
; CHECK-NOT: { i32, i1 }
; CHECK: ret

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %x = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %a, i32 %b)
  %x.v = extractvalue { i32, i1 } %x, 0
  %x.o = extractvalue { i32, i1 } %x, 1
  %x.r = select i1 %x.o, i32 0, i32 %x.v
  call void @use(i32 %x.r)
  br label %join
else:
  br label %join
join:
  %y = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %a, i32 %b)
  %y.v = extractvalue { i32, i1 } %y, 0
  %y.o = extractvalue { i32, i1 } %y, 1
  %y.r = select i1 %y.o, i32 1, i32 %y.v
  ret i32 %y.r
}
