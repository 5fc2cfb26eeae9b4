//! The classic strategies. A label such as N9 or NX2 names a behaviour, or a fault that the first
//! NewGVN had; `docs/strategies.md` lists them.

use serde_json::Value;

use crate::support::*;

const ORIGINAL: &str = "newgvn<original>";
const STRATEGIES: [&str; 5] = ["dvnt", "awz", "scc", ORIGINAL, "newgvn"];

/// A module whose `@f` has this body.
fn module(body: &str) -> String {
    format!(
        "declare void @use(...)
        declare i32 @next()
        declare i32 @pure(i32) memory(none) nounwind willreturn
        declare i32 @peek(ptr) memory(read) nounwind willreturn
        declare i32 @lane(i32) convergent memory(none) nounwind willreturn
        declare {{ i32, i1 }} @llvm.sadd.with.overflow.i32(i32, i32)
        declare i32 @personality(...)
        define void @f(i32 %a, i32 %b, i1 %c, ptr %p, ptr %q, i32 noundef %sure) personality ptr @personality {{
        entry:
        {body}
        }}
        !0 = !{{i32 0, i32 9}}
        !1 = !{{}}"
    )
}

/// What a strategy says of `@f`.
struct Classes(Value);

fn classes(strategy: &str, body: &str) -> Classes {
    let json = eggvn(&["classes", "-", "--strategy", strategy, "--json"], module(body)).ok();
    Classes(serde_json::from_str::<Value>(&json).unwrap()["functions"][0].take())
}

impl Classes {
    /// `a` is a value, and `b` a value or a constant.
    #[track_caller]
    fn has(&self, a: &str, b: &str) -> bool {
        let all = self.0["classes"].as_array().unwrap();
        let is_in = |class: &Value, name: &str| {
            class["constant"] == name
                || ["members", "conditional"].iter().any(|&key| class[key].as_array().unwrap().contains(&name.into()))
        };
        for name in [a, b].into_iter().filter(|name| name.starts_with('%')) {
            assert!(all.iter().any(|class| is_in(class, name)), "{name} has no class in {}", self.0);
        }
        all.iter().any(|class| is_in(class, a) && is_in(class, b))
    }

    /// Each claim is `A = B` or `A != B`.
    #[track_caller]
    fn assert(&self, claims: &[&str]) {
        for claim in claims {
            let [a, relation, b] = claim.split(' ').collect::<Vec<_>>()[..] else { panic!("`{claim}` is no claim") };
            assert_eq!(self.has(a, b), relation == "=", "{claim} fails in {}", self.0);
        }
    }
}

/// The claims hold under both versions of `newgvn`.
#[track_caller]
fn newgvn_says(body: &str, claims: &[&str]) {
    classes(ORIGINAL, body).assert(claims);
    classes("newgvn", body).assert(claims);
}

/// `@f` after a strategy.
#[track_caller]
fn after(strategy: &str, body: &str) -> String {
    let output = optimize(strategy, module(body));
    output[output.find("entry:").unwrap()..].split("\n}").next().unwrap().into()
}

/// Each part is in the output of `newgvn<original>`, or if it starts with `-`, is not.
#[track_caller]
fn leaves(body: &str, parts: &[&str]) {
    let output = after(ORIGINAL, body);
    for part in parts {
        let holds = part.strip_prefix('-').map_or_else(|| output.contains(part), |gone| !output.contains(gone));
        assert!(holds, "`{part}` fails in\n{output}");
    }
}

fn counters(module: &str) -> Value {
    let json = eggvn(&["opt", "-", "-o", "/dev/null", "--passes", ORIGINAL, "--stats-json", "-"], module).ok();
    serde_json::from_str::<Value>(&json).unwrap()["counters"].take()
}

const TWIN_COUNTERS: &str = "br label %loop
    loop:
    %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
    %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
    %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
    %i.next = add i32 %i, 1
    %j.next = add i32 %j, 1
    %k.next = add i32 %k, 2
    %twice = add i32 %i, %i
    %gap = sub i32 %i, %j
    br i1 %c, label %loop, label %exit
    exit:
    ret void";

const DEAD_ARM: &str = "br label %loop
    loop:
    %x = phi i32 [ 1, %entry ], [ %y, %join ]
    %odd = icmp ne i32 %x, 1
    br i1 %odd, label %never, label %join
    never:
    %z = call i32 @next()
    br label %join
    join:
    %y = phi i32 [ %z, %never ], [ %x, %loop ]
    br i1 %c, label %loop, label %exit
    exit:
    call void (...) @use(i32 %y)
    ret void";

/// `then` runs in one arm, and `join` after it.
fn triangle(before: &str, then: &str, join: &str) -> String {
    format!("{before}\nbr i1 %c, label %then, label %join\nthen:\n{then}\nbr label %join\njoin:\n{join}\nret void")
}

#[test]
fn each_strategy_finds_what_its_paper_does_and_no_more() {
    let straight = "%x = add i32 %a, %b\n%y = add i32 %a, %b\n%z = add i32 %b, %a\n%six = mul i32 2, 3
        %l = load i32, ptr %p\n%m = load i32, ptr %p\nret void";
    let siblings = "br i1 %c, label %l, label %r\nl:\n%x = mul i32 %a, %b\nret void\nr:\n%y = mul i32 %a, %b\nret void";
    let guarded =
        "%e = icmp eq i32 %a, 7\nbr i1 %e, label %l, label %r\nl:\n%x = add i32 %a, 1\nret void\nr:\nret void";
    let put_back =
        "%x = load i32, ptr %q\n%v = load i32, ptr %p\nstore i32 %v, ptr %p\n%y = load i32, ptr %q\nret void";
    let table: [(&str, &str, &str, &[&str]); _] = [
        (straight, "%x", "%y", &STRATEGIES),
        (straight, "%x", "%z", &["dvnt", "scc", ORIGINAL, "newgvn"]),
        (straight, "%six", "6", &["dvnt", "scc", ORIGINAL, "newgvn"]),
        (siblings, "%x", "%y", &["awz", "scc", ORIGINAL, "newgvn"]),
        (TWIN_COUNTERS, "%i", "%j", &["awz", "scc", ORIGINAL, "newgvn"]),
        (TWIN_COUNTERS, "%gap", "0", &["scc", ORIGINAL, "newgvn"]),
        (straight, "%l", "%m", &[ORIGINAL, "newgvn"]),
        (DEAD_ARM, "%y", "1", &[ORIGINAL, "newgvn"]),
        // N22: what the first NewGVN left undone.
        (guarded, "%x", "8", &["newgvn"]),
        (put_back, "%x", "%y", &["newgvn"]),
        (TWIN_COUNTERS, "%k", "%twice", &[]),
    ];
    for (body, a, b, finders) in table {
        let found: Vec<_> = STRATEGIES.into_iter().filter(|strategy| classes(strategy, body).has(a, b)).collect();
        assert_eq!(found, finders, "{a} = {b} in\n{body}");
    }
}

#[test]
fn every_strategy_keeps_the_behaviour_of_the_traps() {
    for strategy in STRATEGIES {
        let report = eggvn(&["diff", "tests/ir/traps", "--left", strategy, "--right", strategy], "").ok();
        assert!(report.contains("wrong on the left: 0") && !report.contains("run: 0 "), "{strategy}: {report}");
    }
}

#[test]
fn newgvn_leaves_no_more_of_the_classic_cases_than_llvm() {
    eggvn(&["diff", "tests/ir/classic", "--left", "newgvn", "--right", "llvm:newgvn"], "").ok();
}

#[test]
fn n1_a_member_replaces_only_what_it_dominates_and_optnone_is_skipped() {
    let body = triangle("", "%x = mul i32 %a, %b\nstore i32 %x, ptr %p", "%y = mul i32 %a, %b\nstore i32 %y, ptr %p");
    newgvn_says(&body, &["%x = %y"]);
    leaves(&body, &["%x = mul", "%y = mul"]);
    let optnone = "define i32 @g() noinline optnone {\n%x = add i32 1, 2\nret i32 %x\n}";
    assert!(optimize("newgvn", optnone).contains("add i32 1, 2"));
}

#[test]
fn n2_n15_guesses_start_from_the_entry_and_stand_until_refuted() {
    newgvn_says(TWIN_COUNTERS, &["%i = %j", "%i.next = %j.next", "%i != %k", "%i != 0", "%a != %b"]);
    newgvn_says(DEAD_ARM, &["%x = 1", "%odd = false"]);
    newgvn_says(&DEAD_ARM.replace("[ 1, %entry ]", "[ 2, %entry ]"), &["%x != 2", "%odd != true"]);
}

/// Each round refutes one more of these phis.
fn delay_line(length: usize) -> String {
    let phis: String =
        (0..length).map(|i| format!("%v{i} = phi i32 [ 0, %entry ], [ %v{}, %loop ]\n", i + 1)).collect();
    format!("br label %loop\nloop:\n{phis}%v{length} = call i32 @next()\ncall void (...) @use(i32 %v0)\nbr label %loop")
}

#[test]
fn n3_n13_a_move_reaches_every_user_and_a_spent_budget_is_safe() {
    for length in [20, 300] {
        for strategy in STRATEGIES {
            classes(strategy, &delay_line(length)).assert(&["%v0 != 0", "%v0 != %v1", "%v1 != %v2"]);
        }
        assert_eq!(counters(&module(&delay_line(length)))["newgvn.budget-spent.rounds"].is_null(), length == 20);
    }
}

#[test]
fn n13_nx7_a_change_passes_through_memory() {
    let body = "store i32 0, ptr %p\nbr label %loop\nloop:\n%i = phi i32 [ 0, %entry ], [ %n, %loop ]
        %seen = load i32, ptr %p\n%n = add i32 %i, 1\nstore i32 %i, ptr %p\n%back = load i32, ptr %p\nbr label %loop";
    newgvn_says(body, &["%seen != 0", "%back != 0", "%back = %i"]);
    let dead_store = triangle("%x = load i32, ptr %p", "store i32 1, ptr %q", "%y = load i32, ptr %p");
    newgvn_says(&dead_store, &["%x != %y"]);
    newgvn_says(&dead_store.replace("br i1 %c", "br i1 false"), &["%x = %y"]);
}

#[test]
fn n4_n18_unused_values_go_unless_they_have_an_effect() {
    let body =
        "%x = add i32 %a, 1\n%y = mul i32 %x, %x\n%z = call i32 @next()\n%v = load volatile i32, ptr %p\nret void";
    leaves(body, &["-add", "-mul", "@next", "load volatile"]);
}

#[test]
fn n5_an_expression_is_opcode_type_and_operands_without_flags() {
    let twins = [
        "fadd float %f, %f",
        "fneg float %f",
        "fcmp olt float %f, 1.0",
        "zext i32 %a to i64",
        "select i1 %c, i32 %a, i32 %b",
        "extractelement <2 x i32> %v, i32 %a",
        "insertelement <2 x i32> %v, i32 %a, i32 0",
        "shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 1, i32 0>",
        "getelementptr i32, ptr %p, i32 %a",
        "extractvalue { i32, i32 } %s, 0",
        "insertvalue { i32, i32 } %s, i32 %a, 1",
    ];
    let inputs = "%f = load float, ptr %p\n%v = load <2 x i32>, ptr %p\n%s = load { i32, i32 }, ptr %p\n";
    let body = |x: &str, y: &str| format!("{inputs}%x = {x}\n%y = {y}\nret void");
    twins.iter().for_each(|twin| newgvn_says(&body(twin, twin), &["%x = %y"]));
    newgvn_says(&body("add nsw i32 %a, %b", "add i32 %a, %b"), &["%x = %y"]);
    newgvn_says(&body(twins[3], "zext i32 %a to i48"), &["%x != %y"]);
    newgvn_says(&body(twins[8], "getelementptr i64, ptr %p, i32 %a"), &["%x != %y"]);
    newgvn_says(&body(twins[9], "extractvalue { i32, i32 } %s, 1"), &["%x != %y"]);
}

#[test]
fn n6_commutative_operands_and_compares_are_sorted() {
    let body = "%x = mul i32 %a, %b\n%y = mul i32 %b, %a\n%lt = icmp slt i32 %a, %b\n%gt = icmp sgt i32 %b, %a
        %other = icmp slt i32 %b, %a\n%d = sub i32 %a, %b\n%e = sub i32 %b, %a\nret void";
    newgvn_says(body, &["%x = %y", "%lt = %gt", "%lt != %other", "%d != %e"]);
}

#[test]
fn n7_expressions_simplify_over_their_leaders() {
    let body = "%zero = sub i32 %a, %a\n%x = or i32 %b, %zero\n%wide = zext i32 %zero to i64
        %g = getelementptr i32, ptr %p, i64 %wide\n%sum = add i32 %a, %b\n%y = sub i32 %sum, %b
        %s = select i1 %c, i32 %x, i32 %b\n%trap = udiv i32 1, %zero\n%big = zext i32 %a to i128
        %all = and i128 %big, -1\n%some = and i128 %big, 255\nret void";
    newgvn_says(body, &["%x = %b", "%wide = 0", "%g = %p", "%y = %a", "%s = %b", "%trap != -1"]);
    newgvn_says(body, &["%all = %big", "%some != %big"]);
}

#[test]
fn known_bits_and_widened_conditions_decide_compares() {
    let body = "%w = zext i1 %c to i32\n%x = sext i32 %w to i64\n%t = icmp ne i64 %x, 0\n%f = icmp eq i64 %x, 0
        %top = lshr i32 %a, 24\n%byte = and i32 %top, 255\n%less = and i32 %top, 127\n%fits = icmp ult i32 %top, 256
        %slot = alloca i8\n%null = icmp eq ptr %slot, null\n%maybe = icmp eq ptr %p, null
        %up = getelementptr i32, ptr %p, i64 1\n%down = getelementptr i8, ptr %up, i64 -4
        %off = getelementptr i8, ptr %up, i64 -1\nret void";
    newgvn_says(body, &["%t = %c", "%f != %c", "%byte = %top", "%less != %top", "%fits = true"]);
    newgvn_says(body, &["%null = false", "%maybe != false", "%down = %p", "%off != %p"]);
}

const CHECKED: &str = "%x = add nsw i32 %a, %b\n%same = or i32 %a, 0
    %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %b, i32 %same)
    %y = extractvalue { i32, i1 } %pair, 0\ncall void (...) @use(i32 %x, i32 %y)\nret void";

#[test]
fn n8_nx4_a_checked_result_is_the_plain_operation_on_sorted_leaders() {
    newgvn_says(CHECKED, &["%x = %y"]);
}

#[test]
fn nx5_the_survivor_loses_flags_whatever_it_replaces() {
    leaves(CHECKED, &["%x = add i32", "-extractvalue"]);
    let geps = "%x = getelementptr inbounds i8, ptr %p, i32 %a\n%y = getelementptr i8, ptr %p, i32 %a
        call void (...) @use(ptr %x, ptr %y)\nret void";
    leaves(geps, &["-inbounds", "-%y"]);
    let leaning = "%x = add nsw i32 %a, 1\n%y = add i32 %a, 1\n%grew = icmp sgt i32 %y, %a\nret void";
    newgvn_says(leaning, &["%x = %y", "%grew != true"]);
}

#[test]
fn n9_nx1_a_phi_is_its_one_input_but_undef_takes_only_a_safe_one() {
    let phis = "%same = phi i32 [ %a, %entry ], [ %copy, %then ]
        %first = phi i32 [ 5, %entry ], [ undef, %then ]
        %last = phi i32 [ undef, %entry ], [ %sure, %then ]
        %may.poison = phi i32 [ undef, %entry ], [ %a, %then ]
        %not.here = phi i32 [ undef, %entry ], [ %late, %then ]";
    let body = triangle("", "%copy = add i32 %a, 0\n%late = call noundef i32 @next()", phis);
    newgvn_says(&body, &["%same = %a", "%first = 5", "%last = %sure", "%may.poison != %a", "%not.here != %late"]);
}

#[test]
fn nx2_phi_inputs_go_by_their_edges() {
    let phis = "%x = phi i32 [ %a, %entry ], [ %b, %then ]\n%y = phi i32 [ %a, %then ], [ %b, %entry ]
        %z = phi i32 [ %b, %then ], [ %a, %entry ]";
    STRATEGIES.iter().for_each(|strategy| classes(strategy, &triangle("", "", phis)).assert(&["%x != %y", "%x = %z"]));
}

#[test]
fn nx3_a_dead_edge_from_a_live_block_and_the_phi_itself_do_not_count() {
    let body = triangle("", "", "%x = phi i32 [ %a, %entry ], [ %b, %then ]");
    newgvn_says(&body.replace("br i1 %c", "br i1 true"), &["%x = %b"]);
    newgvn_says("br label %loop\nloop:\n%x = phi i32 [ %a, %entry ], [ %x, %loop ]\nbr label %loop", &["%x = %a"]);
}

#[test]
fn n10_a_load_is_its_type_address_and_clobber() {
    let body =
        "%slot = alloca i32\n%x = load i32, ptr %p, align 4\nstore i32 1, ptr %slot\n%y = load i32, ptr %p, align 1
        %float = load float, ptr %p\n%v = load volatile i32, ptr %p\n%w = load volatile i32, ptr %p
        %s = load atomic i32, ptr %p unordered, align 4\n%t = load atomic i32, ptr %p unordered, align 4
        store i32 2, ptr %q\n%z = load i32, ptr %p\nret void";
    newgvn_says(body, &["%x = %y", "%x != %float", "%v != %w", "%s != %t", "%x != %z"]);
}

#[test]
fn n11_nx7_a_load_takes_any_stored_value_and_the_original_keeps_every_store() {
    let body = "%v = mul i32 %a, %b\nstore i32 %v, ptr %p\n%x = load i32, ptr %p\nstore i32 %v, ptr %p
        call void (...) @use(i32 %x)\nret void";
    leaves(body, &["@use(i32 %v)", "-load"]);
    assert_eq!([ORIGINAL, "newgvn"].map(|strategy| after(strategy, body).matches("store").count()), [2, 1]);
}

#[test]
fn n12_calls_merge_as_far_as_their_memory_allows() {
    let body = "%x = call i32 @pure(i32 %a)\n%r = call i32 @peek(ptr %p)\n%s = call i32 @peek(ptr %p)
        %m = call i32 @next()\n%n = call i32 @next()\n%y = call i32 @pure(i32 %a)\n%t = call i32 @peek(ptr %p)
        %one = alloca i32\n%two = alloca i32\nret void";
    newgvn_says(body, &["%x = %y", "%r = %s", "%r != %t", "%m != %n", "%one != %two"]);
}

#[test]
fn nx6_bundles_and_convergence_keep_calls_apart() {
    let calls = |suffix: &str, bundle: &str| {
        format!("%b{suffix} = call i32 @pure(i32 %a) [ \"deopt\"(i32 {bundle}) ]\n%l{suffix} = call i32 @lane(i32 %a)")
    };
    let body = triangle(&calls("1", "1"), &calls("2", "2"), "");
    STRATEGIES.iter().for_each(|strategy| classes(strategy, &body).assert(&["%b1 != %b2", "%l1 != %l2"]));
}

#[test]
fn n14_a_known_condition_opens_one_edge() {
    let dead = |key: &str| {
        let body = format!(
            "%k = add i32 {key}, 1\nswitch i32 %k, label %other [ i32 1, label %one i32 2, label %two ]
            one:\nret void\ntwo:\nret void\nother:\nret void"
        );
        classes(ORIGINAL, &body).0["dead_blocks"].to_string()
    };
    assert_eq!(["1", "7", "%a"].map(dead), [r#"["%one","%other"]"#, r#"["%one","%two"]"#, "[]"]);
}

#[test]
fn n16_a_constant_or_an_argument_replaces_members_everywhere() {
    let body = triangle("", "%x = add i32 %a, 0\n%y = xor i32 %b, %b\ncall void (...) @use(i32 %x, i32 %y)", "");
    leaves(&body, &["@use(i32 %a, i32 0)", "-%x", "-%y"]);
}

#[test]
fn n17_n18_each_use_takes_the_outermost_member_and_a_phi_reads_on_its_edge() {
    let then = "%x = mul i32 %a, %b\n%y = mul i32 %a, %b\n%inner = sub i32 %a, %b\nstore i32 %inner, ptr %q";
    let join = "%m = phi i32 [ 0, %entry ], [ %y, %then ]\ncall void (...) @use(i32 %m, i32 %outer)";
    leaves(&triangle("%outer = sub i32 %a, %b", then, join), &["[ %x, %then ]", "-%y", "store i32 %outer", "-%inner"]);
}

#[test]
fn n19_the_survivor_keeps_only_shared_promises() {
    let body = "%x = add nuw nsw i32 %a, %b\n%y = add nuw i32 %a, %b
        %l = load i32, ptr %p, !range !0, !noundef !1\n%m = load i32, ptr %p
        %k = load i32, ptr %q, !range !0\n%n = load i32, ptr %q, !range !0
        %r = call range(i32 0, 4) i32 @pure(i32 %a)\n%s = call i32 @pure(i32 %a)
        call void (...) @use(i32 %y, i32 %m, i32 %n, i32 %s)\nret void";
    leaves(body, &["%x = add nuw i32", "%l = load i32, ptr %p\n", "%k = load i32, ptr %q, !range", "%r = call i32"]);
}

#[test]
fn n20_dead_blocks_are_emptied_but_stay() {
    let body =
        triangle("", "%x = call i32 @next()", "%m = phi i32 [ %a, %entry ], [ %x, %then ]\nstore i32 %m, ptr %p");
    leaves(&body.replace("br i1 %c", "br i1 false"), &["br i1 false, label %then", "then:", "-@next", "store i32 %a"]);
    let pad = "br i1 false, label %try, label %done\ntry:\ninvoke void (...) @use() to label %done unwind label %pad
        pad:\n%e = landingpad { ptr, i32 } cleanup\nstore i32 0, ptr %p\nresume { ptr, i32 } %e\ndone:\nret void";
    leaves(pad, &["landingpad", "resume", "-store"]);
}

#[test]
fn nx8_an_invoke_is_alone_and_a_phi_may_refute_itself() {
    let body = "%x = invoke i32 @next() to label %loop unwind label %pad
        loop:\n%m = phi i32 [ %x, %entry ], [ 3, %loop ]
        %u = phi i32 [ 0, %entry ], [ %v, %loop ]\n%v = phi i32 [ 1, %entry ], [ %u, %loop ]\nbr label %loop
        pad:\n%e = landingpad { ptr, i32 } cleanup\nret void";
    newgvn_says(body, &["%m != 3", "%m != %x", "%u != 0", "%v != 1", "%u != %v"]);
}

#[test]
fn n21_nx9_statistics_count_results_and_not_guesses() {
    let count = |body: &str| {
        let counters = counters(&module(body));
        ["instructions-deleted", "blocks-deleted", "expressions-simplified", "phis-all-same"]
            .map(|name| counters[format!("newgvn.{name}")].as_u64().unwrap_or(0))
    };
    assert_eq!(count(DEAD_ARM), [4, 1, 1, 2]);
    assert_eq!(count(&delay_line(5)), [0, 0, 0, 0]);
    assert_eq!(count("%unused = mul i32 %a, %b\n%x = add i32 %a, 0\nstore i32 %x, ptr %p\nret void"), [2, 0, 1, 0]);
}

#[test]
fn an_operation_on_phis_becomes_a_phi_if_every_edge_has_its_result() {
    let body = |then: &str, operation: &str| {
        let join = format!("%m = phi i32 [ 0, %entry ], [ %x, %then ]\n%r = {operation}\ncall void (...) @use(i1 %r)");
        triangle("%less = icmp slt i32 %a, %b", then, &join)
    };
    let becomes_phi = |strategy, then: &str, operation| after(strategy, &body(then, operation)).contains("%r = phi");
    let (widened, test) = ("%x = zext i1 %less to i32", "icmp ne i32 %m, 0");
    assert!(after("newgvn", &body(widened, test)).contains("%r = phi i1 [ false, %entry ], [ %less, %then ]"));
    assert!(!becomes_phi(ORIGINAL, widened, test));
    assert!(!becomes_phi("newgvn", "%x = call i32 @next()", test));
    // A twin on the edge serves, unless it promises more.
    let twin = "%x = call i32 @next()\n%t = icmp ult i32 %x, 9\nstore i1 %t, ptr %p";
    assert!(becomes_phi("newgvn", twin, "icmp ult i32 %m, 9"));
    assert!(!becomes_phi("newgvn", &twin.replace("icmp", "icmp samesign"), "icmp ult i32 %m, 9"));
}

#[test]
fn a_pointer_is_not_null_after_an_access_or_an_inbounds_step() {
    let before = "%early = icmp eq ptr %p, null\n%x = load i8, ptr %p\n%late = icmp eq ptr %p, null
        %in = getelementptr inbounds i8, ptr %q, i64 1\n%stepped = icmp eq ptr %in, null
        %out = getelementptr i8, ptr %q, i64 2\n%wrapped = icmp eq ptr %out, null";
    let body = triangle(before, "store i8 0, ptr %q", "%maybe = icmp eq ptr %q, null");
    let claims = ["%late = false", "%stepped = false", "%early != false", "%wrapped != false", "%maybe != false"];
    classes("newgvn", &body).assert(&claims);
}

#[test]
fn a_deep_nest_gives_up_its_guesses_in_one_sweep() {
    let depth = 600;
    let level = |d: usize| {
        let (up, inner) = (d - 1, if d < depth { format!("h{}", d + 1) } else { format!("x{d}") });
        format!(
            "h{d}:\n%i{d} = phi i32 [ %i{up}, %h{up} ], [ %n{d}, %x{d} ]\nbr label %{inner}
            x{d}:\n%n{d} = add i32 %i{d}, 1\nstore i32 %n{d}, ptr %p\n%c{d} = icmp ult i32 %n{d}, %b
            br i1 %c{d}, label %h{d}, label %x{up}\n"
        )
    };
    let nest: String = (1..=depth).map(level).collect();
    let body = format!("br label %h0\nh0:\n%i0 = call i32 @next()\nbr label %h1\n{nest}x0:\nret void");
    assert!(counters(&module(&body))["newgvn.rounds"].as_u64().unwrap() < 100 * depth as u64);
    newgvn_says(&body, &["%i1 != %i0", "%i300 != %i299", "%i600 != %i599"]);
}
