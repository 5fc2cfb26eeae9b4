; passes: mem2reg
; stats: mem2reg.slots = 0
declare i32 @setjmp(ptr) returns_twice

define void @f(i64 %i, ptr %p) {
  %escapes = alloca i32
  call void @escape(ptr %escapes)
  %stored = alloca i32
  store ptr %stored, ptr %p
  %volatile = alloca i32
  store volatile i32 1, ptr %volatile
  %indexed = alloca [4 x i32]
  %element = getelementptr i32, ptr %indexed, i64 %i
  store i32 1, ptr %element
  %overlapping = alloca i32
  store i32 1, ptr %overlapping
  %second = getelementptr i8, ptr %overlapping, i64 1
  %byte = load i8, ptr %second
  %address = alloca ptr
  store ptr %p, ptr %address
  %bits = load i64, ptr %address
  ret void
}

define i32 @returns_twice(ptr %buffer) {
  %x = alloca i32
  store i32 0, ptr %x
  call i32 @setjmp(ptr %buffer)
  %seen = load i32, ptr %x
  store i32 1, ptr %x
  call void @a()
  ret i32 %seen
}

declare void @a()
declare void @escape(ptr)
