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
    assert!(stats.contains(&format!("{}  unroll.copied-operations", 19 * 6)), "{stats}");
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
