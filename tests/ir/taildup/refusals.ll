; passes: taildup
; stats: taildup.branches = 0

; T2
; stats: taildup.self-loop = 2
define void @self_loop() {
entry:
  br label %spin
spin:
  br label %spin
}

; T3
; stats: taildup.terminator-used = 1
define i32 @result_of_invoke(i1 %c) personality ptr @personality {
entry:
  br i1 %c, label %source, label %tail
tail:
  %v = invoke i32 @next() to label %done unwind label %pad
source:
  br label %tail
done:
  ret i32 %v
pad:
  %thrown = landingpad { ptr, i32 } cleanup
  ret i32 0
}

; T3
; stats: taildup.not-duplicable = 1
define void @unique_call(i1 %c) {
entry:
  br i1 %c, label %source, label %tail
source:
  br label %tail
tail:
  call void @a() noduplicate
  ret void
}

; T4
; stats: taildup.single-predecessor = 1
define void @private_tail() {
entry:
  br label %tail
tail:
  ret void
}

; T4, TX4
; stats: taildup.dead-source = 1
define void @dead_source(i1 %c) {
entry:
  br i1 %c, label %tail, label %tail
source:
  br label %tail
tail:
  ret void
}

; T7
; stats: taildup.fall-through = 1
define void @falls_through(i1 %c, i1 %d) {
entry:
  br i1 %c, label %source, label %tail
source:
  br label %tail
tail:
  br i1 %d, label %next, label %other
next:
  ret void
other:
  ret void
}

; TX5
; stats: taildup.irreducible = 1
define void @two_ways_on(i1 %c, i1 %d) {
entry:
  br label %header
exit:
  ret void
header:
  br i1 %c, label %left, label %right
left:
  br i1 %d, label %header, label %exit
right:
  br i1 %d, label %header, label %exit
}

declare void @a()
declare i32 @next()
declare i32 @personality(...)
