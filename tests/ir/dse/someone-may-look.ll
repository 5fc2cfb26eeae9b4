; A load that may alias, a call that may unwind and a fence each see the first store. A volatile one stays.
; passes: dse
; stats: dse.stores = 0

declare void @use(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @may_exit() memory(inaccessiblemem: readwrite)

define void @loads(ptr %p, ptr %q) {
  store i32 1, ptr %p, align 4
  %l = load i32, ptr %q, align 4
  call void @use(i32 %l)
  store i32 2, ptr %p, align 4
  ret void
}

define void @exits(ptr %p, ptr %q) {
  store i32 1, ptr %p, align 4
  call void @may_exit()
  store i32 2, ptr %p, align 4
  ret void
}

define void @fences(ptr %p, ptr %q) {
  store i32 1, ptr %p, align 4
  fence release
  store i32 2, ptr %p, align 4
  ret void
}

define void @volatile(ptr %p, ptr %q) {
  store volatile i32 1, ptr %p, align 4
  store i32 2, ptr %p, align 4
  ret void
}
