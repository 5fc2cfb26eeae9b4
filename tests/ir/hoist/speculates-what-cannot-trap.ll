; The product and the load of a readable cell leave a loop that may not run them, without the
; promise about the loaded value. The division and the other load stay.
; passes: hoist<speculate>
; CHECK: mul
; CHECK-NEXT: load i32, ptr %p, align 4{{$}}
; CHECK: body:
; CHECK: sdiv
; CHECK: load i32, ptr %q
; stats: hoist.speculated = 2

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare i1 @more() nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b, ptr align 4 dereferenceable(4) %p, ptr dereferenceable(4) %q) {
entry:
  br label %loop
loop:
  %again = call i1 @more()
  br i1 %again, label %body, label %exit
body:
  %x = mul i32 %a, %b
  call void @use(i32 %x)
  %l = load i32, ptr %p, align 4, !noundef !0
  call void @use(i32 %l)
  %d = sdiv i32 %a, %b
  call void @use(i32 %d)
  %k = load i32, ptr %q, align 4
  call void @use(i32 %k)
  br label %loop
exit:
  ret i32 0
}

!0 = !{}
