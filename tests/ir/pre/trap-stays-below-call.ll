; PX4: neither a division nor a load moves above a call that may not return. A product does.
; passes: pre
; stats: pre.partially-redundant = 1
; stats: pre.loads = 0
; stats: pre.divisions = 0

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @may_exit() memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, ptr %p, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %x = sdiv i32 %a, %b
  call void @use(i32 %x)
  %l = load i32, ptr %p, align 4
  call void @use(i32 %l)
  %m = mul i32 %a, %b
  call void @use(i32 %m)
  br label %join
else:
  br label %join
join:
  call void @may_exit()
  %y = sdiv i32 %a, %b
  %k = load i32, ptr %p, align 4
  %n = mul i32 %a, %b
  call void @use(i32 %k)
  call void @use(i32 %n)
  ret i32 %y
}
