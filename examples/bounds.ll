; A loop from %from up to %to, with a bounds check against %len in it.
declare void @out_of_bounds() noreturn

define i32 @sum(ptr %array, i64 %len, i64 %from, i64 %to) {
entry:
  %runs = icmp ult i64 %from, %to
  %fits = icmp ule i64 %to, %len
  %both = and i1 %runs, %fits
  br i1 %both, label %loop, label %exit
loop:
  %i = phi i64 [ %from, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %body ]
  %known = icmp ule i64 %to, %len
  %inside = icmp ult i64 %i, %len
  br i1 %inside, label %body, label %fail
body:
  %address = getelementptr inbounds i32, ptr %array, i64 %i
  %element = load i32, ptr %address
  %sum.next = add i32 %sum, %element
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %to
  br i1 %done, label %exit, label %loop
exit:
  %result = phi i32 [ 0, %entry ], [ %sum.next, %body ]
  ret i32 %result
fail:
  call void @out_of_bounds()
  unreachable
}
