; The last store to a stack slot goes; the one that the call reads stays.
; passes: dse
; CHECK: store i32 1
; CHECK-NOT: store

declare void @reads(ptr)

define void @f() {
  %p = alloca i32, align 4
  store i32 1, ptr %p, align 4
  call void @reads(ptr %p)
  store i32 2, ptr %p, align 4
  ret void
}
