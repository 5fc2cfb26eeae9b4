; passes: mem2reg
; stats: mem2reg.slots >= 1
; CHECK-NOT: alloca
; prints: 55 7 16843016 1065353216
@format = constant [12 x i8] c"%d %d %d %d\00"
@pair = constant [2 x i32] [i32 3, i32 4]
declare i32 @printf(ptr, ...)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; As clang -O0 writes `for (; n; n--) *p += n`, where `p` points to `sum`.
define i32 @loop(i32 %arg) {
entry:
  %n = alloca i32
  %sum = alloca i32
  %p = alloca ptr
  store i32 %arg, ptr %n
  store i32 0, ptr %sum
  store ptr %sum, ptr %p
  br label %test
test:
  %n1 = load i32, ptr %n
  %more = icmp ne i32 %n1, 0
  br i1 %more, label %body, label %exit
body:
  %target = load ptr, ptr %p
  %old = load i32, ptr %target
  %n2 = load i32, ptr %n
  %new = add i32 %old, %n2
  store i32 %new, ptr %target
  %less = sub i32 %n2, 1
  store i32 %less, ptr %n
  br label %test
exit:
  %result = load i32, ptr %sum
  ret i32 %result
}

define i32 @copied_twice() {
  %first = alloca [2 x i32]
  %second = alloca [2 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr %first, ptr @pair, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %first, i64 8, i1 false)
  %at1 = getelementptr i32, ptr %second, i64 1
  %x = load i32, ptr %second
  %y = load i32, ptr %at1
  %sum = add i32 %x, %y
  ret i32 %sum
}

define i32 @set_then_stored() {
  %s = alloca { i32, i32 }
  call void @llvm.memset.p0.i64(ptr %s, i8 1, i64 8, i1 false)
  %field = getelementptr { i32, i32 }, ptr %s, i32 0, i32 1
  store i32 7, ptr %field
  %x = load i32, ptr %s
  %y = load i32, ptr %field
  %sum = add i32 %x, %y
  ret i32 %sum
}

define i32 @union(float %x) {
  %u = alloca float
  store float %x, ptr %u
  %bits = load i32, ptr %u
  ret i32 %bits
}

define i32 @main() {
  %1 = call i32 @loop(i32 10)
  %2 = call i32 @copied_twice()
  %3 = call i32 @set_then_stored()
  %4 = call i32 @union(float 1.0)
  call i32 (ptr, ...) @printf(ptr @format, i32 %1, i32 %2, i32 %3, i32 %4)
  ret i32 0
}
