; P15: the other arm still reads %a.
; PX3: so does a block that the branch does not dominate.
; passes: hoist
; stats: hoist.operand-live = 2
; stats: hoist.hoisted-high = 0

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare i1 @more() nounwind willreturn memory(inaccessiblemem: readwrite)

define i32 @below(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %x = mul i32 %a, %b
  call void @use(i32 %x)
  br label %join
else:
  call void @use(i32 %a)
  br label %join
join:
  %y = mul i32 %a, %b
  ret i32 %y
}

define i32 @outside(i32 %a, i32 %b, i1 %c) {
entry:
  %d = call i1 @more()
  br i1 %d, label %fork, label %out
fork:
  br i1 %c, label %then, label %else
then:
  %x = mul i32 %a, %b
  call void @use(i32 %x)
  br label %join
else:
  br label %join
join:
  %y = mul i32 %a, %b
  call void @use(i32 %y)
  br label %out
out:
  ret i32 %a
}
