//! Runs every file under `tests/ir`. `CASES=pre/ cargo test --test suite cases` runs only those
//! whose path contains `pre/`. A file's comments say what must hold:
//!
//! ```text
//! ; passes: unroll,egraph        the pipeline, or `default`
//! ; flags: --ignore-optnone      further flags of `eggvn opt`
//! ; CHECK...                     FileCheck's lines, against the output as LLVM reprints it
//! ; prints: 3 7                  what @main prints under `lli`
//! ; executes: mul <= 4           how often @f executes an opcode in that run
//! ; stats: unroll.full = 1       a counter, compared by `=`, `<=` or `>=`
//! ; remark: too-large            a part of some remark
//! ```
//!
//! A counter that is zero is not reported, so a misspelt one would pass for zero. A bound that zero
//! meets is therefore an error, unless some case requires that counter to be positive.
//!
//! Both eggvn's verifier and LLVM's must accept the output.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use rayon::prelude::*;

use crate::support::*;

#[test]
fn every_case_holds() {
    let filter = std::env::var("CASES").unwrap_or_default();
    let mut cases = ir_files("tests/ir");
    cases.retain(|path| path.strip_prefix(repo("")).unwrap().to_str().unwrap().contains(&filter));
    assert!(!cases.is_empty(), "no case has `{filter}` in its path");
    let failure = |path: &Path| check(path).err().map(|cause| format!("FAIL {}: {cause}", path.display()));
    let failures: Vec<String> = cases.par_iter().filter_map(|path| failure(path)).collect();
    assert!(failures.is_empty(), "{}\n{} of {} cases fail", failures.join("\n"), failures.len(), cases.len());
}

#[test]
fn each_kind_of_expectation_can_fail() {
    let module = r#"
        @format = constant [3 x i8] c"%d\00"
        declare i32 @printf(ptr, ...)
        define i32 @f(i32 %x) {
          %y = mul i32 %x, %x
          ret i32 %y
        }
        define i32 @main() {
          %y = call i32 @f(i32 3)
          call i32 (ptr, ...) @printf(ptr @format, i32 %y)
          ret i32 0
        }"#;
    let scratch = Scratch::new();
    let outcome = |lines: &str| check(scratch.write("case.ll", format!("; passes: none\n{lines}\n{module}")).as_ref());
    assert_eq!(outcome("; CHECK: mul\n; prints: 9\n; executes: mul <= 1\n; stats: pre.copies = 0"), Ok(()));
    for wrong in ["; CHECK: udiv", "; prints: 8", "; executes: mul <= 0", "; stats: pre.copies = 1", "; remark: x", ""]
    {
        assert!(outcome(wrong).is_err(), "{wrong}");
    }
    assert!(outcome("; stats: pre.copys = 0").unwrap_err().contains("unknown counter"));
}

fn check(path: &Path) -> Result<(), String> {
    let (text, path) = (fs::read_to_string(path).unwrap(), path.to_str().unwrap());
    let fields = |name| fields(&text, name);
    let has_checks = text.contains("; CHECK");
    let expects_something = ["prints", "executes", "stats", "remark"].iter().any(|name| fields(name).next().is_some());
    ensure(has_checks || expects_something, || "it expects nothing".into())?;

    let passes = fields("passes").next().ok_or("it has no `; passes:` line")?.replace(' ', "");
    let scratch = Scratch::new();
    let (stats, remarks) = (scratch.path("stats"), scratch.path("remarks"));
    let mut args =
        vec!["opt", path, "--verify-each", "--passes", &passes, "--stats-json", &stats, "--remarks", &remarks];
    args.extend(fields("flags").flat_map(str::split_whitespace));
    let output = eggvn(&args, "").result().map_err(|cause| format!("eggvn {cause}"))?;
    let output = reprint(output).result().map_err(|cause| format!("LLVM's verifier {cause}"))?;

    if let Some(expected) = fields("prints").next() {
        let printed = lli(&output).result().map_err(|cause| format!("lli {cause}"))?;
        ensure(printed.trim() == expected, || format!("it prints `{}`, not `{expected}`", printed.trim()))?;
    }
    if has_checks {
        let checked = tool("FileCheck-22", &["--dump-input=never", path], &output).result();
        checked.map_err(|cause| format!("FileCheck {cause}\n{output}"))?;
    }
    for bound in fields("executes") {
        compare(bound, |opcode| executed(&output, opcode))?;
    }
    let stats: serde_json::Value = serde_json::from_str(&scratch.read("stats")).unwrap();
    for bound in fields("stats") {
        let counters = &stats["counters"];
        compare(bound, |name| counters[name].as_u64().map_or_else(|| absent_counter(name), Ok))
            .map_err(|cause| format!("{cause} in {counters}"))?;
    }
    let remarks = scratch.read("remarks");
    fields("remark").try_for_each(|part| ensure(remarks.contains(part), || format!("no `{part}` among\n{remarks}")))
}

/// The value of a counter that a run does not report.
fn absent_counter(name: &str) -> Result<u64, String> {
    static KNOWN: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let texts: Vec<_> = ir_files("tests/ir").iter().map(|path| fs::read_to_string(path).unwrap()).collect();
        let bounds = texts.iter().flat_map(|text| fields(text, "stats"));
        let positive = bounds.filter(|bound| compare(bound, |_| Ok(0)).is_err());
        positive.filter_map(|bound| Some(bound.split_whitespace().next()?.to_owned())).collect()
    });
    ensure(KNOWN.contains(name), || format!("unknown counter `{name}`: no case requires it to be positive")).map(|()| 0)
}

/// What follows each `; name:` in a case.
fn fields<'t>(text: &'t str, name: &'static str) -> impl Iterator<Item = &'t str> {
    text.lines().filter_map(move |line| Some(line.strip_prefix("; ")?.strip_prefix(name)?.strip_prefix(':')?.trim()))
}

fn ensure(condition: bool, complaint: impl FnOnce() -> String) -> Result<(), String> {
    if condition { Ok(()) } else { Err(complaint()) }
}

/// Checks a bound such as `mul <= 4`.
fn compare(bound: &str, measure: impl FnOnce(&str) -> Result<u64, String>) -> Result<(), String> {
    let [name, relation, limit] = bound.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err(format!("`{bound}` is no bound"));
    };
    let (found, limit) = (measure(name)?, limit.parse().map_err(|_| format!("`{limit}` is no number"))?);
    let holds = match relation {
        "=" => found == limit,
        "<=" => found <= limit,
        ">=" => found >= limit,
        _ => return Err(format!("`{relation}` is no relation")),
    };
    ensure(holds, || format!("expected {bound}, found {found}"))
}

/// Runs `module`, in LLVM's layout, with each `opcode` in `@f` writing a byte to standard error.
/// A `br` counts only if it has a condition.
fn executed(module: &str, opcode: &str) -> Result<u64, String> {
    let mut counted = String::new();
    let mut in_f = false;
    for line in module.lines() {
        in_f = if line.starts_with("define ") { line.contains(" @f(") } else { in_f && line != "}" };
        let instruction = line.split_once(" = ").map_or(line, |(_, after)| after).trim_start();
        let first_word = instruction.split(' ').find(|word| !word.ends_with("tail"));
        if in_f && first_word == Some(opcode) && !instruction.starts_with("br label") {
            counted +=
                &format!("  %count.{} = call i32 (i32, ptr, ...) @dprintf(i32 2, ptr @count.byte)\n", counted.len());
        }
        counted += &format!("{line}\n");
    }
    let outcome =
        lli(&(counted + "@count.byte = constant [2 x i8] [i8 46, i8 0]\ndeclare i32 @dprintf(i32, ptr, ...)"));
    let count = outcome.stderr.len() as u64;
    outcome.result().map(|_| count)
}
