//! Strategies and passes that are other programs, and `llvm<PASSES>`.

use serde_json::{Value, json};

use crate::support::*;

const PYTHON: &str = "mine=python3 examples/strategy.py";
const TWICE: &str = "examples/twice.ll";

fn with_strategy(command: &str, timeout: &str, module: &str) -> Outcome {
    let strategy = format!("mine={command}");
    eggvn(&["opt", module, "--passes", "mine", "--outside-strategy", &strategy, "--timeout", timeout], "")
}

#[test]
fn the_python_example_is_a_strategy_like_any_other() {
    let mine = |args: &str| eggvn(&args.split(' ').chain(["--outside-strategy", PYTHON]).collect::<Vec<_>>(), "");
    let output = mine("opt examples/twice.ll --passes mine,dce --stats");
    assert!(output.stderr.contains("1  mine.zeros"), "{output:?}");
    assert_eq!(output.ok(), tool(&example("strategy"), &["opt", TWICE, "--passes", "mine,dce"], "").ok());
    assert!(mine("classes examples/twice.ll --strategy mine").ok().contains("%sum = %again"));
    mine("diff tests/ir/classic --left scc --right mine").ok();
    assert!(mine("fuzz --count 30 --passes pre<numbering=mine>,mine").ok().contains("30 programs, 0 failed"));
}

#[test]
fn a_function_arrives_as_one_line_of_json() {
    let scratch = Scratch::new();
    let module = "define i8 @f(i8 %a, ptr %p) {
        entry:
          %c = icmp samesign ult i8 %a, -2
          br label %next
        unreached:
          br label %next
        next:
          %x = phi i8 [ 9, %unreached ], [ %a, %entry ]
          store i8 %x, ptr %p
          ret i8 %x
        }";
    let command = format!(r#"head -n 1 > {}; echo '{{"classes": [[0, 6]]}}'"#, scratch.path("line"));
    assert!(with_strategy(&command, "100", &scratch.write("f.ll", module)).ok().contains("ret i8 %a"));
    let line: Value = serde_json::from_str(&scratch.read("line")).unwrap();
    assert_eq!((&line["version"], &line["function"]), (&json!(1), &json!("f")));
    let blocks = json!([
        { "name": "%entry", "dominator": null, "successors": [1], "instructions": [4, 5] },
        { "name": "%next", "dominator": 0, "successors": [], "instructions": [6, 7, 8] },
    ]);
    assert_eq!(line["blocks"], blocks);
    let values = &line["values"];
    assert_eq!(values[2], json!({ "name": "-2", "opcode": "constant", "type": "i8", "operands": [], "integer": -2 }));
    assert_eq!(values[4]["operator"], json!({ "id": 0, "name": "icmp ult", "commuted": 1 }));
    assert_eq!((&values[4]["operands"], &values[4]["flags"]), (&json!([0, 2]), &json!(["samesign"])));
    assert_eq!((&values[6]["operands"], &values[6]["from"]), (&json!([0]), &json!([0])));
    assert_eq!((&values[7]["writes"], &values[7]["reads"]), (&json!(true), &Value::Null));
}

#[test]
fn a_strategy_that_fails_is_named_with_the_function() {
    let faults = [
        ("kill -SEGV $$", "signal: 11"),
        ("echo broken >&2; exit 3", "exit status: 3, and gave no answer\nbroken"),
        ("no-such-program", "not found"),
        ("sleep 100; true", "timed out"),
        ("yes", "cannot read the answer \"y\""),
        ("cat", "unknown field `version`"),
        (r#"echo '{"classes": [[0, 99]]}'"#, "names 99, which is no value"),
        (r#"echo '{"classes": [[0, 7]]}'"#, "names 7, which is no value with a result"),
        (r#"echo '{"classes": [], "never_taken": [[0, 1]]}'"#, "names 1, which is no block"),
    ];
    for (command, complaint) in faults {
        let timeout = if complaint == "timed out" { "1" } else { "100" };
        let error = with_strategy(command, timeout, TWICE).refused();
        assert!(error.starts_with("the strategy `mine` failed on @twice: ") && error.contains(complaint), "{error}");
    }
}

#[test]
fn a_strategy_that_fails_is_not_asked_about_every_function() {
    let scratch = Scratch::new();
    let module: String = (0..50).map(|number| format!("define void @f{number}() {{\n ret void\n}}\n")).collect();
    let strategy = format!("mine=echo started >> {}", scratch.path("log"));
    eggvn(&["opt", "-", "--passes", "mine", "--outside-strategy", &strategy, "--threads", "1"], module).refused();
    assert_eq!(scratch.read("log"), "started\n");
}

#[test]
fn an_outside_pass_stands_anywhere_in_a_list() {
    let pass = |command: &str, timeout| {
        let pass = format!("theirs={command}");
        eggvn(&["opt", TWICE, "--passes", "awz,theirs,awz", "--outside-pass", &pass, "--timeout", timeout], "")
    };
    assert!(pass("sed 's/add i32 %b, %a/add i32 %a, %b/'", "100").ok().contains("mul i32 %sum, %sum"));
    let faults = [
        ("exit 3", "exit status: 3"),
        ("exec sleep 100", "timed out"),
        ("true", "wrote nothing"),
        ("sed 's/%gap = sub i32 %sum/%gap = sub i32 %result/'", "the output of theirs:5:"),
    ];
    for (command, complaint) in faults {
        let error = pass(command, if complaint == "timed out" { "1" } else { "100" }).refused();
        assert!(error.starts_with("the pass `theirs` failed on examples/twice.ll: "), "{error}");
        assert!(error.contains(complaint), "{error}");
    }
    assert!(eggvn(&["opt", TWICE, "--outside-pass", "dce=cat"], "").refused().contains("`dce` is taken"));
    assert!(eggvn(&["opt", TWICE, "--outside-pass", "cat"], "").refused().contains("NAME=COMMAND"));
}

#[test]
fn llvm_stands_anywhere_in_a_list() {
    let module = "define internal i32 @same(i32 %x) {
          ret i32 %x
        }
        define i32 @f(i32 %a) {
          %b = call i32 @same(i32 %a)
          %d = sub i32 %a, %b
          ret i32 %d
        }";
    let passes = "dce,llvm<cgscc(inline),function(simplifycfg<no-sink-common-insts;no-hoist-common-insts>)>,dvnt";
    let outcome = eggvn(&["opt", "-", "--passes", passes, "--stats"], module);
    assert!(outcome.stderr.contains("4  operations before\n         1  operations after"), "{outcome:?}");
    let output = outcome.ok();
    assert!(output.contains("ret i32 0") && !output.contains("@same"), "{output}");
    assert!(eggvn(&["classes", "-", "--strategy", "llvm<inline>,dvnt"], module).ok().contains("%d = 0"));
    assert!(eggvn(&["opt", "-", "--passes", "llvm<>"], module).refused().contains("needs passes"));
    assert!(eggvn(&["opt", "-", "--passes", "llvm<bogus>"], module).refused().contains("unknown pass name 'bogus'"));
}

#[test]
fn a_swifterror_slot_stands_in_for_nothing() {
    let scratch = Scratch::new();
    let module = "define ptr @f(ptr swifterror %slot) {\n %error = load ptr, ptr %slot\n ret ptr %error\n}";
    let output = with_strategy(r#"echo '{"classes": [[0, 1]]}'"#, "100", &scratch.write("f.ll", module)).ok();
    assert!(reprint(output).ok().contains("ret ptr %error"));
}

#[test]
fn a_program_that_hangs_is_ended_with_all_that_it_started() {
    for flag in ["--outside-pass", "--outside-strategy"] {
        let scratch = Scratch::new();
        let lock = scratch.path("lock");
        let program = format!("mine=flock {lock} sleep 100 | cat");
        assert!(
            eggvn(&["opt", TWICE, "--passes", "mine", flag, &program, "--timeout", "1"], "")
                .refused()
                .contains("timed out")
        );
        // `sleep` holds the lock for as long as it lives.
        tool("flock", &["--timeout", "20", &lock, "true"], "").ok();
    }
}

#[test]
fn an_interrupt_ends_the_other_program_too() {
    for flag in ["--outside-pass", "--outside-strategy"] {
        let scratch = Scratch::new();
        let lock = scratch.path("lock");
        // The program signals eggvn once it holds the lock.
        let program = format!("mine=flock {lock} sh -c \"kill $PPID; sleep 100\"");
        assert_ne!(eggvn(&["opt", TWICE, "--passes", "mine", flag, &program], "").status, Some(0));
        tool("flock", &["--timeout", "20", &lock, "true"], "").ok();
    }
}
