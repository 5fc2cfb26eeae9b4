//! Rule files: reading, checking, and their effect on `opt`.

use std::process::Command;

use crate::support::*;

const SUM_BY_BITS: &str = "(equal sum-by-bits (add (or ?a ?b) (and ?a ?b)) (add ?a ?b))";

fn check(flags: &[&str], rules: &str) -> Outcome {
    eggvn(&[&["rules", "check", "-"], flags].concat(), rules)
}

/// The report on a rule that has to be found false.
#[track_caller]
fn refutation(flags: &[&str], rule: &str) -> String {
    let outcome = check(flags, rule);
    assert_eq!(outcome.status, Some(1), "{rule}\n{outcome:?}");
    outcome.stdout
}

/// `egraph` on a module, with a file of rules and further flags.
fn rewrite(rules: &str, flags: &[&str], module: &str) -> Outcome {
    let scratch = Scratch::new();
    let file = scratch.write("mine.rules", rules);
    eggvn(&[&["opt", "-", "--passes", "egraph", "--verify-each", "--rules", &file], flags].concat(), module)
}

#[test]
fn every_built_in_rule_passes_with_z3() {
    // All widths take many minutes, and even these take longer than `support` allows a command.
    let report = run(Command::new(EGGVN).args(["rules", "check", "--rlimit", "300000", "--widths", "1,8,16"]), "").ok();
    let rules: Vec<&str> = report.lines().filter(|line| line.contains(".rules:")).collect();
    for line in &rules {
        let is_proved_somewhere = line.starts_with("proved") || line.contains("proved only at");
        assert!(is_proved_somewhere || line.contains("floats.rules"), "{line}");
        // This one applies only where its left side is poison.
        assert_eq!(line.contains("no input was found"), line.contains(" shift-too-far "), "{line}");
    }
    assert!(report.ends_with(" 0 false\n") && rules.len() > 100, "{report}");
}

#[test]
fn false_rules_are_refuted_with_or_without_a_solver() {
    for (rule, width) in [
        ("(equal a (sdiv ?x 2) (ashr ?x 1))", "8"),
        ("(equal a (udiv ?x ?x) 1)", "8"),
        ("(refine a (lshr (shl ?x 1) 1) ?x)", "8"),
        ("(refine a (and ?x 4294967295) ?x)", "33"),
        ("(equal a (and ?x 18446744073709551615) ?x)", "128"),
        ("(refine a (lshr (shl nsw ?x 1) 1) ?x)", "8"),
        ("(equal a (urem ?x ?c) (and ?x (sub ?c 1)) :when (ne ?c 0))", "8"),
        ("(equal a (ashr ?x ?s) (lshr ?x ?s) :when (known (ne ?x -1)))", "8"),
        ("(equal a (add|mul ?x 0) ?x)", "8"),
        ("(equal a (fadd ?x 0.0) ?x)", "16"),
        ("(equal a (fabs (fmul ?x ?x)) (fmul ?x ?x))", "16"),
        ("(refine a (fsub ninf ?x ?x) 0.0)", "16"),
        ("(refine a (fabs (fmul ?x ?x)) (fmul ?x ?x))", "16"),
        ("(relax a (fmul nsz ?x 0.0) 0.0)", "16"),
        ("(relax a (fsub nsz nnan (fadd nsz ?x ?y) ?y) ?x)", "16"),
        ("(equal a (minnum ?x ?x) ?x)", "16"),
        ("(equal a (fptosi:i32 (sitofp:float ?x:i32)) ?x)", "32"),
        ("(equal a (sub (call @f ?x:i8) (call @f ?y)) 0)", "8"),
        ("(equal a (umax ?x ?y) ?x :when (or (known (uge ?x ?y)) (eq ?y 1)))", "8"),
        ("(equal a (getelementptr ?p (sub (ptrtoint ?q) (ptrtoint ?p)) 1) ?q)", "8"),
    ] {
        for flags in [&[][..], &["--quick"]] {
            let report = refutation(flags, &format!("; a comment\n  {rule}"));
            assert!(report.contains("<stdin>:2:3: the rule `a` is false"), "{report}");
            assert!(report.contains(&format!("at width {width}\n")), "{report}");
        }
    }
}

#[test]
fn a_counter_example_gives_width_inputs_and_both_results() {
    let report = refutation(&[], "(equal a (udiv ?x ?x) 1)");
    assert!(report.contains("  at width 8\n  ?x = i8 0\n  left  = i8 -1\n  right = i8 1\n"), "{report}");
    let report = refutation(&[], "(equal a (udiv ?x 2) (lshr ?x 1))");
    assert!(report.contains("at width 1\n") && report.contains("2 wraps to i1 false"), "{report}");
}

#[test]
fn only_the_solver_finds_a_needle() {
    let rule = "(equal needle (eq (mul ?x:i32 12345) 99991) false)";
    assert!(check(&["--quick"], rule).ok().starts_with("tested  needle"));
    assert!(refutation(&[], rule).contains("?x = i32 -1174549169"));
}

#[test]
fn the_report_tells_how_each_rule_is_proved() {
    let rules = "(refine easy (udiv (zext ?x:i1) 1) (zext ?x))
        (equal ring (add (mul (udiv ?x ?y) ?y) (urem ?x ?y)) ?x)
        (refine quotient (udiv (mul:i64 nuw ?x ?y) ?y) ?x)
        (relax root (fdiv reassoc ?x (sqrt ?x)) (sqrt ?x))
        (refine hard (frem (frem ?x ?y) ?y) (frem ?x ?y))
        (assume law (call @f (call @f ?x)) ?x)";
    let report = check(&[], rules).ok();
    for (line, (start, way)) in report.lines().zip([
        ("proved  easy", "("),
        ("proved  ring", "as polynomials"),
        ("proved  quotient", "over the integers"),
        ("proved  root", "over the reals"),
        ("tested  hard", ""),
        ("assumed law", "on trust"),
    ]) {
        assert!(line.starts_with(start) && line.contains(way), "{report}");
    }
    assert!(report.ends_with("6 rules: 4 proved, 1 tested, 0 false, 1 assumed\n"), "{report}");

    let empty = Scratch::new();
    let without_z3 = run(Command::new(EGGVN).args(["rules", "check", "-"]).env("PATH", empty.path("")), rules);
    assert!(without_z3.stderr.contains("without z3"));
    assert!(without_z3.ok().ends_with("0 proved, 5 tested, 0 false, 1 assumed\n"));
}

#[test]
fn a_relaxed_rule_is_held_against_the_reals() {
    for flags in [&[][..], &["--quick"]] {
        assert!(
            refutation(flags, "(relax a (fdiv reassoc ?x (fadd ?y ?z)) (fadd (fdiv ?x ?y) (fdiv ?x ?z)))")
                .contains("over the reals")
        );
        check(flags, "(relax a (fdiv arcp ?x 10.0) (fmul ?x 0.1))").ok();
    }
    let needle = "(relax a (select (oeq (fmul reassoc ?x ?x) 2.0) 1.0 ?x) ?x)";
    check(&["--quick"], needle).ok();
    assert!(refutation(&[], needle).contains("1.414"));
}

#[test]
fn a_file_of_version_1_is_read_whole() {
    let report = eggvn(&["rules", "check", "--quick", "tests/stored/version-1.rules"], "");
    assert_eq!(report.stderr, "");
    assert!(report.ok().ends_with("\n72 rules: 0 proved, 72 tested, 0 false\n"));
}

#[test]
fn every_fault_and_every_false_rule_of_a_file_is_reported() {
    let text = "(equal a (plus ?x 0) ?x)\n(equal b (or ?x 0) ?x\n(equal c (or ?x 0) ?x))\nstray\n(equal d (or ?x) ?x)";
    let message =
        eggvn(&["rules", "list", "-"], text.replace("?x))", "?x)").replace("stray", "(equal e \"x\")")).refused();
    assert!(["1:11:", "4:10:", "5:11:"].iter().all(|place| message.contains(place)), "{message}");
    let refused = rewrite("(equal a (add ?x 1) ?x)\n(equal b (add ?x 2) ?x)", &[], "");
    assert!(refused.stderr.contains("`a` is false") && refused.stderr.contains("`b` is false"), "{refused:?}");
}

#[test]
fn a_left_side_that_cannot_match_gets_a_warning() {
    let warning = |rule| eggvn(&["rules", "list", "-"], rule).stderr;
    assert!(
        warning("(equal a (add ?x (mul ?c ?d)) (add ?x (mul ?d ?c)) :when (constant ?c ?d))")
            .contains("`(mul ?c ?d)` is all constants")
    );
    assert!(warning("(equal a (zext:i8 ?x:i32) 0)").contains("can never match"));
    assert_eq!(warning("(equal a (and (or ?x ?c) (not ?c)) (and ?x (not ?c)) :when (constant ?c))"), "");
}

#[test]
fn faults_in_a_file_are_located() {
    let deep = format!("(equal a {}", "(not ".repeat(200_000));
    for (text, place, cause) in [
        ("(equal a (plus ?x 0) ?x)", "1:11", "unknown operator `plus`"),
        ("\n(equal a (add ?x) ?x)", "2:11", "`add` takes 2 operands, not 1"),
        ("(equal a (add ?x 0) ?y)", "1:21", "unbound variable `?y`"),
        ("(equal a (add ?x 0) ?x :when (eq ?c 0))", "1:34", "unbound variable `?c`"),
        ("(equal a (add ?x 0 ?x)\n(equal b (or ?x 0) ?x)", "1:1", "missing `)`"),
        ("(equal a (add ?x 0) ?x))", "1:24", "closes nothing"),
        ("(same a (add ?x 0) ?x)", "1:2", "a rule is"),
        ("()", "1:1", "a rule is"),
        ("(equal a ?x (add ?x 0))", "1:10", "must be an operation"),
        ("(equal a (add nsw ?x 0) ?x)", "1:15", "only on the left side of a `refine`"),
        ("(refine a (and nsw ?x 0) 0)", "1:12", "cannot carry this flag"),
        ("(equal a (fadd ?x 1) ?x)", "1:11", "type mismatch"),
        ("(equal a (add ?x 0) (zext (trunc ?x)))", "1:28", "does not settle this type"),
        ("(equal a (add|or ?x 0|0|0) ?x)", "1:21", "3 alternatives here, but 2"),
        ("(refine a (select ?c ?x 0) 0 :when (known (eq ?x 0)))", "1:1", "arm of `select`"),
        ("(equal a (zext (zext (zext (zext ?x)))) (zext ?x))", "1:1", "more than 4 types"),
        ("(refine a (add nws ?x 0) ?x)", "1:16", "unknown flag `nws`"),
        ("(refine a (icmp same ult ?x ?x) false)", "1:17", "unknown flag `same`"),
        ("(refine a (fadd nsz ?x 0.0) ?x)", "1:17", "only a `relax` rule"),
        ("(relax a (fadd nnan ?x 0.0) ?x)", "1:1", "otherwise use `refine`"),
        ("(relax a (frem reassoc ?x ?x) 0.0)", "1:1", "means nothing over the reals"),
        ("(assume a (add ?x 1) ?x)", "1:1", "laws of functions"),
        ("(equal a (let ?t (not ?x) (neg ?x)) ?x)", "1:15", "does not use `?t`"),
        ("(equal a (add ?y (width ?x)) ?y)", "1:10", "`?x` stands for no part"),
        ("(equal a (bitcast (bitcast ?x)) ?x)", "1:20", "name one"),
        ("(version 2)", "1:10", "only version 1"),
        ("int main() {}", "1:1", "expected `(equal"),
        (&deep, "1:165", "nested more than 32 deep"),
    ] {
        let message = eggvn(&["rules", "list", "-"], text).refused();
        assert!(message.starts_with(&format!("<stdin>:{place}: ")) && message.contains(cause), "{message}");
    }
    assert!(eggvn(&["rules", "list", "-"], b"\x7fELF\0\xff").refused().starts_with("<stdin>:1:1: "));
    assert!(eggvn(&["rules", "check", "no.rules"], "").refused().contains("cannot read no.rules"));
}

#[test]
fn layout_and_comments_make_no_difference() {
    let list = |text: &[u8]| eggvn(&["rules", "list", "-"], text).ok();
    let clean = list(SUM_BY_BITS.as_bytes());
    assert!(clean.ends_with(&format!("\n{SUM_BY_BITS}\n")));
    for text in [
        format!("\u{feff}{SUM_BY_BITS}"),
        format!("; first\r\n(version 1)\r\n{}\r\n", SUM_BY_BITS.replace(' ', "\r\n")),
        SUM_BY_BITS.replace(' ', "\t"),
        SUM_BY_BITS.replace(' ', " ; not (a bracket\n"),
        SUM_BY_BITS.replace(" (", "(").replace(')', " )"),
    ] {
        assert_eq!(list(text.as_bytes()), clean, "{text}");
    }
    assert_eq!(list(&[b"; caf\xe9\n", SUM_BY_BITS.as_bytes()].concat()), clean);
}

#[test]
fn the_list_is_a_rule_file() {
    let rules = |list: &str| list.lines().filter(|line| line.starts_with('(')).map(String::from).collect::<Vec<_>>();
    let list = eggvn(&["rules", "list"], "").ok();
    assert!(list.contains("; casts (rules/casts.rules)\n"));
    assert_eq!(rules(&eggvn(&["rules", "list", "-"], &list).ok()), rules(&list));
}

fn sum_by_bits(ty: &str) -> String {
    format!(
        "define {ty} @f({ty} %a, {ty} %b) {{
           %both = and {ty} %b, %a
           %either = or {ty} %a, %b
           %sum = add {ty} %both, %either
           ret {ty} %sum
         }}"
    )
}

#[test]
fn a_users_rule_takes_effect_at_every_width_until_it_is_switched_off() {
    let fires = |rules, flags: &[&str], ty| {
        !rewrite(rules, &[flags, &["--no-builtin-rules"]].concat(), &sum_by_bits(ty)).ok().contains("= or")
    };
    assert!(!fires("", &[], "i32"));
    assert!(["i7", "i32", "i65", "i128"].into_iter().all(|ty| fires(SUM_BY_BITS, &[], ty)));
    assert!(!fires(SUM_BY_BITS, &["--disable-rule", "sum-by-bits"], "i32"));
    assert!(!fires(SUM_BY_BITS, &["--disable-rule", "mine"], "i32"));
    assert!(rewrite("", &["--disable-rule", "mien"], "").refused().contains("no rule or topic called `mien`"));
}

#[test]
fn built_in_rules_can_be_switched_off() {
    let module = "define half @f(half %a) {\n %n = fneg half %a\n %r = fneg half %n\n ret half %r\n}";
    let fires = |flags: &[&str]| rewrite("", flags, module).ok().contains("ret half %a");
    assert!(fires(&[]) && fires(&["--disable-rule", "casts,bits"]));
    assert!(!fires(&["--disable-rule", "fneg-twice"]) && !fires(&["--disable-rule", "floats"]));
    assert!(!fires(&["--no-builtin-rules"]));
}

#[test]
fn a_false_rule_is_refused_unless_it_is_loaded_unchecked() {
    let rule = "(equal wrong (add (or ?a ?b) (and ?a ?b)) ?a)";
    let refused = rewrite(rule, &[], &sum_by_bits("i32"));
    assert!(refused.status == Some(1) && refused.stdout.is_empty(), "{refused:?}");
    assert!(refused.stderr.contains("mine.rules:1:1: the rule `wrong` is false"), "{refused:?}");
    assert!(!rewrite(rule, &["--unchecked-rules", "--no-builtin-rules"], &sum_by_bits("i32")).ok().contains("= add"));
}

#[test]
fn a_rule_does_not_fire_at_an_unusual_width_where_it_is_false() {
    let rule = "(equal odd (add (or ?a ?b) (and ?a ?b)) (add ?a (select (eq (width ?a) 100) 0 ?b)))";
    let fires = |ty| !rewrite(rule, &["--no-builtin-rules"], &sum_by_bits(ty)).ok().contains("= or");
    assert!(fires("i99") && !fires("i100"));
}

#[test]
fn the_optional_rules_reassociate_what_has_no_normal_form() {
    let module = "define i8 @f(i8 %a, i8 %b, i8 %c) {
          %ab = mul i8 %a, %b
          %left = mul i8 %ab, %c
          %cb = mul i8 %c, %b
          %right = mul i8 %a, %cb
          %same = icmp eq i8 %left, %right
          %r = zext i1 %same to i8
          ret i8 %r
        }";
    let rules = std::fs::read_to_string(repo("rules/optional/reassociate.rules")).unwrap();
    assert!(rewrite(&rules, &[], module).ok().contains("ret i8 1"));
}
