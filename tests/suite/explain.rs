//! `eggvn explain`, and the drawing of the e-graph.

use crate::support::*;

/// Checks the exit status, and that the explanation has these parts in this order.
#[track_caller]
fn expect(input: &str, values: [&str; 2], more: &[&str], status: i32, parts: &[&str]) {
    let (path, text) = if input.ends_with(".ll") { (format!("tests/ir/{input}"), "") } else { ("-".into(), input) };
    let outcome = eggvn(&[&["explain", &path, "--function", "f"], &values[..], more].concat(), text);
    assert_eq!(outcome.status, Some(status), "{}{}", outcome.stdout, outcome.stderr);
    let rest = parts.iter().try_fold(outcome.stdout.as_str(), |rest, part| Some(rest.split_once(part)?.1));
    assert!(rest.is_some(), "expected {parts:?} in\n{}", outcome.stdout);
}

const TWICE: &str = "beyond/counter-is-twice-another.ll";

#[test]
fn a_loop_guess_comes_with_its_proof_over_the_back_edge() {
    expect(
        TWICE,
        ["%y", "%twice"],
        &[],
        0,
        &["are equal", "loop guess: %y", "over the back edge from %loop", "%y.next"],
    );
}

#[test]
fn counters_that_start_apart_get_that_as_the_reason() {
    expect(TWICE, ["%x", "%k"], &[], 1, &["not found equal", "from %entry, %x gets %seed and %k gets 0"]);
}

#[test]
fn a_rule_is_named_with_its_file_and_line() {
    expect(
        "beyond/rotate-spelled-two-ways.ll",
        ["x.next", "y.next"],
        &[],
        0,
        &["congruence", "rule ", "(rules/", ".rules:"],
    );
}

#[test]
fn a_branch_fact_names_its_edge() {
    expect(
        "classic/branch-implies-equality.ll",
        ["%x", "%y"],
        &[],
        0,
        &["branch fact: %b = %a from %equal on, where %same is true"],
    );
}

const READS: &str = "define void @f(ptr %p, ptr %q, i32 %v, i32 %k) {
  store i32 %v, ptr %p
  %a = load i32, ptr %p
  store i32 0, ptr %q
  %b = load i32, ptr %p
  %a1 = mul i32 %a, %k
  %b1 = mul i32 %k, %b
  ret void
}";

#[test]
fn memory_is_explained_both_ways() {
    expect(READS, ["%a", "%v"], &[], 0, &["memory: %a reads what `store %v, %p` wrote", "%v can replace %a"]);
    expect(
        READS,
        ["%a1", "%b1"],
        &[],
        1,
        &["operand: %a1 has %a where %b1 has %b", "`store 0, %q`", "may write what %b reads"],
    );
}

#[test]
fn a_refuted_guess_and_a_spent_budget_are_named() {
    let hash = "beyond/multiply-versus-shift-hash.ll";
    expect(
        hash,
        ["%x", "%y"],
        &["--strategy", "egraph<no-rules>"],
        1,
        &["refuted guess: that %y", "%y.next", "no rule relates"],
    );
    expect(hash, ["%x", "%y"], &["--strategy", "egraph<rounds=1>"], 1, &["budget: `rounds`"]);
}

#[test]
fn equal_values_that_cannot_replace_each_other_say_why() {
    let module = "define void @f(i32 %a, i32 %b, i32 %y, i1 %c) {
      %ay = add i32 %a, %y
      %by = sub i32 %b, %y
      %w = add i32 %ay, %by
      br i1 %c, label %then, label %else
    then:
      %u = add nsw i32 %a, %b
      %same = add i32 %a, %b
      ret void
    else:
      %v = add i32 %a, %b
      ret void
    }";
    expect(module, ["%w", "%v"], &[], 0, &["normal form", "%w cannot replace %v: it may be poison"]);
    expect(module, ["%u", "%v"], &[], 0, &["Neither can replace the other"]);
    expect(module, ["%u", "%same"], &[], 0, &["if flags are dropped on %u"]);
}

#[test]
fn unknown_names_and_bad_terms_are_refused() {
    let refusal = |args: &[&str]| eggvn(&[&["explain", "-", "--function"], args].concat(), READS).refused();
    assert!(refusal(&["g", "%a", "%b"]).contains("no function @g"));
    assert!(refusal(&["f", "%a", "%c"]).contains("no value %c"));
    assert!(refusal(&["f", "%a", "%b", "--strategy", "dce"]).contains("the last pass must be one of"));
    assert!(refusal(&["f", "%a", "(add %a %p)"]).contains("do not fit"));
    assert!(refusal(&["f", "%a", "(add %a)"]).contains("takes 2 operands"));
    assert!(refusal(&["f", "%a", "(add %a 1"]).contains("brackets"));
    assert!(refusal(&["f", "%a", "4294967296"]).contains("does not fit in i32"));
    assert!(refusal(&["f", "%a", "poison"]).contains("has no bits"));
}

const SUMS: &str = "define void @f(ptr %p, i32 %v, i32 %k) {
  store i32 %v, ptr %p
  %loaded = load i32, ptr %p
  %up = add i32 %loaded, %k
  %again = add i32 %k, %loaded
  %down = sub i32 %up, %k
  %none = sub i32 %up, %again
  %ones = xor i32 %none, -1
  ret void
}";

#[test]
fn the_second_value_may_be_a_constant_or_a_term() {
    expect(SUMS, ["%none", "0"], &[], 0, &["%none and 0 are equal"]);
    expect(SUMS, ["%ones", "-1"], &[], 0, &["%ones and -1 are equal"]);
    expect(SUMS, ["%none", "1"], &[], 1, &["%none and 1 were not found equal"]);
    expect(
        SUMS,
        ["%up", "(sub %v (neg %k))"],
        &[],
        0,
        &["%up and (sub %v (neg %k)) are equal", "memory: %loaded reads"],
    );
    expect(SUMS, ["%up", "(trunc (add (zext:i64 %v) 1))"], &[], 1, &["not found equal"]);
}

#[test]
fn any_strategy_can_be_asked() {
    expect(
        SUMS,
        ["%up", "%again"],
        &["--strategy", "dvnt"],
        0,
        &["congruence: %up = %again", "%up can replace %again"],
    );
    expect(SUMS, ["%up", "(add %v %k)"], &["--strategy", "newgvn"], 0, &["congruence", "%loaded = %v"]);
    expect(SUMS, ["%none", "0"], &["--strategy", "newgvn"], 0, &["simplification: %none = 0"]);
    expect(SUMS, ["%up", "(add %v %k)"], &["--strategy", "awz"], 1, &["operand: %up has %loaded where"]);
}

#[test]
fn a_proof_leaves_out_what_the_claim_does_not_need() {
    let proof = eggvn(&["explain", "-", "--function", "f", "%down", "%loaded"], SUMS).ok();
    assert!(proof.contains("%down = (sub %up %k)") && !proof.contains("memory"), "{proof}");
}

#[test]
fn loads_of_different_trips_are_not_called_equal() {
    let module = "define i32 @f(ptr %p, i1 %c) {
      br label %head
    head:
      br i1 %c, label %body, label %exit
    body:
      %a = load i32, ptr %p
      %more = add i32 %a, 1
      store i32 %more, ptr %p
      br label %head
    exit:
      %b = load i32, ptr %p
      ret i32 %b
    }";
    expect(
        module,
        ["%a", "%b"],
        &[],
        0,
        &["may differ", "different trips of the loop at %head", "what is there at the start of %head"],
    );
}

#[test]
fn graphviz_draws_the_graph_with_names_as_text() {
    let module = r#"define i32 @f(i32 %"a<b> & \22c\22") {
      %twice = mul i32 %"a<b> & \22c\22", 2
      %shifted = shl i32 %"a<b> & \22c\22", 1
      ret i32 %shifted
    }"#;
    let svg = tool("dot", &["-Tsvg"], eggvn(&["classes", "-", "--dot"], module).ok()).ok();
    assert!(
        svg.contains(">%twice %shifted<") && svg.contains(">mul<") && svg.contains(r"a&lt;b&gt; &amp; \22c\22"),
        "{svg}"
    );
}

#[test]
fn a_term_may_name_its_parts() {
    expect(SUMS, ["%up", "(let ?twice (add %k %k) (sub (add %v ?twice) %k))"], &[], 0, &["are equal"]);
    expect(SUMS, ["%up", "(let ?twice (add %k %k) (add %v ?twice))"], &[], 1, &["not found equal"]);
}
