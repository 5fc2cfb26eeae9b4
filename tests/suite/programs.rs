//! Correct programs that lean on coroutines, sanitizers, loop hints and the like. Each in
//! `tests/programs` is built once for each of its `// flags:` lines, with eggvn before LLVM's
//! passes and after them, and has to behave as clang's own build does.

use std::fs;
use std::path::Path;

use crate::support::*;

fn check(name: &str) {
    let source = repo("tests/programs").join(name);
    let text = fs::read_to_string(&source).unwrap();
    let builds: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("// flags: ")).collect();
    assert!(!builds.is_empty(), "{name} has no `// flags:` line");
    for flags in builds {
        let expected = behaviour(&["clang-22"], "", &source, flags);
        for when in ["before", "after"] {
            assert_eq!(behaviour(&[EGGVN, "cc"], when, &source, flags), expected, "{flags}, {when} LLVM's passes");
        }
    }
}

/// What the program prints. With `-c` among the flags, it only has to compile.
fn behaviour(compiler: &[&str], when: &str, source: &Path, flags: &str) -> String {
    let scratch = Scratch::new();
    let (mut build, program) = (command(compiler[0]), scratch.path("program"));
    build.args(&compiler[1..]).arg(source).args(flags.split(' ')).args(["-o", &program]);
    build.env("EGGVN_CLANG", "clang-22").env("EGGVN_WHEN", when).env_remove("EGGVN_FLAGS");
    if source.extension().is_some_and(|extension| extension == "cpp") {
        build.arg("-lstdc++");
    }
    run(&mut build, "").ok();
    if flags.ends_with(" -c") {
        return String::new();
    }
    // LeakSanitizer needs `ptrace`, which many containers forbid.
    run(command(program).env("ASAN_OPTIONS", "detect_leaks=0"), "").ok()
}

#[test]
fn a_generator_sees_what_its_caller_wrote() {
    check("generator.cpp");
}

#[test]
fn a_freed_coroutine_frame_is_not_touched() {
    check("frame-freed-while-suspended.cpp");
}

#[test]
fn address_sanitizer_finds_no_new_load() {
    check("poisoned-slot-is-never-read.cpp");
}

#[test]
fn thread_sanitizer_finds_no_new_race() {
    check("unread-global-is-no-race.c");
}

#[test]
fn a_deleted_referent_is_not_read() {
    check("reference-dies-in-the-call.cpp");
}

#[test]
fn the_hint_of_a_dead_loop_vectorizes_no_other() {
    check("hint-of-a-dead-loop.c");
}

#[test]
fn bpf_keeps_its_relocations() {
    check("relocatable-field-accesses.c");
}
