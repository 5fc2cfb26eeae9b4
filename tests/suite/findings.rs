//! What `fuzz` and `diff` save of faults in other programs, and Alive2 as their judge.

use std::fs;

use crate::support::*;

const SUBTRACTS: &str = "sed 's/= sub /= add /'";
const MODULE: &str = "define i8 @unrelated(i8 %x) {\nret i8 %x\n}
    define i8 @f(i8 noundef %idle, i8 noundef %a, i8 %b) nounwind {\n%twice = mul i8 %b, 2
    %d = sub i8 %a, %twice\nret i8 %d\n}";

/// Runs eggvn with `command` as the pass `mine`. Returns its report, and the modules that it saved.
#[track_caller]
fn find(scratch: &Scratch, command: &str, args: &[&str], status: i32) -> (String, Vec<String>) {
    let (folder, pass) = (scratch.path("found"), format!("mine={command}"));
    let outcome = eggvn(&[args, &["--outside-pass", &pass, "--save", &folder]].concat(), "");
    assert_eq!(outcome.status, Some(status), "{}{}", outcome.stdout, outcome.stderr);
    (outcome.stdout, ir_files(&folder).iter().map(|path| fs::read_to_string(path).unwrap()).collect())
}

#[test]
fn a_wrong_result_is_saved_ready_to_report() {
    let scratch = Scratch::new();
    let (report, saved) = find(&scratch, SUBTRACTS, &["fuzz", "--passes", "mine", "--failures", "2"], 1);
    assert!(report.contains("by likely cause:") && saved.len() == 2, "{report}");
    for module in &saved {
        assert!(
            module.starts_with("; RUN: eggvn opt %s --passes mine ") && module.contains("; finding: wrong-result\n"),
            "{module}"
        );
        assert!(
            module.contains("; tool: eggvn ") && module.contains("in @f(") && module.lines().count() <= 25,
            "{module}"
        );
        assert!(!["noundef", "nounwind", "!dbg"].iter().any(|idle| module.contains(idle)), "{module}");
        reprint(module).ok();
    }
    let first = ir_files(&scratch.path("found")).remove(0);
    assert!(!fs::read_to_string(first.with_extension("out")).unwrap().contains("= sub "));
}

#[test]
fn a_hunt_goes_on_past_a_hang_unless_most_programs_hang() {
    for (hanging_calls, summary) in [("= 1", "\n20 programs, 1 failed"), ("-ge 1", "\n5 programs, 1 failed")] {
        let scratch = Scratch::new();
        let (input, calls) = (scratch.write("input.ll", "define void @f() {\nret void\n}"), scratch.path("calls"));
        let script = format!("echo >> {calls}\n[ $(wc -l < {calls}) {hanging_calls} ] && exec sleep 9\ncat");
        let args = ["fuzz", "--passes", "mine", "--input", &input, "--count", "20", "--threads", "1", "--timeout", "2"];
        let (report, saved) = find(&scratch, &scratch.script("pass", &script), &args, 1);
        assert!(saved[0].contains("; finding: hang") && report.contains(summary), "{report}");
    }
}

#[test]
fn a_hunt_leaves_nothing_running() {
    let scratch = Scratch::new();
    let (first, stuck) = (scratch.path("first"), scratch.path("stuck"));
    // The second batch never ends. It is begun while a failure of the first is reduced.
    let script = format!(
        "text=$(cat)
        if [ $(echo \"$text\" | grep -c ^define) -ge 50 ] && ! mkdir {first}; then echo $$ > {stuck}; exec sleep 99; fi
        echo \"$text\" | {SUBTRACTS}"
    );
    let args = ["fuzz", "--passes", "mine", "--threads", "1", "--timeout", "99"];
    find(&scratch, &scratch.script("pass", &script), &args, 1);
    std::thread::sleep(std::time::Duration::from_millis(500));
    let command = fs::read(format!("/proc/{}/cmdline", scratch.read("stuck").trim()));
    assert!(command.unwrap_or_default().is_empty());
}

#[test]
fn each_kind_of_failure_is_reduced_and_named() {
    for (kind, on_sub, more) in [
        ("crash", "kill -SEGV $$", &[][..]),
        ("hang", "exec sleep 5", &["--timeout", "1"]),
        ("invalid", "echo nonsense; exit", &[]),
        ("miss", "true", &["--covers", "llvm<instcombine>"]),
    ] {
        let scratch = Scratch::new();
        let module = "define i8 @f(i8 %idle, i8 %x) {\n%d = sub i8 %x, %x\nret i8 %d\n}";
        let script =
            scratch.script("pass", &format!("text=$(cat)\ncase $text in *'= sub'*) {on_sub};; esac\necho \"$text\""));
        let input = scratch.write("input.ll", module);
        let (_, saved) = find(
            &scratch,
            &script,
            &[&["fuzz", "--passes", "mine", "--input", &input, "--count", "1"], more].concat(),
            1,
        );
        assert!(saved[0].contains(&format!("; finding: {kind}\n")), "{}", saved[0]);
        assert!(saved[0].contains("= sub") && !saved[0].contains("%idle"), "{}", saved[0]);
    }
}

#[test]
fn a_finding_about_llvm_runs_opt() {
    let scratch = Scratch::new();
    let input = scratch.write("input.ll", "define i8 @f(i8 %x) {\n%d = sub i8 %x, %x\nret i8 %d\n}");
    let (_, saved) = find(&scratch, "cat", &["diff", &input, "--left", "llvm:adce", "--right", "egraph"], 1);
    assert!(
        saved[0].starts_with("; RUN: opt -S -passes=adce %s\n; finding: miss\n") && saved[0].contains("LLVM version"),
        "{}",
        saved[0]
    );
}

#[test]
fn diff_saves_a_wrong_result_and_a_crash() {
    for (command, status, kind) in [(SUBTRACTS, 1, "wrong-result"), ("awk '/= sub/ { exit 1 } { print }'", 2, "crash")]
    {
        let scratch = Scratch::new();
        let input = scratch.write("input.ll", MODULE);
        let (_, saved) = find(&scratch, command, &["diff", &input, "--left", "mine", "--right", "none"], status);
        assert!(saved[0].contains(&format!("; finding: {kind}\n")), "{}", saved[0]);
        assert!(!saved[0].contains("@unrelated") && !saved[0].contains("%idle"), "{}", saved[0]);
    }
}

/// Runs `diff --alive2` on a pass that reads its operand twice, with this folder ahead on the `PATH`.
fn diff_with_alive(scratch: &Scratch) -> Outcome {
    let input = scratch.write("input.ll", MODULE);
    let path = format!("{}:{}", scratch.path(""), std::env::var("PATH").unwrap());
    let pass = "mine=sed 's/mul i8 %b, 2/add i8 %b, %b/'";
    let args = ["diff", &input, "--left", "mine", "--right", "none", "--alive2", "--outside-pass", pass];
    run(command(EGGVN).env("PATH", path).args(args), "")
}

#[test]
fn an_answer_that_alive2_does_not_have_is_no_fault() {
    let scratch = Scratch::new();
    scratch.script(
        "alive-tv",
        "echo 'ERROR: Timeout\n  0 incorrect transformations\n  1 failed-to-prove transformations'",
    );
    assert!(diff_with_alive(&scratch).ok().contains("Alive2: 0 correct, 0 wrong, 4 undecided"));
}

#[test]
#[ignore = "needs Alive2's alive-tv, which Debian does not package"]
fn alive2_sees_a_second_read_of_undef() {
    let outcome = diff_with_alive(&Scratch::new());
    assert_eq!(outcome.status, Some(1), "{}", outcome.stderr);
    assert!(
        outcome.stdout.contains("%b = undef") && outcome.stdout.contains("3 correct, 1 wrong"),
        "{}",
        outcome.stdout
    );
}
