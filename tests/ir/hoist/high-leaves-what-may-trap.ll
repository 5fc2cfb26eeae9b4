; P12: loads and divisions do not go high.
; passes: hoist
; stats: hoist.hoisted-high = 0
; stats: hoist.hoisted = 0

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @loads(ptr %p, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %l = load i32, ptr %p, align 4
  call void @use(i32 %l)
  br label %join
else:
  br label %join
join:
  %y = load i32, ptr %p, align 4
  ret i32 %y
}

define i32 @divides(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %x = sdiv i32 %a, %b
  call void @use(i32 %x)
  br label %join
else:
  br label %join
join:
  %y = sdiv i32 %a, %b
  ret i32 %y
}
