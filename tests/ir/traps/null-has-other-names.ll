; Each of these pointers may be null, whichever pass looks at it.
; passes: newgvn,egraph,shrink
@anywhere = external global i8, !absolute_symbol !0
@weak = extern_weak global i8
@nowhere = alias i8, getelementptr (i8, ptr inttoptr (i64 1 to ptr), i64 -1)
@chosen = ifunc void (), ptr @resolver
@object = global i8 0

declare !absolute_symbol !0 void @entry_point()

define ptr @resolver() {
  ret ptr null
}

; CHECK-LABEL: define void @globals(
; CHECK-COUNT-5: icmp eq ptr
; CHECK-NOT: icmp
; CHECK: store volatile i1 false
define void @globals(ptr %out) {
  %a = icmp eq ptr @anywhere, null
  store volatile i1 %a, ptr %out
  %b = icmp eq ptr @weak, null
  store volatile i1 %b, ptr %out
  %c = icmp eq ptr @nowhere, null
  store volatile i1 %c, ptr %out
  %d = icmp eq ptr @chosen, null
  store volatile i1 %d, ptr %out
  %e = icmp eq ptr @entry_point, null
  store volatile i1 %e, ptr %out
  %f = icmp eq ptr @object, null
  store volatile i1 %f, ptr %out
  ret void
}

; CHECK-LABEL: define i1 @no_bytes(
; CHECK: icmp eq ptr %p, null
define i1 @no_bytes(ptr %p, ptr %out) {
  %nothing = load {}, ptr %p
  store {} %nothing, ptr %out
  store [0 x i8] zeroinitializer, ptr %p
  %null = icmp eq ptr %p, null
  ret i1 %null
}

; CHECK-LABEL: define i1 @one_byte(
; CHECK: ret i1 false
define i1 @one_byte(ptr %p) {
  store i8 0, ptr %p
  %null = icmp eq ptr %p, null
  ret i1 %null
}

; CHECK-LABEL: define i1 @null_is_an_object(
; CHECK: icmp eq ptr %p, null
define i1 @null_is_an_object(ptr dereferenceable(4) %p) null_pointer_is_valid {
  store i8 0, ptr %p
  %null = icmp eq ptr %p, null
  ret i1 %null
}

!0 = !{i64 0, i64 256}
