; With `cheap` even a compare gets its phi.
; passes: pre<cheap>
; CHECK: join:
; CHECK-NEXT: phi i1

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %x = icmp ult i32 %a, %b
  %w = zext i1 %x to i32
  call void @use(i32 %w)
  br label %join
else:
  br label %join
join:
  %y = icmp ult i32 %a, %b
  %r = select i1 %y, i32 3, i32 %b
  ret i32 %r
}
