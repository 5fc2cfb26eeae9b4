//! Alias analysis and memory SSA, seen through the loads that `newgvn` merges.

use crate::support::*;

/// Whether a load from `pointer` gives the same before `between` as after it. `setup` comes first
/// and `rest` last.
fn survives(setup: &str, pointer: &str, between: &str, rest: &str) -> bool {
    let module = format!(
        r#"@g = global i32 0
        @h = global [4 x i32] zeroinitializer
        @fixed = external constant i32
        @other.name = alias i32, ptr @g
        declare void @any()
        declare void @keeps(ptr)
        declare void @borrows(ptr captures(none))
        declare void @reads(ptr readonly captures(none)) memory(argmem: readwrite)
        declare void @writes(ptr) memory(argmem: write)
        declare void @hook() memory(inaccessiblemem: readwrite)
        declare i32 @setjmp(ptr) returns_twice
        declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1) memory(argmem: write)
        define void @f(ptr %p, ptr %q, ptr noalias %own, i64 %i, i64 %j, i1 %c) {{
        entry:
          %slot = alloca [4 x i32]
          %loaded = load ptr, ptr %q
          {setup}
          %first = load i32, ptr {pointer}
          {between}
          %second = load i32, ptr {pointer}
          store i32 %first, ptr %q
          store i32 %second, ptr %p
          {rest}
          ret void
        }}
        !0 = !{{!"root"}}
        !1 = !{{!"char", !0, i64 0}}
        !2 = !{{!"int", !1, i64 0}}
        !3 = !{{!"float", !1, i64 0}}
        !10 = !{{!1, !1, i64 0}}
        !11 = !{{!2, !2, i64 0}}
        !12 = !{{!3, !3, i64 0}}
        !20 = distinct !{{!20}}
        !21 = distinct !{{!21, !20}}
        !22 = !{{!21}}"#
    );
    !optimize("newgvn", module).contains("%second")
}

#[track_caller]
fn check(setup: &str, pointer: &str, harmless: &[&str], harmful: &[&str]) {
    harmless.iter().for_each(|between| assert!(survives(setup, pointer, between, ""), "{pointer}: {between}"));
    harmful.iter().for_each(|between| assert!(!survives(setup, pointer, between, ""), "{pointer}: {between}"));
}

#[test]
fn distinct_objects_do_not_overlap() {
    let [g, h, slot, own, p, loaded, renamed] =
        ["@g", "@h", "%slot", "%own", "%p", "%loaded", "@other.name"].map(|to| format!("store i32 1, ptr {to}"));
    check("", "@g", &[&h, &slot, &own], &[&p, &loaded, &renamed]);
    check("", "%own", &[&g, &p, &loaded, "call void @any()"], &["call void @borrows(ptr %own)"]);
    check("", "@fixed", &[&p, "call void @any()"], &[]);
}

#[test]
fn offsets_and_strides_part_accesses() {
    let store = |ty: &str, indices: &str| format!("%to = getelementptr {indices}\nstore {ty} 1, ptr %to");
    let at = |ty, offset: i32| store(ty, &format!("i8, ptr %p, i64 {offset}"));
    check("", "%p", &[&at("i32", 4), &at("i32", -4)], &[&at("i8", 3), &at("i64", -6)]);
    let field = |index: &str, field: u32| store("i32", &format!("{{ i32, i32 }}, ptr %p, i64 {index}, i32 {field}"));
    let setup = "%x = getelementptr { i32, i32 }, ptr %p, i64 %i, i32 0\n%next = add i64 %i, 1";
    check(setup, "%x", &[&field("%j", 1), &field("%next", 0)], &[&field("%j", 0)]);
}

#[test]
fn an_index_from_an_earlier_trip_may_be_the_same() {
    let in_loop = |to: &str| {
        let body = format!(
            "br label %loop\nloop:\n%k = phi i64 [ -1, %entry ], [ %k.next, %loop ]\n%k.next = add i64 %k, 1
            %to = getelementptr {{ i32, i32 }}, ptr %p, i64 %k.next, i32 {to}\nstore i32 1, ptr %to
            br i1 %c, label %loop, label %exit\nexit:"
        );
        survives("", "%p", &body, "")
    };
    assert_eq!([in_loop("1"), in_loop("0")], [true, false]);
}

#[test]
fn calls_touch_what_they_declare() {
    let harmless = ["call void @hook()", "call void @reads(ptr %p)", "call void @writes(ptr %slot)"];
    check("", "%p", &harmless, &["call void @any()", "call void @writes(ptr %q)"]);
    let fill = |size: u32| format!("call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 {size}, i1 false)");
    check("%x = getelementptr i8, ptr %p, i64 8", "%x", &[&fill(8)], &[&fill(9)]);
}

#[test]
fn only_accesses_that_synchronize_let_other_threads_write() {
    let ordered = ["fence acquire", "%v = load atomic i32, ptr @h acquire, align 4"];
    let relaxed = ["store volatile i32 1, ptr @h", "%v = load atomic i32, ptr @h monotonic, align 4"];
    check("", "@g", &relaxed, &ordered);
    check("", "@g", &[], &["store volatile i32 1, ptr %p", "store atomic i32 1, ptr %p monotonic, align 4"]);
    check("", "%slot", &ordered, &[]);
}

#[test]
fn a_later_field_is_not_at_the_start_of_an_object() {
    let field =
        |flag: &str, offset: i32| format!("%to = getelementptr {flag} i8, ptr %p, i64 {offset}\nstore i8 1, ptr %to");
    check("", "@h", &[&field("inbounds", 4)], &[&field("inbounds", 3), &field("inbounds", -4), &field("", 4)]);
    check("%x = getelementptr i32, ptr @h, i64 %i", "%x", &[], &[&field("inbounds", 4)]);
    check("", "%loaded", &[], &[&field("inbounds", 4)]);
}

#[test]
fn a_local_is_safe_until_its_address_escapes() {
    let unknown = ["call void @any()", "%later = load ptr, ptr %q\nstore i32 1, ptr %later"];
    let escape = "call void @keeps(ptr %slot)";
    check("call void @borrows(ptr %slot)", "%slot", &unknown, &[escape]);
    // `%loaded` was read before anything had the address.
    check(escape, "%slot", &["store i32 1, ptr %loaded"], &unknown);
    for between in unknown {
        assert!(survives("", "%slot", between, escape), "{between}");
        let round = format!("{escape}\nbr i1 %c, label %again, label %exit\nexit:");
        assert!(!survives("br label %again\nagain:", "%slot", between, &round), "{between}");
        assert!(!survives("%jumped = call i32 @setjmp(ptr %q)", "%slot", between, escape), "{between}");
    }
}

#[test]
fn metadata_parts_accesses() {
    let store = |tag: &str| format!("store i32 1, ptr %q, {tag}");
    check("", "%p, !tbaa !11", &[&store("!tbaa !12")], &[&store("!tbaa !11"), &store("!tbaa !10")]);
    check("", "%p, !alias.scope !22", &[&store("!noalias !22")], &[&store("!alias.scope !22")]);
}

#[test]
fn a_load_reads_through_a_constant_fill_or_copy() {
    let read = |write: &str, offset: u32| {
        let module = format!(
            "@table = constant [2 x i32] [i32 5, i32 6]
            declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
            declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
            define i32 @f(ptr %p) {{
              call void @llvm.{write}, i64 8, i1 false)
              %at = getelementptr i8, ptr %p, i64 {offset}
              %x = load i32, ptr %at
              ret i32 %x
            }}"
        );
        optimize("newgvn", module).split("ret i32 ").nth(1).unwrap().lines().next().unwrap().to_owned()
    };
    let (fill, copy) = ("memset.p0.i64(ptr %p, i8 0", "memcpy.p0.p0.i64(ptr %p, ptr @table");
    assert_eq!([read(fill, 4), read(fill, 5), read(copy, 4), read(copy, 6)], ["0", "%x", "6", "%x"]);
}
