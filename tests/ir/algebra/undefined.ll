; Literal undef and poison, and what is poison outright.
; passes: egraph

; CHECK-LABEL: @poison_spreads(
; CHECK-NEXT: ret i1 poison
define i1 @poison_spreads(i32 %x, i32 %y) {
  %s = shl i32 %x, 32
  %t = add i32 %s, %y
  %r = icmp eq i32 %t, %x
  ret i1 %r
}

; CHECK-LABEL: @one_lane_too_far(
; CHECK-NEXT: ashr
define <2 x i8> @one_lane_too_far(<2 x i8> %x) {
  %r = ashr <2 x i8> %x, <i8 8, i8 1>
  ret <2 x i8> %r
}

; CHECK-LABEL: @one_lane_divides_by_zero(
; CHECK-NEXT: ret <2 x i8> poison
define <2 x i8> @one_lane_divides_by_zero(<2 x i8> %x) {
  %r = udiv <2 x i8> %x, <i8 0, i8 3>
  ret <2 x i8> %r
}

; CHECK-LABEL: @any_sum(
; CHECK-NEXT: ret i32 undef
define i32 @any_sum(i32 %x, i32 %y) {
  %r = add i32 %x, undef
  ret i32 %r
}

; CHECK-LABEL: @not_any_product(
; CHECK-NEXT: ret i32 0
define i32 @not_any_product(i32 %x, i32 %y) {
  %r = mul i32 %x, undef
  ret i32 %r
}

; CHECK-LABEL: @not_any_order(
; CHECK-NEXT: ret i1 false
define i1 @not_any_order(i32 %x, i32 %y) {
  %r = icmp ult i32 %x, undef
  ret i1 %r
}

; CHECK-LABEL: @poison_arm(
; CHECK-NEXT: ret i32 %x
define i32 @poison_arm(i1 %c, i32 %x) {
  %r = select i1 %c, i32 poison, i32 %x
  ret i32 %r
}

; CHECK-LABEL: @undef_arm(
; CHECK-NEXT: select
define i32 @undef_arm(i1 %c, i32 %x) {
  %r = select i1 %c, i32 undef, i32 %x
  ret i32 %r
}

; CHECK-LABEL: @by_lanes(
; CHECK-NEXT: ret <2 x i8> <i8 poison, i8 -1>
define <2 x i8> @by_lanes() {
  %r = or <2 x i8> <i8 1, i8 undef>, <i8 poison, i8 2>
  ret <2 x i8> %r
}

; CHECK-LABEL: @type_without_a_zero(
; CHECK-NEXT: freeze
define target("mine") @type_without_a_zero() {
  %r = freeze target("mine") poison
  ret target("mine") %r
}

; CHECK-LABEL: @every_index_is_in_range(
; CHECK-NEXT: extractelement
define i32 @every_index_is_in_range(<4 x i32> %v) {
  %r = extractelement <4 x i32> %v, i2 undef
  ret i32 %r
}

; CHECK-LABEL: @some_index_is_out_of_range(
; CHECK-NEXT: ret i32 poison
define i32 @some_index_is_out_of_range(<4 x i32> %v) {
  %r = extractelement <4 x i32> %v, i32 undef
  ret i32 %r
}
