//! The `smt` strategy as a user meets it. What it proves is in `tests/ir/solver`.

use crate::support::*;

const CASE: &str = "tests/ir/solver/parity-by-folding-and-by-table.ll";

#[test]
fn without_z3_it_says_what_to_install() {
    let mut command = std::process::Command::new(EGGVN);
    let error = run(command.args(["opt", "-", "--passes", "smt"]).env("PATH", Scratch::new().path("")), "").refused();
    assert!(error.contains("install the package `z3`"), "{error}");
}

#[test]
fn a_solver_that_breaks_down_is_an_error() {
    let scratch = Scratch::new();
    scratch.script("z3", "echo nonsense");
    let mut command = std::process::Command::new(EGGVN);
    command.args(["opt", repo(CASE).to_str().unwrap(), "--passes", "smt"]).env("PATH", scratch.path(""));
    let error = run(&mut command, "").refused();
    assert!(error.contains("z3 failed") && error.contains("@f"), "{error}");
}

#[test]
fn a_tactic_that_gives_up_leaves_its_question_undecided() {
    let scratch = Scratch::new();
    let answers = r#"*check-sat*) echo '(error "tactic failed: max. resource limit exceeded")';; *echo*) echo next;;"#;
    scratch.script("z3", &format!("while read -r line; do case $line in {answers} esac; done"));
    let mut command = std::process::Command::new(EGGVN);
    command.args(["opt", repo(CASE).to_str().unwrap(), "--passes", "smt", "--stats"]).env("PATH", scratch.path(""));
    let outcome = run(&mut command, "");
    assert!(outcome.stderr.contains("smt.undecided") && !outcome.stderr.contains("smt.proved"), "{outcome:?}");
    outcome.ok();
}

#[test]
fn what_the_solver_cannot_decide_stays_and_is_reported() {
    let scratch = Scratch::new();
    let outcome =
        eggvn(&["opt", CASE, "--passes", "smt<rlimit=1>", "--stats", "--remarks", &scratch.path("remarks")], "");
    assert!(outcome.stderr.contains("smt.undecided") && !outcome.stderr.contains("smt.proved"), "{outcome:?}");
    assert!(scratch.read("remarks").contains("%looked.up = %folded is undecided"));
    assert!(outcome.ok().contains("ret i32 %diff"));
}

#[test]
fn it_repeats_on_any_number_of_threads() {
    let run = |threads| {
        eggvn(&["opt", "tests/ir/solver/near-misses.ll", "--passes", "smt", "--stats", "--threads", threads], "")
    };
    let (one, three) = (run("1"), run("3"));
    assert_eq!(one.stderr, three.stderr);
    assert_eq!(one.ok(), three.ok());
}

#[test]
fn it_proves_more_than_the_egraph_and_says_how() {
    let case = "tests/ir/solver/gray-code-round-trip.ll";
    assert!(eggvn(&["diff", case, "--left", "egraph", "--right", "smt"], "").stdout.contains("%decoded"));
    eggvn(&["diff", case, "--left", "smt", "--right", "egraph"], "").ok();
    let proof = eggvn(&["explain", case, "--function", "f", "%decoded", "%x", "--strategy", "smt"], "").ok();
    assert!(proof.contains("z3"), "{proof}");
}

#[test]
fn the_yardsticks_are_clean_on_generated_programs() {
    for passes in ["smt<rlimit=20000>", "egraph<extract=optimal>"] {
        let scratch = Scratch::new();
        let output = eggvn(&["fuzz", "--passes", passes, "--count", "40", "--save", &scratch.path("")], "").ok();
        assert!(output.contains("40 programs, 0 failed"), "{output}");
    }
}
