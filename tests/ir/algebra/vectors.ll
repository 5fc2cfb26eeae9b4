; Vectors are reasoned about lane by lane, and poison stays in its lane.
; passes: egraph

declare i8 @llvm.vector.reduce.umax.v2i8(<2 x i8>)
declare i8 @llvm.vector.reduce.xor.v2i8(<2 x i8>)

; CHECK-LABEL: @cancel(
; CHECK-NEXT: ret <2 x i8> %x
define <2 x i8> @cancel(<2 x i8> %x, <2 x i8> %y) {
  %s = add <2 x i8> %x, %y
  %r = sub <2 x i8> %s, %y
  ret <2 x i8> %r
}

; CHECK-LABEL: @rebuilt(
; CHECK-NEXT: add <2 x i8> %x, splat (i8 3)
define <2 x i8> @rebuilt(<2 x i8> %x) {
  %s = add <2 x i8> %x, <i8 1, i8 poison>
  %r = add <2 x i8> %s, splat (i8 2)
  ret <2 x i8> %r
}

; CHECK-LABEL: @known_in_every_lane(
; CHECK-NEXT: ret <2 x i1> splat (i1 true)
define <2 x i1> @known_in_every_lane(<2 x i8> %x) {
  %s = and <2 x i8> %x, <i8 3, i8 7>
  %r = icmp ult <2 x i8> %s, splat (i8 8)
  ret <2 x i1> %r
}

; CHECK-LABEL: @known_in_one_lane(
; CHECK: icmp
define <2 x i1> @known_in_one_lane(<2 x i8> %x) {
  %s = and <2 x i8> %x, <i8 3, i8 15>
  %r = icmp ult <2 x i8> %s, splat (i8 8)
  ret <2 x i1> %r
}

; %w has the bits of %r, but its lane 0 is also poison where lane 1 of %x is.
; CHECK-LABEL: @poison_in_another_lane(
; CHECK: add <2 x i8> %x, %y
define <2 x i8> @poison_in_another_lane(<2 x i8> %x, <2 x i8> %y, ptr %p) {
  %turned = shufflevector <2 x i8> %x, <2 x i8> %x, <2 x i32> <i32 1, i32 0>
  %a = add <2 x i8> %x, %turned
  %b = sub <2 x i8> %y, %turned
  store volatile <2 x i8> %a, ptr %p
  store volatile <2 x i8> %b, ptr %p
  %w = add <2 x i8> %a, %b
  store volatile <2 x i8> %w, ptr %p
  %r = add <2 x i8> %x, %y
  ret <2 x i8> %r
}

; CHECK-LABEL: @there_and_back(
; CHECK-NEXT: ret <4 x i8> %x
define <4 x i8> @there_and_back(<4 x i8> %x) {
  %s = shufflevector <4 x i8> %x, <4 x i8> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %r = shufflevector <4 x i8> %s, <4 x i8> poison, <4 x i32> <i32 3, i32 poison, i32 1, i32 0>
  ret <4 x i8> %r
}

; CHECK-LABEL: @one_shuffle(
; CHECK-NEXT: shufflevector <2 x i8> %x, <2 x i8> %y, <2 x i32> <i32 0, i32 2>
; CHECK-NEXT: ret
define <2 x i8> @one_shuffle(<2 x i8> %x, <2 x i8> %y) {
  %e = extractelement <2 x i8> %y, i32 0
  %r = insertelement <2 x i8> %x, i8 %e, i32 1
  ret <2 x i8> %r
}

; CHECK-LABEL: @lane_through_memory(
; CHECK: ret i8 %a
define i8 @lane_through_memory(<2 x i8> %x, i8 %a, ptr %p) {
  %v = insertelement <2 x i8> %x, i8 %a, i32 1
  store <2 x i8> %v, ptr %p
  %l = load <2 x i8>, ptr %p
  %r = extractelement <2 x i8> %l, i64 1
  ret i8 %r
}

; CHECK-LABEL: @unknown_lane(
; CHECK: extractelement
define i8 @unknown_lane(<2 x i8> %x, i8 %a, i32 %i) {
  %v = insertelement <2 x i8> %x, i8 %a, i32 %i
  %r = extractelement <2 x i8> %v, i64 1
  ret i8 %r
}

; CHECK-LABEL: @reduced(
; CHECK-NEXT: ret i8 -2
define i8 @reduced() {
  %r = call i8 @llvm.vector.reduce.umax.v2i8(<2 x i8> <i8 3, i8 -2>)
  ret i8 %r
}

; CHECK-LABEL: @reduced_splat(
; CHECK-NEXT: ret i8 0
define i8 @reduced_splat(i8 %a) {
  %v = insertelement <2 x i8> poison, i8 %a, i32 0
  %s = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> zeroinitializer
  %r = call i8 @llvm.vector.reduce.xor.v2i8(<2 x i8> %s)
  ret i8 %r
}

; CHECK-LABEL: @halves_change_places(
; CHECK-NEXT: shufflevector <2 x i64> %x, <2 x i64> poison, <2 x i32> <i32 1, i32 0>
; CHECK-NEXT: ret
define <2 x i64> @halves_change_places(<2 x i64> %x) {
  %cut = bitcast <2 x i64> %x to <4 x i32>
  %mixed = shufflevector <4 x i32> %cut, <4 x i32> poison, <4 x i32> <i32 2, i32 3, i32 0, i32 1>
  %r = bitcast <4 x i32> %mixed to <2 x i64>
  ret <2 x i64> %r
}

; CHECK-LABEL: @halves_are_torn(
; CHECK: shufflevector <4 x i32>
define <2 x i64> @halves_are_torn(<2 x i64> %x) {
  %cut = bitcast <2 x i64> %x to <4 x i32>
  %mixed = shufflevector <4 x i32> %cut, <4 x i32> poison, <4 x i32> <i32 1, i32 2, i32 0, i32 1>
  %r = bitcast <4 x i32> %mixed to <2 x i64>
  ret <2 x i64> %r
}
