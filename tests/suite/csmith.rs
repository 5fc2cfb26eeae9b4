//! Csmith's programs print the same checksum under `lli` before and after eggvn, and also once
//! LLVM's `-O2` has acted on what eggvn's output promises.

use std::env;
use std::ops::Range;

use rayon::prelude::*;

use crate::support::*;

/// Some of Csmith's programs never end. Those that do take a fraction of this many seconds.
const PATIENCE: &str = "2";

/// By turns as the front end leaves it, in SSA form with debug records, and after LLVM's `-O2`.
fn program(seed: u64) -> String {
    // Csmith leaves a file in its working folder.
    let scratch = Scratch::new();
    let source = run(command("csmith").args(["--seed", &seed.to_string()]).current_dir(scratch.path("")), "").ok();
    let form = ["-O1 -Xclang -disable-llvm-passes", "-g -O1 -Xclang -disable-llvm-passes", "-O2"][seed as usize % 3];
    let flags = format!("-xc -w -I/usr/include/csmith -S -emit-llvm {form} -o - -");
    let module = tool("clang-22", &flags.split(' ').collect::<Vec<_>>(), source).ok();
    if seed % 3 == 1 { tool("opt-22", &["-S", "-passes=sroa"], module).ok() } else { module }
}

/// The program and its checksum, if it ends.
fn reference(seed: u64) -> Option<(String, String)> {
    let module = program(seed);
    let checksum = tool("timeout", &[PATIENCE, "lli-22", "-O0"], &module).result().ok()?;
    Some((module, checksum))
}

/// Returns how many of the programs end.
fn compare(seeds: Range<u64>, lists: &[&str]) -> usize {
    let check = |seed| {
        let (module, checksum) = reference(seed)?;
        let failure = |list: &&str| {
            let output = eggvn(&["opt", "-", "--verify-each", "--passes", list], &module).result();
            let further = output.clone().and_then(|output| tool("opt-22", &["-O2", "-S"], output).result());
            let failure = [("", output), (", then -O2", further)].into_iter().find_map(|(then, module)| {
                let printed = module.and_then(|module| tool("lli-22", &["-O0"], module).result());
                (printed.as_ref() != Ok(&checksum)).then(|| format!("seed {seed}, {list}{then}: {printed:?}"))
            });
            failure.inspect(|failure| eprintln!("{failure}"))
        };
        Some(lists.iter().filter_map(failure).collect::<Vec<_>>())
    };
    let outcomes: Vec<_> = seeds.into_par_iter().filter_map(check).collect();
    assert_eq!(outcomes.concat(), Vec::<String>::new());
    outcomes.len()
}

#[test]
fn a_few_programs_keep_their_checksum() {
    assert!(compare(1..7, &["default", "mem2reg,taildup,unroll,newgvn,pre,hoist,shrink,dce"]) >= 3);
}

#[test]
fn the_interpreter_prints_the_same_checksum() {
    let programs: Vec<_> = (7..10).into_par_iter().filter_map(reference).collect();
    assert!(!programs.is_empty());
    for (module, checksum) in programs {
        assert_eq!(eggvn(&["run", "-"], module).ok(), checksum);
    }
}

#[test]
#[ignore = "a long run: set CSMITH_COUNT, CSMITH_SEED and CSMITH_PASSES"]
fn many_programs_keep_their_checksum() {
    let number = |name, default| env::var(name).map_or(default, |text| text.parse().expect(name));
    let (first, count) = (number("CSMITH_SEED", 1), number("CSMITH_COUNT", 1000));
    let lists = env::var("CSMITH_PASSES").unwrap_or("default".into());
    let ended = compare(first..first + count, &lists.split_whitespace().collect::<Vec<_>>());
    eprintln!("{ended} of {count} programs end, and keep their checksum");
    assert!(ended > 0);
}
