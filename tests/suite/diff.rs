//! `eggvn diff` and `eggvn classes`.

use serde_json::{Value, json};

use crate::support::*;

const TWINS: &str = "tests/ir/classic/twin-loop-recurrences.ll";

/// Numbered values, a branch equality, a constant and a dead block.
const SMALL: &str = "define i32 @f(i32 %a, i32 %b, ptr %p) {
      %1 = load i32, ptr %p
      %2 = load i32, ptr %p
      %zero = sub i32 %1, %2
      %same = icmp eq i32 %a, 7
      br i1 %same, label %then, label %else
    then:
      %eight = add i32 %a, 1
      ret i32 %eight
    else:
      br i1 false, label %never, label %done
    never:
      ret i32 %b
    done:
      ret i32 %zero
    }";

fn diff(input: &str, left: &str, right: &str, flags: &[&str]) -> Outcome {
    eggvn(&[&["diff", input, "--left", left, "--right", right], flags].concat(), SMALL)
}

#[test]
fn misses_are_listed_in_the_users_names_and_exit_1() {
    let outcome = diff("-", "scc", "newgvn", &[]);
    let expected = "\
<stdin>: @f: %2 = %1
<stdin>: @f: %zero = 0
<stdin>: @f: %eight = 8
<stdin>: @f: %never never runs
equalities that scc misses and newgvn proves: 4
equalities that only scc proves: 0
functions run: 1 of 1; wrong on the left: 0, on the right: 0
";
    assert_eq!((outcome.status, &*outcome.stdout), (Some(1), expected));
    assert!(diff("-", "newgvn", "scc", &[]).ok().contains("equalities that only newgvn proves: 4"));
}

#[test]
fn each_strategy_proves_what_the_weaker_ones_do() {
    for (left, right) in [("newgvn", "newgvn<original>"), ("newgvn", "scc"), ("scc", "awz"), ("scc", "dvnt")] {
        diff("tests/ir/classic", left, right, &[]).ok();
        assert_eq!(diff("tests/ir/classic", right, left, &[]).status, Some(1), "{right} against {left}");
    }
}

#[test]
fn against_llvm_what_remains_is_compared() {
    let outcome = diff("-", "scc", "llvm:newgvn", &[]);
    let line = "<stdin>: @f: 8 operations remain, not 4 (+1 add, +2 load, +1 sub): %1 %2 %zero %eight\n";
    assert!(outcome.status == Some(1) && outcome.stdout.starts_with(line), "{outcome:?}");
    diff("-", "newgvn", "llvm:newgvn", &[]).ok();
    assert_eq!(diff(TWINS, "llvm:early-cse", "scc", &[]).status, Some(1));
}

#[test]
fn the_interpreter_says_which_side_is_wrong() {
    let scratch = Scratch::new();
    let opt = scratch.script("opt", "sed 's/add i32 %a, 1/add i32 %a, 2/; s/ret i32 %zero/ret i32 5/'");
    let outcome = diff("-", "newgvn", "llvm:newgvn", &["--opt", &opt]);
    assert_eq!(outcome.status, Some(1));
    assert!(outcome.stdout.contains("@f: the right side, llvm:newgvn, is wrong: on ("), "{outcome:?}");
    assert!(outcome.stdout.contains("wrong on the left: 0, on the right: 1"));
    assert!(diff("-", "llvm:newgvn", "none", &["--opt", &opt]).stdout.contains("the left side, llvm:newgvn, is wrong"));
}

#[test]
fn arguments_that_break_type_tags_accuse_nobody() {
    let module = r#"define i32 @f(ptr %p, ptr %q) {
          store i32 1, ptr %p, !tbaa !3
          store float 2.0, ptr %q, !tbaa !4
          %x = load i32, ptr %p, !tbaa !3
          ret i32 %x
        }
        !0 = !{!"root"}
        !1 = !{!"int", !0, i64 0}
        !2 = !{!"float", !0, i64 0}
        !3 = !{!1, !1, i64 0}
        !4 = !{!2, !2, i64 0}"#;
    let report = eggvn(&["diff", "-", "--left", "newgvn", "--right", "scc"], module).ok();
    assert!(report.contains("only newgvn proves: 1") && report.contains("run: 1 of 1"), "{report}");
}

#[test]
fn a_bad_file_is_reported_and_the_others_are_compared() {
    let scratch = Scratch::new();
    scratch.write("a.ll", "define oops");
    scratch.write("deeper/b.ll", SMALL);
    let outcome = diff(&scratch.path(""), "scc", "newgvn", &[]);
    assert!(outcome.stdout.contains("b.ll: @f: %zero = 0"));
    assert!(outcome.refused().contains("a.ll:1:"));
    assert!(diff("missing.ll", "scc", "newgvn", &[]).refused().contains("cannot read missing.ll"));
    assert!(diff("-", "scc", "llvm:nonsense", &[]).refused().contains("nonsense"));
}

#[test]
fn classes_show_the_partition_as_text_and_json() {
    let classes = |flags: &[&str]| eggvn(&[&["classes", "-", "--strategy", "newgvn"], flags].concat(), SMALL);
    let text = "@f\n  %1 = %2\n  %zero = 0\n  (%eight) = 8\n  alone: %a %b %p %same %eight\n  never run: %never\n";
    assert_eq!(classes(&["--function", "@f"]).ok(), text);
    let json: Value = serde_json::from_str(&classes(&["--json"]).ok()).unwrap();
    assert_eq!((&json["version"], &json["functions"][0]["function"]), (&json!(1), &json!("f")));
    assert_eq!(json["functions"][0]["classes"][4], json!({ "constant": "0", "members": ["%zero"], "conditional": [] }));
    assert!(classes(&["--function", "g"]).refused().contains("no function @g"));
    assert!(eggvn(&["classes", "-", "--strategy", "dce"], SMALL).refused().contains("the last pass must be one of"));
}

#[test]
fn egraph_proves_all_that_newgvn_does_and_more() {
    let cases = ["diff", "tests/ir/classic", "tests/ir/beyond"];
    assert!(eggvn(&cases, "").ok().contains("equalities that egraph misses and newgvn proves: 0"));
    let swapped = eggvn(&[&cases[..], &["--left", "newgvn", "--right", "egraph"]].concat(), "");
    assert_eq!(swapped.status, Some(1));
    assert!(swapped.stdout.contains("counter-is-twice-another.ll: @f: %diff = 0"), "{swapped:?}");
}
