//! Runs the `console` blocks of the manual, so that it cannot drift from the program.
//!
//! A line that starts with `$ ` is a command. The lines after it are what it prints, where `...`
//! stands for any text. A command may fail only if the next one is `echo $?`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::support::*;

#[test]
fn the_walkthroughs_work() {
    follow("docs/walkthroughs.md");
}

#[test]
fn the_pages_on_strategies_and_studies_are_true() {
    follow("docs/strategies.md");
    follow("docs/compare.md");
    follow("docs/library.md");
}

#[test]
fn the_explanations_on_show_are_real() {
    follow("README.md");
    follow("docs/egraph.md");
    follow("docs/orders.md");
    follow("docs/internals.md");
}

#[test]
fn dots_stand_for_any_text_and_nothing_else_does() {
    assert!(fits("a\n", "a\n") && fits("a...c\n...", "abc\nd\n") && fits("...b...", "abc"));
    assert!(!fits("a\n", "a\nb\n") && !fits("a...c", "abd") && !fits("b...", "ab") && !fits("ab...bc", "abc"));
}

/// Runs a page's commands in a folder that looks like the root of the repository.
fn follow(page: &str) {
    let scratch = Scratch::new();
    for folder in ["examples", "rules", "tests"] {
        symlink(repo(folder), scratch.path(folder)).unwrap();
    }
    let path = format!("{}:{}", Path::new(EGGVN).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let text = fs::read_to_string(repo(page)).unwrap();
    let blocks = text.split("```console\n$ ").skip(1).map(|block| block.split("\n```").next().unwrap());
    let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ")).collect();
    assert!(!steps.is_empty(), "{page} has no commands");
    let mut status = 0;
    for step in steps {
        let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
        assert!(status == 0 || line == "echo $?", "{page}: the command before `{line}` ended with {status}");
        let script = format!("exec 2>&1; (exit {status}); {line}");
        let outcome = run(command("sh").current_dir(scratch.path("")).env("PATH", &path).args(["-c", &script]), "");
        assert!(fits(expected, outcome.stdout.trim_end()), "{page}: `{line}` prints\n{}", outcome.stdout);
        status = outcome.status.unwrap();
    }
    assert_eq!(status, 0, "{page}: the last command failed");
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once("...") else { return pattern == text };
    let Some(text) = text.strip_prefix(start) else { return false };
    match rest.split_once("...") {
        None => text.ends_with(rest),
        Some((next, _)) => text.find(next).is_some_and(|at| fits(rest, &text[at..])),
    }
}
