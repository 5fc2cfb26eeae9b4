//! The control-flow passes, on families of inputs. Single cases are files under `tests/ir`.

use crate::support::*;

const PRINTF: &str = "@format = constant [4 x i8] c\"%d \\00\"\ndeclare i32 @printf(ptr, ...)\n";

struct Optimized {
    module: String,
    stats: serde_json::Value,
}

impl Optimized {
    #[track_caller]
    fn new(passes: &str, module: &str) -> Optimized {
        let scratch = Scratch::new();
        let args = ["opt", "-", "--verify-each", "--passes", passes, "--stats-json", &scratch.path("stats")];
        let module = eggvn(&args, module).ok();
        Optimized { module, stats: serde_json::from_str(&scratch.read("stats")).unwrap() }
    }

    /// As [`Self::new`], for a program that has to print the same afterwards.
    #[track_caller]
    fn running(passes: &str, module: &str) -> Optimized {
        let optimized = Optimized::new(passes, module);
        assert_eq!(lli(&optimized.module).ok(), lli(module).ok(), "after {passes}");
        optimized
    }

    fn count(&self, counter: &str) -> u64 {
        self.stats["counters"][counter].as_u64().unwrap_or(0)
    }
}

/// `@name(i8 %start, i8 %bound)` hashes the values of a counter. `test` compares `%i` or `%next`.
fn counted_loop(name: &str, start: &str, step: i32, test: &str, stays_if: bool) -> String {
    let targets = if stays_if { "label %loop, label %exit" } else { "label %exit, label %loop" };
    format!(
        "define i32 @{name}(i8 %start, i8 %bound) {{
        entry:
          br label %loop
        loop:
          %i = phi i8 [ {start}, %entry ], [ %next, %loop ]
          %hash = phi i32 [ 1, %entry ], [ %mixed, %loop ]
          %wide = zext i8 %i to i32
          %scaled = mul i32 %hash, 31
          %mixed = add i32 %scaled, %wide
          %next = add i8 %i, {step}
          %test = icmp {test}
          br i1 %test, {targets}
        exit:
          ret i32 %mixed
        }}\n"
    )
}

/// A program that prints the result of each call.
fn program(functions: &str, calls: impl IntoIterator<Item = String>) -> String {
    let print = |(n, call)| format!("%r{n} = call i32 {call}\ncall i32 (ptr, ...) @printf(ptr @format, i32 %r{n})\n");
    let body: String = calls.into_iter().enumerate().map(print).collect();
    format!("{PRINTF}{functions}define i32 @main() {{\n{body}ret i32 0\n}}\n")
}

/// Each predicate, with a start, step and bound for which it holds at first and fails later.
const COUNTERS: [(&str, &str, i32, i32, i32); 10] = [
    ("eq", "ne", 3, 1, 3),
    ("ne", "eq", 100, -4, 0),
    ("ult", "uge", 0, 7, 200),
    ("ule", "ugt", 0, 10, 200),
    ("ugt", "ule", 250, -3, 20),
    ("uge", "ult", 250, -5, 20),
    ("slt", "sge", -100, 3, 100),
    ("sle", "sgt", -100, 1, 99),
    ("sgt", "sle", 100, -1, -99),
    ("sge", "slt", 90, -9, -90),
];

/// U7, U8, U11, U13, U14, U16, UX1, UX3, UX4, UX5: at the least limit, an `i8` runs 199 rounds.
#[test]
fn every_predicate_and_plan_keeps_the_trips() {
    let mut functions = Vec::new();
    for (pred, negated, start, step, bound) in COUNTERS {
        for (tested, pred, stays_if) in [("%i", pred, true), ("%i", negated, false), ("%next", pred, true)] {
            let (name, test) = (format!("f{}", functions.len()), format!("{pred} i8 {tested}, {bound}"));
            functions.push(counted_loop(&name, &start.to_string(), step, &test, stays_if));
        }
    }
    let module = program(&functions.concat(), (0..functions.len()).map(|n| format!("@f{n}(i8 0, i8 0)")));
    for (limit, full) in [(1, 3), (150, 12), (5000, 30)] {
        let unrolled = Optimized::running(&format!("unroll<limit={limit}>"), &module);
        assert_eq!((unrolled.count("unroll.full"), unrolled.count("unroll.partial")), (full, 30 - full));
    }
}

/// UX2
#[test]
fn a_counter_that_wraps_is_refused() {
    let unrolled = Optimized::new("unroll", &counted_loop("f", "0", 10, "ult i8 %i, 255", true));
    assert_eq!((unrolled.count("unroll.may-wrap"), unrolled.count("unroll.optimized")), (1, 0));
}

/// U17, UX6, UX7
#[test]
fn the_histogram_is_in_order_and_growth_is_reported() {
    let counts = |trips| counted_loop(&format!("f{trips}"), "0", 1, &format!("ult i8 %i, {trips}"), true);
    let stats = eggvn(&["opt", "-", "--passes", "unroll", "--stats"], [10, 2, 7].map(counts).concat()).stderr;
    let buckets: Vec<&str> = stats.lines().filter_map(|line| Some(line.split_once("unroll.trips.")?.1)).collect();
    assert_eq!(buckets, ["2", "7", "10"]);
    assert!(stats.contains(&format!("{}  unroll.copied-operations", 19 * 5)), "{stats}");
}

/// The bounds lie at both ends of the type, where moving them back would wrap.
#[test]
fn unrolling_at_run_time_keeps_the_trips() {
    let (mut functions, mut calls) = (String::new(), Vec::new());
    let up = [("ne", 1, [0, 1, 2, 9, 255]), ("ult", 1, [0, 1, 3, 9, 255]), ("slt", 1, [128, 129, 131, 9, 127])];
    let down =
        [("ne", -1, [0, 255, 254, 9, 1]), ("ugt", -1, [0, 255, 253, 9, 1]), ("sge", -2, [127, 126, 9, 200, 132])];
    for (n, (pred, step, values)) in up.into_iter().chain(down).enumerate() {
        for tested in ["i", "next"] {
            let (name, test) = (format!("{tested}{n}"), format!("{pred} i8 %{tested}, %bound"));
            functions += &counted_loop(&name, "%start", step, &test, true);
            calls.extend(values.iter().flat_map(|a| values.map(|b| format!("@{name}(i8 {a}, i8 {b})"))));
        }
    }
    let once = Optimized::running("unroll<runtime>", &program(&functions, calls));
    assert_eq!(once.count("unroll.runtime"), 12);
    assert_eq!(Optimized::new("unroll<runtime>", &once.module).count("unroll.runtime"), 0);
}

/// Two loops, the inner of which clears `%p[%from..%to]`. `edits` are replacements in its text.
fn nest(edits: &[(&str, &str)]) -> String {
    let module = "declare void @fail() noreturn
        define void @f(ptr %p, i64 %n, i1 %c) {
        entry:
          br label %outer
        outer:
          %i = phi i64 [ 0, %entry ], [ %i.next, %after ]
          %to = add i64 %n, %i
          br label %inner
        inner:
          %j = phi i64 [ 0, %outer ], [ %j.next, %latch ]
          %cell = getelementptr i64, ptr %p, i64 %j
          store i64 0, ptr %cell
          br label %latch
        latch:
          %j.next = add i64 %j, 1
          %more = icmp ne i64 %j.next, %to
          br i1 %more, label %inner, label %after
        after:
          %i.next = add i64 %i, 1
          br i1 %c, label %outer, label %done
        failure:
          call void @fail()
          unreachable
        done:
          ret void
        }
        !0 = distinct !{!0, !1}
        !1 = !{!\"llvm.loop.isvectorized\", i32 1}
        !2 = !{!\"branch_weights\", i32 1, i32 100000}";
    edits.iter().fold(module.into(), |module: String, (old, new)| {
        assert!(module.contains(old), "{old}");
        module.replace(old, new)
    })
}

#[test]
fn only_the_loops_that_gain_are_unrolled_at_run_time() {
    let check = "%bad = icmp eq i64 %j, %n\nbr i1 %bad, label %failure, label %latch";
    for (edit, counter) in [
        (("%n, %i", "%n, %i"), "runtime"),
        (("br label %latch", check), "runtime"),
        (("br label %latch", "br i1 %c, label %done, label %latch"), "runtime-other-exits"),
        (("add i64 %n, %i", "load i64, ptr %p"), "runtime-short"),
        (("%j, 1", "%j, 4"), "runtime-already-unrolled"),
        (("label %after", "label %after, !llvm.loop !0"), "runtime-vectorized"),
        (("i1 %c) {", "i1 %c) optsize {"), "runtime-optsize"),
        (("i1 %c) {", "i1 %c) minsize {"), "runtime-optsize"),
        (("br label %outer", "br i1 %c, label %outer, label %done, !prof !2"), "runtime-cold"),
    ] {
        let once = Optimized::new("unroll<runtime>", &nest(&[edit]));
        assert_eq!(once.count(&format!("unroll.{counter}")), 1, "{edit:?}");
        assert_eq!(once.count("unroll.runtime"), u64::from(counter == "runtime"), "{edit:?}");
        // The guard reads the exit's bound and the constant start, and only the bound needs freezing.
        assert_eq!(once.module.matches("freeze").count(), usize::from(counter == "runtime"), "{edit:?}");
        assert_eq!(once.module.contains("freeze i64 %to"), counter == "runtime", "{edit:?}");
    }
}

#[test]
fn a_counted_loop_is_not_unrolled_where_code_has_to_stay_small() {
    for passes in ["unroll", "unroll<priced>"] {
        let unrolled =
            |edit| Optimized::new(passes, &nest(&[("%j.next, %to", "%j.next, 4"), edit])).count("unroll.full");
        assert_eq!(unrolled(("%n, %i", "%n, %i")), 1);
        assert_eq!(unrolled(("i1 %c) {", "i1 %c) optsize {")), 0);
        assert_eq!(unrolled(("label %after", "label %after, !llvm.loop !0")), 0);
        assert_eq!(unrolled(("br label %outer", "br i1 %c, label %outer, label %done, !prof !2")), 0);
    }
}

/// A `switch` leads to `sources` blocks, which jump to `tail`.
fn sources_and_tail(sources: usize, tail: &str) -> String {
    let cases: String = (1..sources).map(|n| format!("i32 {n}, label %s{n} ")).collect();
    let jumps: String = (0..sources).map(|n| format!("s{n}:\nbr label %tail\n")).collect();
    format!(
        "declare void @a()\ndeclare void @__cyg_profile_func_exit(ptr, ptr)
        define void @f(i32 %k) {{\nswitch i32 %k, label %s0 [{cases}]\n{jumps}exit:\nret void\ntail:\n{tail}\n}}"
    )
}

/// T5
#[test]
fn the_threshold_counts_the_terminator_but_no_phi_or_hook() {
    let module = |calls| {
        let free = "%p = phi i32 [ 0, %s0 ], [ 1, %s1 ]\ncall void @__cyg_profile_func_exit(ptr null, ptr null)";
        sources_and_tail(2, &format!("{free}\n{}ret void", "call void @a()\n".repeat(calls)))
    };
    assert_eq!(Optimized::new("taildup", &module(5)).count("taildup.branches"), 1);
    assert_eq!(Optimized::new("taildup", &module(6)).count("taildup.too-large"), 2);
    assert_eq!(Optimized::new("taildup<threshold=7>", &module(6)).count("taildup.branches"), 1);
}

/// T6
#[test]
fn fan_out_limits_the_predecessors() {
    for (edges, sources, refused) in [(16, 9, 0), (16, 10, 10), (8, 40, 0), (127, 2, 0), (128, 2, 2)] {
        let cases: String = (1..edges).map(|n| format!("i32 {n}, label %exit ")).collect();
        let module = sources_and_tail(sources, &format!("switch i32 %k, label %exit [{cases}]"));
        assert_eq!(Optimized::new("taildup", &module).count("taildup.fan-out"), refused, "{edges} by {sources}");
    }
}

/// `@name(i32 %start, i32 %k)` hashes addresses whose index `steps` compute from the counter.
fn indexing_loop(name: &str, steps: &[&str], extension: &str) -> String {
    let chain =
        steps.iter().enumerate().map(|(n, step)| format!("%v{} = {}\n", n + 1, step.replace('#', &format!("%v{n}"))));
    let (chain, last) = (chain.collect::<String>(), steps.len());
    format!(
        "define i32 @{name}(i32 %start, i32 %k) {{
        entry:
          br label %loop
        loop:
          %v0 = phi i32 [ %start, %entry ], [ %next, %loop ]
          %hash = phi i32 [ 1, %entry ], [ %mixed, %loop ]
          {chain}
          %index = {extension} i32 %v{last} to i64
          %element = getelementptr [3 x i16], ptr null, i64 %index, i64 1
          %address = ptrtoint ptr %element to i64
          %high = lshr i64 %address, 29
          %folded = xor i64 %high, %address
          %bits = trunc i64 %folded to i32
          %scaled = mul i32 %hash, 31
          %mixed = add i32 %scaled, %bits
          %next = add nsw i32 %v0, 2
          %more = icmp slt i32 %next, 12
          br i1 %more, label %loop, label %exit
        exit:
          %result = add i32 %mixed, %v{last}
          ret i32 %result
        }}\n"
    )
}

/// Some of the steps wrap, and the counter crosses zero.
#[test]
fn induction_variables_keep_their_values() {
    let steps = [
        "add nsw i32 #, %k",
        "sub nsw i32 %k, #",
        "sub nsw i32 #, %v0",
        "mul nsw i32 %k, #",
        "mul nsw i32 #, %v0",
        "shl nsw i32 #, 3",
        "mul i32 #, 1000000007",
        "add i32 #, 2147483647",
    ];
    let (mut functions, mut calls) = (String::new(), Vec::new());
    for (n, pair) in steps.iter().flat_map(|&a| steps.map(|b| [a, b])).enumerate() {
        for extension in ["sext", "zext"] {
            functions += &indexing_loop(&format!("{extension}{n}"), &pair, extension);
            calls.extend([(-7, 5), (0, -3)].map(|(start, k)| format!("@{extension}{n}(i32 {start}, i32 {k})")));
        }
    }
    let rewritten = Optimized::running("indvars", &program(&functions, calls));
    assert!(rewritten.count("indvars.widened") >= 36 && rewritten.count("indvars.reduced") >= 36);
}

/// `@name(i32 %inputs)` runs a counter of three bits while it is `first` to one bound and `second` to
/// another, for eight trips at most. The bits of `%inputs` give the start, the step and the bounds.
fn twice_bounded_loop(name: &str, first: &str, second: &str) -> String {
    let field = |(at, name)| {
        format!(
            "%{name}.bits = lshr i32 %inputs, {}\n%{name}.raw = trunc i32 %{name}.bits to i3\n%{name} = freeze i3 %{name}.raw\n",
            3 * at
        )
    };
    let fields: String = ["start", "step", "a", "b"].into_iter().enumerate().map(field).collect();
    format!(
        "define i32 @{name}(i32 %inputs) {{
        entry:
          {fields}
          br label %loop
        loop:
          %i = phi i3 [ %start, %entry ], [ %next, %body ]
          %trips = phi i32 [ 0, %entry ], [ %more, %body ]
          {first}
        again:
          {second}
        body:
          %next = add i3 %i, %step
          %more = add i32 %trips, 1
          %ends = icmp eq i32 %more, 8
          br i1 %ends, label %exit, label %loop
        exit:
          %result = phi i32 [ %trips, %loop ], [ %trips, %again ], [ 8, %body ]
          ret i32 %result
        }}
        define i32 @{name}.all() {{
        entry:
          br label %loop
        loop:
          %inputs = phi i32 [ 0, %entry ], [ %next, %loop ]
          %hash = phi i32 [ 0, %entry ], [ %mixed, %loop ]
          %result = call i32 @{name}(i32 %inputs)
          %scaled = mul i32 %hash, 31
          %mixed = add i32 %scaled, %result
          %next = add i32 %inputs, 1
          %ends = icmp eq i32 %next, 4096
          br i1 %ends, label %exit, label %loop
        exit:
          ret i32 %mixed
        }}\n"
    )
}

/// Each way to write a test meets each other way, on every input.
#[test]
fn two_bounds_merge_only_if_they_bound_alike() {
    let preds = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
    let tests = |bound: &str, stay: &str| {
        let plain =
            preds.map(|pred| format!("icmp {pred} i3 %i, {bound}\nbr i1 {bound}.test, label {stay}, label %exit"));
        let turned =
            preds.map(|pred| format!("icmp {pred} i3 {bound}, %i\nbr i1 {bound}.test, label %exit, label {stay}"));
        plain.into_iter().chain(turned).map(|test| format!("{bound}.test = {test}")).collect::<Vec<_>>()
    };
    let (mut functions, mut calls) = (String::new(), Vec::new());
    for first in tests("%a", "%again") {
        for second in tests("%b", "%body") {
            let name = format!("f{}", calls.len());
            functions += &twice_bounded_loop(&name, &first, &second);
            calls.push(format!("@{name}.all()"));
        }
    }
    // Each of the eight orders is written in two ways in each test.
    assert_eq!(Optimized::running("exits", &program(&functions, calls)).count("exits.bounds-merged"), 8 * 2 * 2);
}

const PASSES: [&str; 11] = [
    "mem2reg",
    "dce",
    "shrink",
    "unroll",
    "unroll<priced>",
    "unroll<runtime>",
    "taildup",
    "taildup<priced>",
    "rotate",
    "indvars",
    "sink",
];

/// S9: the fuzzer also holds the hooks of each run to their order, and the code to what it is
/// without debug records.
#[test]
fn random_programs_are_refined() {
    let backwards: Vec<&str> = PASSES.into_iter().rev().collect();
    for passes in PASSES.map(String::from).into_iter().chain([PASSES.join(","), backwards.join(",")]) {
        let scratch = Scratch::new();
        let mut fuzz = command(env!("CARGO_BIN_EXE_eggvn"));
        run(fuzz.current_dir(scratch.path("")).args(["fuzz", "--seed", "1", "--count", "40", "--passes", &passes]), "")
            .ok();
    }
}

#[test]
fn each_pass_avoids_the_traps() {
    for path in ir_files("tests/ir/traps") {
        let module = std::fs::read_to_string(&path).unwrap();
        let expected = module.lines().find_map(|line| line.strip_prefix("; prints:"));
        let mut outputs = PASSES.map(|passes| optimize(passes, &module)).to_vec();
        outputs.sort();
        outputs.dedup();
        for (output, expected) in outputs.iter().zip(expected.into_iter().cycle()) {
            assert_eq!(lli(output).ok().trim(), expected.trim(), "{}", path.display());
        }
    }
}

/// S14, S15: hooks leave the same operations as no hooks, where jumps are threaded through them.
#[test]
fn hooks_cost_no_operation() {
    for path in ["tests/ir/shrink/filter-and-fold.ll", "tests/ir/shrink/cases.ll", "tests/ir/shrink/exits.ll"] {
        let hooked = std::fs::read_to_string(repo(path)).unwrap();
        let bare: Vec<&str> = hooked.lines().filter(|line| !line.contains("call void @__cyg")).collect();
        let hooked = hooked.replace("(ptr, ptr)", "(ptr, ptr) nounwind willreturn memory(inaccessiblemem: readwrite)");
        let size = |module: &str| Optimized::new("shrink", module).stats["operations"]["after"].as_u64().unwrap();
        assert_eq!(size(&hooked), size(&bare.join("\n")), "{path}");
    }
}

/// A loop of four trips, followed by `padding` blocks that do not change.
fn loop_in_function(padding: usize) -> String {
    let rest = (0..padding)
        .map(|n| format!("p{n}:\n%c{n} = call i1 @test(i32 %mixed)\nbr i1 %c{n}, label %p{}, label %done\n", n + 1));
    let rest =
        format!("br i1 %flag, label %p0, label %done\n{}p{padding}:\nret i32 0\ndone:\nret", rest.collect::<String>());
    let function = counted_loop("f", "0", 1, "ult i8 %i, 3", true).replace("ret", &rest);
    let function = function.replace("i8 %start, i8 %bound", "i32 %seed, i1 %flag").replace("[ 1,", "[ %seed,");
    format!("declare i1 @test(i32)\n{function}")
}

#[test]
fn a_region_costs_the_same_in_a_larger_function() {
    let nodes = |padding| Optimized::new("unroll,egraph", &loop_in_function(padding)).count("unroll.region-nodes");
    assert!(nodes(4) > 0);
    assert_eq!(nodes(4), nodes(1000));
}

#[test]
fn classic_pipelines_never_call_on_the_egraph() {
    let regions = |passes| Optimized::new(passes, &loop_in_function(1)).count("unroll.regions");
    assert_eq!(["unroll,newgvn", "unroll<no-regions>,egraph", "unroll,egraph"].map(regions), [0, 0, 1]);
}

/// Which of the classic and the priced form of `pass` add to `counter`.
fn decisions(pass: &str, counter: &str, module: &str) -> [bool; 2] {
    ["", "<priced>"].map(|form| Optimized::new(&format!("{pass}{form}"), module).count(counter) > 0)
}

/// A loop of `trips` trips that runs `step` on `%x` a number of times.
fn repeating(trips: u32, steps: usize, step: &str) -> String {
    let chain: String =
        (0..steps).map(|n| format!("%x{} = {}\n", n + 1, step.replace('#', &format!("%x{n}")))).collect();
    format!(
        "declare i32 @work(i32)
        define i32 @f(i32 %start) {{\nentry:\nbr label %loop\nloop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %x0 = phi i32 [ %start, %entry ], [ %x{steps}, %loop ]
          {chain}
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, {trips}
          br i1 %more, label %loop, label %exit\nexit:\nret i32 %x{steps}\n}}"
    )
}

#[test]
fn priced_unrolling_decides_better_both_ways() {
    // Too long to unroll by size, but the copies add up to one addition.
    assert_eq!(decisions("unroll", "unroll.full", &repeating(60, 2, "add i32 #, %i")), [false, true]);
    // Short enough by size, but nothing folds.
    assert_eq!(decisions("unroll", "unroll.optimized", &repeating(2, 20, "call i32 @work(i32 #)")), [true, false]);
}

/// Two arms give `%x0` a value, on which the tail runs `step` a number of times.
fn joining(input: &str, steps: usize, step: &str) -> String {
    let chain: String =
        (0..steps).map(|n| format!("%x{} = {}\n", n + 1, step.replace('#', &format!("%x{n}")))).collect();
    format!(
        "declare void @a()
        define i32 @f(i1 %c, i32 %y, i32 %z) {{\nentry:\nbr i1 %c, label %arm, label %tail
        arm:\ncall void @a()\nbr label %tail
        tail:\n%x0 = phi i32 [ {input}, %arm ], [ %z, %entry ]\n{chain}ret i32 %x{steps}\n}}"
    )
}

#[test]
fn priced_tail_duplication_decides_better_both_ways() {
    // Above the threshold, but all of it is zero in the copy.
    assert_eq!(decisions("taildup", "taildup.branches", &joining("0", 10, "mul i32 #, %y")), [false, true]);
    // Below it, but the copy is no cheaper.
    assert_eq!(decisions("taildup", "taildup.branches", &joining("%y", 2, "mul i32 #, %y")), [true, false]);
}
