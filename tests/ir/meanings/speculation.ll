; A load leaves a loop that may not run it only if its memory is still there, and nothing watches.
; passes: pre<speculate>
declare void @unknown()
declare void @harmless() nofree nosync

; CHECK-LABEL: @plain(
; CHECK: %v = load
; CHECK: loop:
define i32 @plain(ptr align 4 dereferenceable(4) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %wanted = icmp ne i32 %i, %n
  br i1 %wanted, label %use, label %latch
use:
  %v = load i32, ptr %p, align 4
  br label %latch
latch:
  %step = phi i32 [ 1, %loop ], [ %v, %use ]
  %next = add i32 %i, %step
  %again = icmp ult i32 %next, 1000
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}

; CHECK-LABEL: @after_harmless_call(
; CHECK: %v = load
; CHECK: loop:
define i32 @after_harmless_call(ptr align 4 dereferenceable(4) %p, i32 %n) {
entry:
  call void @harmless()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %wanted = icmp ne i32 %i, %n
  br i1 %wanted, label %use, label %latch
use:
  %v = load i32, ptr %p, align 4
  br label %latch
latch:
  %step = phi i32 [ 1, %loop ], [ %v, %use ]
  %next = add i32 %i, %step
  %again = icmp ult i32 %next, 1000
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}

; The call may have freed it.
; CHECK-LABEL: @after_call(
; CHECK: use:
; CHECK-NEXT: %v = load
define i32 @after_call(ptr align 4 dereferenceable(4) %p, i32 %n) {
entry:
  call void @unknown()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %wanted = icmp ne i32 %i, %n
  br i1 %wanted, label %use, label %latch
use:
  %v = load i32, ptr %p, align 4
  br label %latch
latch:
  %step = phi i32 [ 1, %loop ], [ %v, %use ]
  %next = add i32 %i, %step
  %again = icmp ult i32 %next, 1000
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}

; So may a thread that has been told to.
; CHECK-LABEL: @after_release(
; CHECK: use:
; CHECK-NEXT: %v = load
define i32 @after_release(ptr align 4 dereferenceable(4) %p, ptr %flag, i32 %n) {
entry:
  store atomic i32 1, ptr %flag release, align 4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %wanted = icmp ne i32 %i, %n
  br i1 %wanted, label %use, label %latch
use:
  %v = load i32, ptr %p, align 4
  br label %latch
latch:
  %step = phi i32 [ 1, %loop ], [ %v, %use ]
  %next = add i32 %i, %step
  %again = icmp ult i32 %next, 1000
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}

; CHECK-LABEL: @hardware_tags(
; CHECK: use:
; CHECK-NEXT: %v = load
define i32 @hardware_tags(ptr align 4 dereferenceable(4) %p, i32 %n) sanitize_hwaddress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %wanted = icmp ne i32 %i, %n
  br i1 %wanted, label %use, label %latch
use:
  %v = load i32, ptr %p, align 4
  br label %latch
latch:
  %step = phi i32 [ 1, %loop ], [ %v, %use ]
  %next = add i32 %i, %step
  %again = icmp ult i32 %next, 1000
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}

; CHECK-LABEL: @coroutine(
; CHECK: use:
; CHECK-NEXT: %v = load
define i32 @coroutine(ptr align 4 dereferenceable(4) %p, i32 %n) presplitcoroutine {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %wanted = icmp ne i32 %i, %n
  br i1 %wanted, label %use, label %latch
use:
  %v = load i32, ptr %p, align 4
  br label %latch
latch:
  %step = phi i32 [ 1, %loop ], [ %v, %use ]
  %next = add i32 %i, %step
  %again = icmp ult i32 %next, 1000
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}

; CHECK-LABEL: @unknown_metadata(
; CHECK: use:
; CHECK-NEXT: %v = load
define i32 @unknown_metadata(ptr align 4 dereferenceable(4) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %wanted = icmp ne i32 %i, %n
  br i1 %wanted, label %use, label %latch
use:
  %v = load i32, ptr %p, align 4, !from.the.future !{}
  br label %latch
latch:
  %step = phi i32 [ 1, %loop ], [ %v, %use ]
  %next = add i32 %i, %step
  %again = icmp ult i32 %next, 1000
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}
