; S13: an inlined `not` feeds a filter's test, which builds an option that a fold takes apart.
; Ten blocks with three tests become three with one, and each path keeps its three hooks.
; passes: shrink
; CHECK: entry:
; CHECK-NEXT: br i1 %blank
; CHECK-EMPTY:
; CHECK-NEXT: :
; CHECK-COUNT-3: @__cyg_profile_func_exit
; CHECK-NEXT: ret i32 %sum
; CHECK-EMPTY:
; CHECK-NEXT: :
; CHECK-COUNT-3: @__cyg_profile_func_exit
; CHECK-NEXT: add i32 %sum, %x
; CHECK-NEXT: ret i32
; CHECK-NEXT: }
define i32 @f(i1 %blank, i32 %x, i32 %sum) {
entry:
  br i1 %blank, label %false, label %true
false:
  br label %filter
true:
  br label %filter
filter:
  %keep = phi i1 [ false, %false ], [ true, %true ]
  call void @__cyg_profile_func_exit(ptr null, ptr null)
  br i1 %keep, label %some, label %none
some:
  %built = insertvalue { i1, i32 } { i1 true, i32 poison }, i32 %x, 1
  br label %fold
none:
  br label %fold
fold:
  %option = phi { i1, i32 } [ %built, %some ], [ zeroinitializer, %none ]
  call void @__cyg_profile_func_exit(ptr null, ptr null)
  %tag = extractvalue { i1, i32 } %option, 0
  br i1 %tag, label %add, label %skip
add:
  call void @__cyg_profile_func_exit(ptr null, ptr null)
  %payload = extractvalue { i1, i32 } %option, 1
  %more = add i32 %sum, %payload
  br label %exit
skip:
  call void @__cyg_profile_func_exit(ptr null, ptr null)
  br label %exit
exit:
  %result = phi i32 [ %more, %add ], [ %sum, %skip ]
  ret i32 %result
}

declare void @__cyg_profile_func_exit(ptr, ptr)
