//! The e-graph's switches, budgets, costs and counters. What it finds is tested under `tests/ir`.

use std::fs;

use crate::support::*;

fn case(name: &str) -> String {
    fs::read_to_string(repo(&format!("tests/ir/{name}.ll"))).unwrap()
}

/// The text of `@f`.
fn body(module: &str) -> &str {
    let start = module.find(" @f(").unwrap();
    &module[start..start + module[start..].find("\n}").unwrap()]
}

fn counters(args: &[&str], module: &str) -> serde_json::Value {
    let scratch = Scratch::new();
    eggvn(&[&["opt", "-", "--verify-each", "--stats-json", &scratch.path("stats")], args].concat(), module).ok();
    serde_json::from_str::<serde_json::Value>(&scratch.read("stats")).unwrap()["counters"].take()
}

#[test]
fn each_switch_takes_away_its_own_ingredient_and_no_other() {
    let needs = [
        ("optimism", "beyond/multiply-versus-shift-hash", "sub i32"),
        ("rules", "beyond/rotate-spelled-two-ways", "sub i32"),
        ("memory", "classic/memory-unchanged-around-loop", "= load"),
        ("branch-facts", "classic/branch-implies-equality", "@note("),
    ];
    for (ingredient, name, remains) in needs {
        let left = |passes: &str| body(&optimize(passes, case(name))).contains(remains);
        assert!(left(&format!("egraph<no-{ingredient}>")), "{name} without {ingredient}");
        let other = if ingredient == "memory" { "branch-facts" } else { "memory" };
        assert!(!left(&format!("egraph<no-{other}>")), "{name} without {other}");
    }
}

const RECURRENCES: &str = "
declare i1 @more()
define i1 @f(i32 %seed, i32 %k) {
entry:
  br label %loop
loop:
  %x = phi i32 [ %seed, %entry ], [ %x.next, %loop ]
  %y = phi i32 [ %seed, %entry ], [ %y.next, %loop ]
  %x.next = add i32 %x, %k
  %either = or i32 %y, %k
  %both = and i32 %k, %y
  %y.next = add i32 %both, %either
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  %same = icmp eq i32 %x, %y
  ret i1 %same
}";

const SUM_BY_BITS: &str = "(equal sum-by-bits (add (or ?a ?b) (and ?a ?b)) (add ?a ?b))";

#[test]
fn a_users_rule_fires_under_a_guess() {
    let scratch = Scratch::new();
    let rules = scratch.write("mine.rules", SUM_BY_BITS);
    let phis = |args: &[&str]| {
        eggvn(&[&["opt", "-", "--no-builtin-rules"], args].concat(), RECURRENCES).ok().matches("= phi").count()
    };
    assert!(phis(&["--passes", "egraph", "--rules", &rules]) < 2);
    assert!(phis(&["--passes", "egraph<exhaustive>", "--rules", &rules]) < 2);
    assert_eq!(phis(&["--passes", "egraph<no-optimism>", "--rules", &rules]), 2);
    assert_eq!(phis(&["--passes", "egraph"]), 2);
}

#[test]
fn rules_are_counted_one_by_one() {
    let scratch = Scratch::new();
    let rules = scratch.write("mine.rules", format!("{SUM_BY_BITS} (equal idle (udiv ?x 1) ?x)"));
    let counters = counters(&["--passes", "egraph", "--no-builtin-rules", "--rules", &rules], RECURRENCES);
    for counter in ["matches", "merges", "uses"] {
        assert!(counters[format!("egraph.rule.sum-by-bits.{counter}")].as_u64() >= Some(1), "{counters}");
    }
    assert!(!counters.to_string().contains("idle"), "{counters}");
}

#[test]
fn a_late_merge_lets_rules_fire_again_in_any_order() {
    // Only `%late`, which comes last, shows that `%xor` is a difference.
    let module = "define i32 @f(i32 %a, i32 %b, ptr %p) {
      %xor = xor i32 %a, %b
      %both = and i32 %a, %b
      %sum = add i32 %xor, %both
      %either = or i32 %a, %b
      %late = sub i32 %either, %both
      store i32 %late, ptr %p
      store i32 %either, ptr %p
      ret i32 %sum
    }";
    let rules = ["(equal spell-xor (sub (or ?a ?b) (and ?a ?b)) (xor ?a ?b))", "(equal undo (add (sub ?x ?y) ?y) ?x)"];
    for text in [rules.join("\n"), [rules[1], rules[0]].join("\n")] {
        let scratch = Scratch::new();
        let args = ["explain", "-", "--function", "f", "%sum", "%either", "--no-builtin-rules", "--rules"];
        assert!(eggvn(&[&args[..], &[&scratch.write("mine.rules", text)]].concat(), module).ok().contains("rule undo"));
    }
}

#[test]
fn a_false_rule_that_joins_two_constants_is_named() {
    let scratch = Scratch::new();
    let rules = scratch.write("mine.rules", "(equal fine (xor ?x ?x) 0)\n(equal wrong (xor ?x ?x) 1)");
    let module = "define i32 @f(i32 %x) {\n %y = xor i32 %x, %x\n ret i32 %y\n}";
    let args = ["opt", "-", "--passes", "egraph", "--no-builtin-rules", "--unchecked-rules", "--rules", &rules];
    let outcome = eggvn(&args, module);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(1), ""));
    assert!(
        outcome.stderr.contains("mine.rules:2:") && outcome.stderr.contains("`wrong` is false"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_spent_budget_shows_and_leaves_a_correct_result() {
    let module = case("beyond/distribute-in-recurrence");
    for budget in ["growth=0", "matches=0", "rounds=1"] {
        let (passes, name) = (format!("egraph<{budget}>"), budget.split('=').next().unwrap());
        assert!(counters(&["--passes", &passes], &module)[format!("egraph.budget-spent.{name}")].is_u64(), "{budget}");
        assert_eq!(lli(&optimize(&passes, &module)).ok(), lli(&module).ok());
    }
    assert!(!counters(&["--passes", "egraph"], &module).to_string().contains("budget"));
}

/// `%x0 + %x1 + ...` with this many additions.
fn long_sum(additions: usize) -> String {
    let args: Vec<String> = (0..=additions).map(|at| format!("i32 %x{at}")).collect();
    let steps: String = (1..=additions).map(|at| format!("%s{at} = add i32 %s{}, %x{at}\n", at - 1)).collect();
    format!("define i32 @f({}) {{\n{}ret i32 %s{additions}\n}}", args.join(", "), steps.replace("%s0", "%x0"))
}

#[test]
fn a_rule_that_matches_in_too_many_ways_is_named() {
    let left = (1..12).fold("?v0".to_string(), |sum, at| format!("(add {sum} ?v{at})"));
    let right = (0..11).rfold("?v11".to_string(), |sum, at| format!("(add ?v{at} {sum})"));
    let scratch = Scratch::new();
    let rules = scratch.write("mine.rules", format!("(equal big {left} {right})"));
    let reassociate = ["--rules", "rules/optional/reassociate.rules"];
    let args = [&["--passes", "egraph", "--unchecked-rules", "--rules", &rules], &reassociate[..]].concat();
    let counters = counters(&args, &long_sum(20));
    assert!(counters["egraph.budget-spent.matches.big"].is_u64(), "{counters}");
}

#[test]
fn the_runner_says_why_it_stopped() {
    for (options, reason) in
        [("iterations=1", "iteration-limit"), ("growth=1", "node-limit"), ("no-rules", "saturated")]
    {
        let passes = format!("egraph<exhaustive;{options}>");
        let counters = counters(&["--passes", &passes, "--rules", "rules/optional/reassociate.rules"], &long_sum(9));
        assert!(counters[format!("egraph.runner.{reason}")].is_u64(), "{passes}: {counters}");
    }
}

#[test]
fn caps_are_options_and_are_counted() {
    for (cap, value) in [("terms", 4), ("class-nodes", 0)] {
        let counter = format!("egraph.capped.{cap}");
        assert!(counters(&["--passes", &format!("egraph<{cap}={value}>")], &long_sum(9))[&counter].is_u64(), "{cap}");
        assert!(counters(&["--passes", "egraph"], &long_sum(9))[&counter].is_null(), "{cap}");
    }
}

#[test]
fn normal_forms_have_a_switch_of_their_own() {
    let module = "define i32 @f(i32 %a, i32 %b, i32 %c) {
      %ab = add i32 %a, %b
      %abc = add i32 %ab, %c
      %cb = add i32 %c, %b
      %rest = sub i32 %abc, %cb
      ret i32 %rest
    }";
    let cancels =
        |args: &[&str]| eggvn(&[&["opt", "-", "--passes"], args].concat(), module).ok().contains("ret i32 %a");
    assert!(
        cancels(&["egraph"])
            && cancels(&["egraph<no-rules;forms>"])
            && cancels(&["egraph<forms>", "--no-builtin-rules"])
    );
    assert!(
        !cancels(&["egraph<no-forms>"])
            && !cancels(&["egraph<no-rules>"])
            && !cancels(&["egraph", "--no-builtin-rules"])
    );
}

#[test]
fn the_listed_rules_find_what_the_built_in_ones_do() {
    let scratch = Scratch::new();
    let listed = scratch.write("listed.rules", eggvn(&["rules", "list"], "").ok());
    let loaded = ["--passes", "egraph<forms>", "--no-builtin-rules", "--unchecked-rules", "--rules", &listed];
    for path in ir_files("tests/ir/beyond") {
        let module = fs::read_to_string(&path).unwrap();
        let output = eggvn(&[&["opt", "-"], &loaded[..]].concat(), &module).ok();
        assert_eq!(output, optimize("egraph", &module), "{}", path.display());
    }
}

#[test]
fn a_chain_of_increments_makes_a_linear_number_of_nodes() {
    let steps: String = (0..2000).map(|at| format!("%x{} = add i32 %x{at}, 1\n", at + 1)).collect();
    let module = format!("define i32 @f(i32 noundef %x0) {{\n{steps}ret i32 %x2000\n}}");
    assert!(counters(&["--passes", "egraph"], &module)["egraph.nodes"].as_u64() < Some(4 * 2000));
    assert!(optimize("egraph", &module).contains("add i32 %x0, 2000"));
}

#[test]
fn the_runner_and_our_matcher_find_the_same() {
    let folders = ["classic", "beyond", "egraph"].map(|folder| format!("tests/ir/{folder}"));
    for (left, right) in [("egraph", "egraph<exhaustive>"), ("egraph<exhaustive>", "egraph")] {
        eggvn(&["diff", &folders[0], &folders[1], &folders[2], "--left", left, "--right", right], "").ok();
    }
}

#[test]
fn a_cost_file_changes_what_is_extracted() {
    let scratch = Scratch::new();
    let module = "define i32 @f(i32 %x) {\n %y = udiv i32 %x, 8\n ret i32 %y\n}";
    let with = |costs: &str| {
        eggvn(&["opt", "-", "--passes", "egraph", "--costs", &scratch.write("mine.costs", costs)], module)
    };
    assert!(with("; nothing\n").ok().contains("lshr i32 %x, 3"));
    assert!(with("\u{feff}version 1\r\n\tlshr  40 ; a slow shifter\r\n").ok().contains("udiv i32 %x, 8"));
    assert!(with("; a slow shifter\rlshr 40\r").ok().contains("udiv i32 %x, 8"));
    let faults = [("mull 3", "1:1"), ("\nmul -3", "2:5"), ("mul", "1:1"), ("version 2", "1:9"), ("store 1", "1:1")];
    for (costs, place) in faults {
        assert!(with(costs).refused().contains(&format!("mine.costs:{place}:")), "{costs}");
    }
}
