//! `eggvn opt`: its files, flags and exit statuses.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::*;

const DEAD: &str = "define i32 @f(i32 %a) {\n  %dead = add i32 %a, 1\n  ret i32 %a\n}\n";
const CLEAN: &str = "define i32 @f(i32 %a) {\n  ret i32 %a\n}\n";

/// Large enough to be printed in several batches, and to fill a pipe.
fn many_functions() -> String {
    let example = "(i32 %a, i32 %b) {\n%x = add i32 %a, %b\n%y = add i32 %b, %a\n%z = mul i32 %x, %y\nret i32 %z\n}\n";
    (0..12_000).map(|index| format!("define i32 @f{index}{example}")).collect()
}

#[test]
fn the_example_gets_smaller_and_prints_the_same() {
    let outcome = eggvn(&["opt", "examples/redundant.ll", "--stats", "--time-passes"], "");
    let figure = |name: &str| -> f64 {
        let line = outcome.stderr.lines().find(|line| line.ends_with(name)).unwrap();
        line.split_whitespace().next().unwrap().parse().unwrap()
    };
    assert!(figure("operations after") < figure("operations before"), "{}", outcome.stderr);
    assert!(figure("(reading)") >= 0.0);
    assert_eq!(lli(&outcome.ok()).ok(), "0 45 9\n");
}

#[test]
fn optnone_is_skipped_with_a_warning_that_names_the_way_out() {
    let source = "int f(int a, int b) { return (a + b) * 4 - ((b + a) << 2); }";
    let module = tool("clang-22", &["-xc", "-", "-S", "-emit-llvm", "-o", "-"], source).ok();
    let skipped = eggvn(&["opt", "-"], &module);
    assert!(skipped.stderr.contains("--ignore-optnone"), "{}", skipped.stderr);
    assert_eq!(skipped.ok(), optimize("none", &module));
    let forced = eggvn(&["opt", "-", "--ignore-optnone"], &module);
    assert_eq!(forced.stderr, "");
    assert!(forced.ok().contains("{\n  ret i32 0\n}"));
}

#[test]
fn the_output_may_be_the_input_and_keeps_its_link_and_permissions() {
    let scratch = Scratch::new();
    let (file, link) = (scratch.write("file.ll", DEAD), scratch.path("link.ll"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).and_then(|()| symlink(&file, &link)).unwrap();
    assert_eq!(eggvn(&["opt", &link, "-o", &link, "--passes", "dce"], "").ok(), "");
    assert_eq!(scratch.read("file.ll"), CLEAN);
    assert!(fs::symlink_metadata(&link).unwrap().is_symlink());
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 2);
}

#[test]
fn a_dangling_link_is_followed_and_a_ring_of_links_is_refused() {
    let scratch = Scratch::new();
    for (target, link) in [("middle", "link"), ("new.ll", "middle"), ("ring", "ring")] {
        symlink(target, scratch.path(link)).unwrap();
    }
    let write_to = |name| eggvn(&["opt", "-", "-o", &scratch.path(name), "--passes", "dce"], DEAD);
    write_to("link").ok();
    assert_eq!(scratch.read("new.ll"), CLEAN);
    assert!(write_to("ring").refused().contains("symbolic links"));
    assert!(["link", "middle", "ring"].iter().all(|name| fs::read_link(scratch.path(name)).is_ok()));
}

#[test]
fn a_redirected_descriptor_keeps_what_others_write_to_it() {
    let scratch = Scratch::new();
    let out = scratch.path("out");
    for (path, number) in [("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/5", 5)] {
        let script = format!(
            r#"exec {number}>"$1"; echo before >&{number}; "$0" opt - --passes dce -o {path}; echo after >&{number}"#
        );
        tool("sh", &["-ec", &script, EGGVN, &out], DEAD).ok();
        assert_eq!(scratch.read("out"), format!("before\n{CLEAN}after\n"), "{path}");
    }
}

#[test]
fn any_failure_leaves_the_output_untouched() {
    let scratch = Scratch::new();
    let (out, nowhere) = (scratch.write("out.ll", "old"), scratch.path("no/such/file"));
    for (flags, input, cause) in [
        (&[][..], "define", "the text ends"),
        (&["--passes", "guess"], DEAD, "unknown pass `guess`"),
        (&["--stats-json", &nowhere], DEAD, "cannot write"),
        (&["--threads", "0"], DEAD, "--threads"),
    ] {
        let message = eggvn(&[&["opt", "-", "-o", &out], flags].concat(), input).refused();
        assert!(message.contains(cause), "{message}");
        assert_eq!(scratch.read("out.ll"), "old");
    }
    assert!(eggvn(&["opt", &nowhere, "-o", &out], "").refused().contains(&format!("cannot read {nowhere}")));
}

#[test]
fn a_write_that_fails_halfway_leaves_nothing_behind() {
    let scratch = Scratch::new();
    let (input, out) = (scratch.write("in.ll", many_functions()), scratch.write("out.ll", "old"));
    let script = r#"trap '' XFSZ; ulimit -f 64; exec "$@""#;
    let message = tool("sh", &["-c", script, "sh", EGGVN, "opt", &input, "-o", &out, "--passes", "none"], "").refused();
    assert!(message.contains("cannot write"), "{message}");
    assert_eq!(scratch.read("out.ll"), "old");
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 2);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let script = r#"set -o pipefail; "$0" opt - --passes none | head -c 6"#;
    let outcome = tool("bash", &["-c", script, EGGVN], many_functions());
    assert_eq!(outcome.stderr, "");
    assert_eq!(outcome.ok(), "define");
}

#[test]
fn threads_do_not_change_the_output() {
    let module = many_functions() + &fs::read_to_string(repo("examples/redundant.ll")).unwrap();
    let [one, two, seven] = ["1", "2", "7"].map(|count| eggvn(&["opt", "-", "--threads", count], &module).ok());
    assert_eq!(one.matches("define ").count(), module.matches("define ").count());
    assert!(one == two && one == seven);
}

#[test]
fn the_first_of_several_faults_is_reported_on_any_number_of_threads() {
    let late = "define void @late() {\n%a = add i8 1, 1\n%b = add i8 1, 1\n%c = add i8 %c, 1\nret void\n}";
    let module = format!("define i8 @early() {{ ret i8 %gone }}\n{}{late}", many_functions());
    for count in ["1", "7"] {
        let message = eggvn(&["opt", "-", "--threads", count], &module).refused();
        assert!(message.starts_with("<stdin>:1:29: the value `%gone` is undefined"), "{message}");
    }
}

#[test]
fn bitcode_is_read_through_llvm_dis() {
    let scratch = Scratch::new();
    let bitcode = scratch.path("in.bc");
    tool("llvm-as-22", &["-o", &bitcode], DEAD).ok();
    assert!(eggvn(&["opt", &bitcode, "--passes", "dce"], "").ok().ends_with(CLEAN));

    let message = tool("env", &["PATH=", EGGVN, "opt", &bitcode], "").refused();
    assert!(message.contains("`llvm-dis` is needed"), "{message}");
    let message = eggvn(&["opt", "-"], &fs::read(bitcode).unwrap()[..100]).refused();
    assert!(message.starts_with("<stdin>:1:1: cannot read this bitcode"), "{message}");
}

#[test]
fn statistics_as_json_have_a_version() {
    let scratch = Scratch::new();
    eggvn(&["opt", "-", "--passes", "dce", "--stats-json", &scratch.path("stats")], DEAD).ok();
    let stats: serde_json::Value = serde_json::from_str(&scratch.read("stats")).unwrap();
    assert_eq!(stats["version"], 1);
    assert_eq!(stats["operations"], serde_json::json!({ "before": 2, "after": 1 }));
}
