//! The check of rules as they are loaded, and the verdicts that are remembered.

use std::fs;

use crate::support::*;

/// False for one input in four billion.
const NEEDLE: &str = "(equal needle (eq (mul ?x:i32 0x9E3779B1) 0xdeadbeef) false)";
const SOUND: &str = "(equal sound (sub (or ?a ?b) (xor ?a ?b)) (and ?a ?b))";

/// A cache, and a `PATH` on which z3 can be installed.
struct Machine(Scratch);

impl Machine {
    fn install_z3(&self) {
        let z3 = tool("which", &["z3"], "").ok();
        self.0.script("z3", &format!("echo >>{}\nexec {} \"$@\"", self.0.write("runs", ""), z3.trim()));
    }

    fn runs_of_z3(&self) -> usize {
        self.0.read("runs").lines().count()
    }

    fn load(&self, file: &str) -> Outcome {
        let (path, cache) = (format!("PATH={}", self.0.path("")), format!("XDG_CACHE_HOME={}", self.0.path("cache")));
        tool("env", &[&path, &cache, EGGVN, "opt", "-", "--rules", file], "")
    }
}

#[test]
fn a_rule_that_passed_without_z3_is_refused_once_z3_is_installed() {
    let machine = Machine(Scratch::new());
    let file = machine.0.write("needle.rules", NEEDLE);
    machine.load(&file).ok();
    machine.install_z3();
    for _ in 0..2 {
        let outcome = machine.load(&file);
        assert!(outcome.status == Some(1) && outcome.stderr.contains("the rule `needle` is false"), "{outcome:?}");
    }
}

#[test]
fn a_parallel_build_checks_a_rule_once_wherever_it_stands() {
    let machine = Machine(Scratch::new());
    machine.install_z3();
    let file = machine.0.write("first.rules", SOUND);
    std::thread::scope(|scope| (0..6).for_each(|_| _ = scope.spawn(|| machine.load(&file).ok())));
    machine.load(&machine.0.write("second.rules", format!("; moved\n{}", SOUND.replace(' ', "\n")))).ok();
    assert_eq!(machine.runs_of_z3(), 1);
    assert_eq!(machine.load(&machine.0.write("first.rules", SOUND.replace("sub", "add"))).status, Some(1));
}

#[test]
fn a_damaged_or_unwritable_cache_only_costs_time() {
    let machine = Machine(Scratch::new());
    machine.install_z3();
    let file = machine.0.write("mine.rules", SOUND);
    machine.load(&file).ok();
    let entry = fs::read_dir(machine.0.path("cache/eggvn/verdicts")).unwrap().next().unwrap().unwrap();
    fs::write(entry.path(), [0xff; 999]).unwrap();
    machine.load(&file).ok();
    machine.load(&file).ok();
    assert_eq!(machine.runs_of_z3(), 2);

    fs::remove_dir_all(machine.0.path("cache")).unwrap();
    machine.0.write("cache", "a file, where a folder should be");
    machine.load(&file).ok();
    assert_eq!(machine.load(&machine.0.write("needle.rules", NEEDLE)).status, Some(1));
}

#[test]
fn a_broken_z3_gets_a_warning_each_time() {
    let machine = Machine(Scratch::new());
    machine.0.script("z3", "exit 1");
    let file = machine.0.write("mine.rules", SOUND);
    for _ in 0..2 {
        let outcome = machine.load(&file);
        assert!(
            outcome.status == Some(0) && outcome.stderr.contains("`sound` is only tested: z3 failed"),
            "{outcome:?}"
        );
    }
}
