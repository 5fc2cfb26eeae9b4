; Without `speculate` no path grows.
; passes: hoist
; CHECK: body:
; CHECK-NEXT: mul

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare i1 @more() nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @f(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %again = call i1 @more()
  br i1 %again, label %body, label %exit
body:
  %x = mul i32 %a, %b
  call void @use(i32 %x)
  br label %loop
exit:
  ret i32 0
}
