//! `eggvn fuzz` and `eggvn reduce`, and the properties of passes that the fuzzer checks.

use rayon::prelude::*;

use crate::support::*;

fn fuzz(scratch: &Scratch, args: &[&str]) -> Outcome {
    eggvn(&[&["fuzz", "--save", &scratch.path("")], args].concat(), "")
}

/// The numbers in the summary: programs, failures, defined runs, runs, and operations before and after.
#[track_caller]
fn passes_clean(passes: &str, count: usize) -> Vec<usize> {
    let summary = fuzz(&Scratch::new(), &["--passes", passes, "--count", &count.to_string()]).ok();
    summary.split_whitespace().filter_map(|word| word.parse().ok()).collect()
}

#[test]
fn the_default_pipeline_refines_its_input() {
    let [_, _, defined, runs, before, after] = passes_clean("default", 400)[..] else { panic!() };
    assert!(defined > runs * 3 / 4, "only {defined} of {runs} runs are defined");
    assert!(before > 400 * 50 && after > 0);
}

#[test]
fn passes_in_any_order_refine_their_input() {
    passes_clean("random", 1000);
}

#[test]
fn the_output_keeps_its_promises_to_llvm() {
    let [_, _, defined, runs, ..] = passes_clean("default,llvm<default<O2>>", 50)[..] else { panic!() };
    assert!(defined > runs * 3 / 4, "only {defined} of {runs} runs are defined");
}

#[test]
fn pre_never_lengthens_a_path() {
    passes_clean("pre", 400);
}

#[test]
fn control_flow_passes_keep_hooks_in_order_and_ignore_debug_records() {
    passes_clean("shrink,unroll,taildup,shrink", 400);
}

#[test]
fn llvm_accepts_the_programs_and_they_have_what_passes_look_for() {
    let program = |seed: u32| eggvn(&["fuzz", "--print", "--seed", &seed.to_string()], "").ok();
    let programs: Vec<String> = (0..80).into_par_iter().map(program).collect();
    assert_eq!(programs[7], program(7));
    programs.par_iter().for_each(|program| assert_eq!(reprint(program).stderr, "", "{program}"));
    let all = programs.concat();
    let parts = "phi switch freeze undef nsw !tbaa !range memset assume #dbg_ cyg_ i128 !llvm.loop sanitize_ \
        shufflevector vector.reduce nsz fcmp with.overflow";
    for part in parts.split_whitespace() {
        assert!(all.contains(part), "no program has `{part}`");
    }
}

#[test]
fn threads_do_not_change_the_report() {
    let report = |threads| fuzz(&Scratch::new(), &["--passes", "dce", "--count", "50", "--threads", threads]).ok();
    assert_eq!(report("1"), report("3"));
}

#[test]
fn a_missed_equality_is_found_reduced_and_saved() {
    let scratch = Scratch::new();
    let flags = ["--passes", "dvnt", "--covers", "scc"];
    let found = fuzz(&scratch, &flags);
    assert_eq!(found.status, Some(1), "{}", found.stderr);
    assert!(found.stdout.contains("an equality is missed"), "{}", found.stdout);
    let seed = found.stdout.split([' ', ',']).nth(1).unwrap();
    let name = format!("seed-{seed}.ll");
    let saved = scratch.read(&name);
    assert!(
        saved.contains(&format!("; passes: dvnt\n; against: scc\n; seed: {seed}\n")) && saved.lines().count() < 30,
        "{saved}"
    );
    let again = |more: &[&str]| fuzz(&Scratch::new(), &[&["--seed", seed, "--count", "1"], more].concat()).status;
    assert_eq!(again(&flags), Some(1));
    assert_eq!(again(&[&flags[..], &["--input", &scratch.path(&name)]].concat()), Some(1));
    assert_eq!(again(&["--passes", "scc", "--covers", "scc"]), Some(0));
}

#[test]
fn the_egraph_proves_what_the_baselines_do() {
    for baseline in ["dvnt", "awz", "scc", "newgvn"] {
        fuzz(&Scratch::new(), &["--passes", "egraph", "--covers", baseline, "--count", "60"]).ok();
    }
}

#[test]
fn diff_and_covers_agree_on_what_a_miss_is() {
    let scratch = Scratch::new();
    // The second sum is `%a` to one strategy, and `%n` to another. Neither leaves it in place.
    let either =
        "define i8 @f(i8 %x, i8 %n) {\n%a = add i8 %x, 1\n%c = icmp eq i8 %n, %a\nbr i1 %c, label %yes, label %no
        yes:\n%b = add i8 %x, 1\nret i8 %b\nno:\nret i8 0\n}";
    let apart = "define i8 @f(i8 %x, i1 %c) {\nbr i1 %c, label %yes, label %no
        yes:\n%a = add i8 %x, %x\nret i8 %a\nno:\n%b = shl i8 %x, 1\nret i8 %b\n}";
    for (module, left, right, status) in [(either, "egraph", "newgvn", 0), (apart, "newgvn", "egraph", 1)] {
        let path = scratch.write("module.ll", module);
        assert_eq!(eggvn(&["diff", &path, "--left", left, "--right", right], "").status, Some(status));
        let covers = fuzz(&scratch, &["--input", &path, "--count", "1", "--passes", left, "--covers", right]);
        assert_eq!(covers.status, Some(status), "{}", covers.stdout);
    }
}

#[test]
fn bad_usage_is_refused() {
    let scratch = Scratch::new();
    assert!(fuzz(&scratch, &["--passes", "nonsense"]).refused().contains("unknown pass"));
    assert!(fuzz(&scratch, &["--passes", "dce", "--covers", "scc"]).refused().contains("strategy"));
}

#[test]
fn reduce_keeps_only_what_the_test_needs() {
    let program = "int table[8]; struct pair { int a, b; };
        static int helper(struct pair *p, int n) { int s = 0; for (int i = 0; i < n; i++) s += p[i].a % table[i]; return s; }
        int other(int x) { switch (x) { case 1: return 4; case 2: return table[x]; } return x * x; }
        int entry(struct pair *p, int n) { return n > 3 ? helper(p, n) : other(n); }";
    let module = tool("clang-22", &["-xc", "-g", "-S", "-emit-llvm", "-o-", "-"], program).ok();
    let scratch = Scratch::new();
    let output = scratch.path("a small one.ll");
    eggvn(&["reduce", "-", "--test", "grep -q srem", "-o", &output], &module).ok();
    let reduced = scratch.read("a small one.ll");
    assert!(reduced.contains("srem") && !reduced.contains("@other") && !reduced.contains("load"), "{reduced}");
    assert!(reduced.lines().filter(|line| line.starts_with("  ")).count() <= 2, "{reduced}");
    reprint(reduced).ok();
}

#[test]
fn reduce_hands_the_module_over_in_three_ways() {
    let module = "@unused = global i8 0\ndefine i8 @f(i8 %x) {\n%y = add i8 %x, 1\n%z = mul i8 %y, %y\nret i8 %z\n}";
    for test in ["grep -q mul", "grep -q mul \"$1\" && true", "grep -q mul - && true"] {
        let reduced = eggvn(&["reduce", "-", "--test", test], module).ok();
        assert_eq!(reduced, "define i8 @f() {\n  %z = mul i8 0, 0\n  ret i8 %z\n}\n", "{test}");
    }
}

#[test]
fn reduce_refuses_an_input_that_is_not_interesting() {
    let scratch = Scratch::new();
    let output = scratch.write("out.ll", "before");
    let complaint = eggvn(&["reduce", "-", "--test", "grep -q mul", "-o", &output], "@g = global i8 0").refused();
    assert!(complaint.contains("not interesting"), "{complaint}");
    assert_eq!(scratch.read("out.ll"), "before");
}
