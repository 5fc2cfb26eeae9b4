//! The two promises: files of each format's every version open whole, and the first release's API stays.
//!
//! `tests/stored/1` holds what the first release read and wrote. Those files never change.

use std::fs;

use eggvn::{Error, Module, Pipeline, Report, Rules};
use serde_json::Value;

use crate::support::*;

fn stored(name: &str) -> String {
    fs::read_to_string(repo("tests/stored/1").join(name)).unwrap()
}

/// Runs eggvn in the folder of the stored files.
fn beside_them(args: &str) -> String {
    run(command(EGGVN).current_dir(repo("tests/stored/1")).args(args.split(' ')), "").ok()
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// Whether `new` has all of `old`. It may have more fields.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| holds(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn a_stored_study_opens_whole() {
    let again = json(&beside_them("compare --merge study.json --json -"));
    assert!(holds(&again, &json(&stored("study.json"))), "{again:#}");
    assert_eq!(beside_them("compare --merge study.json --csv -"), stored("study.csv"));
    assert!(beside_them("compare --merge study.json --html -").contains("<td>sum-by-bits</td>"));
}

#[test]
fn stored_rules_and_costs_still_act() {
    let opt = |flags: &str| beside_them(&format!("opt input.ll --passes egraph {flags}"));
    assert!(opt("--no-builtin-rules").contains(" and i32 "));
    assert!(!opt("--no-builtin-rules --rules mine.rules").contains(" and i32 "));
    assert!(opt("--rules mine.rules").contains(" lshr i32 "));
    assert!(opt("--rules mine.rules --costs mine.costs").contains(" udiv i32 "));
}

#[test]
fn results_keep_the_fields_that_were_stored() {
    let classes = json(&beside_them("classes input.ll --strategy newgvn --json"));
    assert!(holds(&classes, &json(&stored("classes.json"))), "{classes:#}");

    let flags = "--passes egraph --rules mine.rules --costs mine.costs";
    let stats = json(&beside_them(&format!("opt input.ll {flags} -o /dev/null --stats-json -")));
    let mut old = json(&stored("stats.json"));
    // How much work the e-graph does may change.
    let counters = old.as_object_mut().unwrap().remove("counters").unwrap();
    assert!(holds(&stats, &old), "{stats:#}");
    for name in ["egraph.classes", "egraph.nodes", "egraph.replaced", "egraph.instructions-deleted"] {
        assert!(counters[name].is_u64() && stats["counters"][name].is_u64(), "{name}");
    }
}

/// It names every item of the first release, with the types and traits that it had.
#[test]
fn a_program_of_the_first_release_still_works() -> Result<(), Error> {
    fn shared<T: Send + Sync + 'static>(value: T) -> T {
        value
    }
    let _: fn() -> std::process::ExitCode = eggvn::cli::main;

    let rules: Rules = Rules::none().with("mine.rules", &stored("mine.rules"))?;
    let rules = shared(rules.with_unchecked("more.rules", "(equal nothing-added (add ?x 0) ?x)")?.without("more")?);
    let pipeline: Pipeline = Pipeline::parse("egraph,dce")?.rules(Rules::builtin()).rules(rules.clone());
    let pipeline = pipeline.costs("mine.costs", &stored("mine.costs"))?;
    let pipeline = shared(pipeline.count_by_rule(true).verify_each(true).ignore_optnone(true).remarks(true));

    let input: Module = shared(eggvn::read("input.ll", stored("input.ll"))?);
    let mut module = input.clone();
    let report: Report = shared(pipeline.run(&mut module)?);
    assert_eq!((report.operations_before(), report.operations_after()), (9_usize, 6_usize));
    let counters: std::collections::BTreeMap<String, u64> = report.counters();
    assert!(counters["egraph.rule.sum-by-bits.matches"] > 0);
    let times: Vec<(String, std::time::Duration)> = report.times().collect();
    assert!(times.iter().map(|(name, _)| name).eq(["egraph.number", "egraph.edit", "dce"]));
    assert!(report.remarks().any(|remark: String| remark.starts_with("@f: egraph: ")));
    assert!(eggvn::write(&module).len() < eggvn::write(&input).len());
    assert!(format!("{module:?} {report:?}").contains("egraph"));

    let error: Error = eggvn::read("bad.ll", b"define oops".to_vec()).unwrap_err();
    let boxed: Box<dyn std::error::Error + Send + Sync> = error.clone().into();
    assert!(!error.is_finding() && boxed.to_string().starts_with("bad.ll:1:"));
    Ok(())
}
