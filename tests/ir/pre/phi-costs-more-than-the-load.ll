; No phi is made where its moves would cost more than the load that it saves.
; passes: pre

; CHECK-LABEL: @scalars(
; CHECK: phi float
define void @scalars(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds float, ptr %in, i64 %i
  %there = getelementptr inbounds float, ptr %in, i64 %next
  %a = load float, ptr %here
  %b = load float, ptr %there
  %sum = fadd float %a, %b
  %cell = getelementptr inbounds float, ptr %out, i64 %i
  store float %sum, ptr %cell
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @vectors(
; CHECK-NOT: phi <4 x float>
define void @vectors(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds <4 x float>, ptr %in, i64 %i
  %there = getelementptr inbounds <4 x float>, ptr %in, i64 %next
  %a = load <4 x float>, ptr %here
  %b = load <4 x float>, ptr %there
  %sum = fadd <4 x float> %a, %b
  %cell = getelementptr inbounds <4 x float>, ptr %out, i64 %i
  store <4 x float> %sum, ptr %cell
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @vector_cell(
; CHECK: phi <4 x float>
define void @vector_cell(ptr noalias %in, ptr noalias %cell) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %here = getelementptr inbounds <4 x float>, ptr %in, i64 %i
  %a = load <4 x float>, ptr %here
  %old = load <4 x float>, ptr %cell
  %sum = fadd <4 x float> %a, %old
  store <4 x float> %sum, ptr %cell
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @after_one_loop(
; CHECK-NOT: load
define i32 @after_one_loop(ptr %p) {
entry:
  store i32 0, ptr %p
  br label %outer
outer:
  br label %inner
inner:
  %hit = call i1 @ask()
  br i1 %hit, label %set, label %latch
set:
  store i32 1, ptr %p
  br label %latch
latch:
  %more = call i1 @ask()
  br i1 %more, label %inner, label %after
after:
  br label %done
done:
  %last = load i32, ptr %p
  ret i32 %last
}

; CHECK-LABEL: @after_a_nest(
; CHECK: %last = load
define i32 @after_a_nest(ptr %p) {
entry:
  store i32 0, ptr %p
  br label %outer
outer:
  br label %inner
inner:
  %hit = call i1 @ask()
  br i1 %hit, label %set, label %latch
set:
  store i32 1, ptr %p
  br label %latch
latch:
  %more = call i1 @ask()
  br i1 %more, label %inner, label %after
after:
  %again = call i1 @ask()
  br i1 %again, label %outer, label %done
done:
  %last = load i32, ptr %p
  ret i32 %last
}

declare i1 @ask() nounwind willreturn memory(inaccessiblemem: readwrite)
