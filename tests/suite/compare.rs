//! `eggvn compare`

use serde_json::{Value, json};

use crate::support::*;

const CASES: &str = "tests/ir/classic";
const STRATEGIES: [&str; 6] = ["--strategy", "newgvn", "--strategy", "awz", "--strategy", "llvm:newgvn"];

/// `@f` runs twice.
const PROGRAM: &str = "define i32 @f(i32 %a, i32 %b) {
      %x = add i32 %a, %b
      %y = add i32 %b, %a
      %z = mul i32 %x, %y
      ret i32 %z
    }
    define i32 @main() {
      %x = call i32 @f(i32 1, i32 2)
      %y = call i32 @f(i32 %x, i32 3)
      ret i32 0
    }";

fn compare(args: &[&str]) -> Outcome {
    eggvn(&[&["compare"], &STRATEGIES[..], args].concat(), PROGRAM)
}

/// A study without its times.
fn timeless(json: &str) -> Value {
    let mut study: Value = serde_json::from_str(json).unwrap();
    study["rows"].as_array_mut().unwrap().iter_mut().for_each(|row| row["time_us"] = Value::Null);
    study
}

fn column(study: &Value, name: &str) -> Value {
    study["rows"].as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

#[test]
fn each_function_and_strategy_has_a_row() {
    let outcome = compare(&["-", "--json", "-"]);
    assert!(outcome.stderr.contains("| newgvn      |         2 |      7 |     6 | 0.857 |    0.818 |"), "{outcome:?}");
    let study: Value = serde_json::from_str(&outcome.ok()).unwrap();
    assert_eq!(column(&study, "function"), json!(["f", "f", "f", "main", "main", "main"]));
    assert_eq!(column(&study, "after"), json!([3, 4, 3, 3, 3, 3]));
    assert_eq!(column(&study, "executed_before"), json!([8, 8, 8, 3, 3, 3]));
    assert_eq!(column(&study, "executed_after"), json!([6, 8, 6, 3, 3, 3]));
    assert_eq!(column(&study, "classes").as_array().unwrap()[..3], [json!(4), json!(5), Value::Null]);
    assert!(column(&study, "time_us").as_array().unwrap().iter().all(Value::is_u64));
    assert_eq!((&study["version"], &study["settings"]["clean_up"]), (&json!(1), &json!("dce")));
    assert!(study["settings"]["llvm"].as_str().unwrap().contains("LLVM version"));
    let unfinished = timeless(&compare(&["-", "--json", "-", "--steps", "5"]).ok());
    assert_eq!(column(&unfinished, "executed_before")[0], Value::Null);
}

#[test]
fn shards_under_gnu_parallel_merge_into_the_whole_study() {
    let scratch = Scratch::new();
    let (whole, shard) = (compare(&[CASES, "--json", "-", "--threads", "3"]).ok(), scratch.path("{}.json"));
    let job =
        [&["--will-cite", "-q", EGGVN, "compare", CASES], &STRATEGIES[..], &["--shard", "{}/3", "--json", &shard]];
    tool("parallel", &[&job.concat()[..], &[":::", "1", "2", "3"]].concat(), "").ok();
    let merge = |inputs: &[&str]| eggvn(&[&["compare", "--merge", "--json", "-"], inputs].concat(), "");
    assert_eq!(timeless(&merge(&[&scratch.path("")]).ok()), timeless(&whole));

    let [first, third] = ["1.json", "3.json"].map(|name| scratch.path(name));
    assert!(merge(&[&first, &third]).stderr.contains("shard 2/3 is missing"));
    assert!(merge(&[&first, &scratch.write("whole.json", &whole)]).refused().contains("both measure"));
    let other = scratch.write("other.json", compare(&["-", "--json", "-", "--clean-up", "none"]).ok());
    assert!(merge(&[&first, &other]).refused().contains("different settings"));
    assert!(merge(&[&scratch.write("new.json", r#"{"version": 2}"#)]).refused().contains("version 2"));
    assert!(merge(&[&scratch.write("cut.json", &whole[..100])]).refused().contains("cut.json is not the JSON"));
}

#[test]
fn a_bad_file_is_reported_in_its_rows() {
    let scratch = Scratch::new();
    let bad = scratch.write("bad.ll", "define oops");
    scratch.write("good.ll", PROGRAM);
    let outcome = compare(&[&scratch.path(""), "--json", "-"]);
    assert!(outcome.stderr.contains("warning: ") && outcome.stderr.contains("bad.ll:1:"));
    let study = timeless(&outcome.ok());
    assert!(study["rows"][2]["error"].as_str().unwrap().contains("bad.ll:1:"));
    assert_eq!(column(&study, "after"), json!([null, null, null, 3, 4, 3, 3, 3, 3]));
    assert!(compare(&[&bad]).refused().contains("nothing could be measured"));
}

#[test]
fn an_opt_that_fails_is_reported_in_its_rows() {
    let scratch = Scratch::new();
    let faults = [
        ("kill -SEGV $$", "signal: 11"),
        ("exec sleep 100", "timed out"),
        ("echo rubbish", "the output of opt:1:"),
        ("true", "wrote nothing"),
        ("sed 's/ret i32 0/ret i32 1/'", "no longer behaves"),
    ];
    for (script, complaint) in faults {
        let opt = scratch.script("opt", &format!("[ $1 = --version ] && exit\n{script}"));
        let timeout = if complaint == "timed out" { "1" } else { "100" };
        let study = timeless(&compare(&["-", "--json", "-", "--opt", &opt, "--timeout", timeout]).ok());
        assert_eq!(column(&study, "after"), json!([3, 4, null, 3, 3, null]));
        assert!(study["rows"][2]["error"].as_str().unwrap().contains(complaint), "{}", study["rows"][2]);
    }
}

#[test]
fn names_stay_text() {
    let scratch = Scratch::new();
    let module = PROGRAM.replace("@f", r#"@"</pre><script>alert(1)</script>""#).replace("@main", "@-SUM");
    scratch.write("=1+1,<b>.ll", module);
    let args = ["compare", "=1+1,<b>.ll", "--strategy", "awz", "--strategy", "newgvn<original>"];
    let outputs = ["--csv", "a.csv", "--html", "a.html", "--svg", "plots"];
    run(command(EGGVN).current_dir(scratch.path("")).args(args).args(outputs), "").ok();
    let (csv, page) = (scratch.read("a.csv"), scratch.read("a.html"));
    assert!(csv.starts_with("version,file,function,strategy,before,after,"));
    assert!(csv.contains("\n1,\"'=1+1,<b>.ll\",'-SUM,awz,3,3,"), "{csv}");
    assert!(page.contains("&lt;script&gt;alert(1)") && page.contains("=1+1,&lt;b&gt;.ll"));
    assert!(!page.contains("<script") && !page.contains("<original>"));
    let plot = scratch.read("plots/size.svg");
    assert!(plot.starts_with("<svg xmlns=") && plot.contains("newgvn&lt;original&gt;") && page.contains(&plot));
}

#[test]
fn the_page_is_self_contained_and_shows_the_gaps() {
    let page = compare(&["-", "--html", "-"]).ok();
    assert_eq!(page.matches("<svg ").count(), 6);
    assert!(["src=", "href=", "url(", "@import"].iter().all(|fetch| !page.contains(fetch)));
    assert!(page.contains("<code>@f</code>") && page.contains("%z = mul i32 %x, %x") && !page.contains("<code>@main"));
}

#[test]
fn bad_usage_is_refused_before_any_work() {
    let refusals: [(&[&str], &str); _] = [
        (&[CASES, "--shard", "0/2"], "from 1 to N"),
        (&[CASES, "--shard", "3/2"], "from 1 to N"),
        (&[CASES, "--strategy", "gvn"], "unknown pass `gvn`"),
        (&[CASES, "--csv", "missing/a.csv"], "no such folder"),
        (&["missing"], "cannot read missing"),
        (&["rules"], "no .ll or .bc file"),
    ];
    refusals.iter().for_each(|(args, complaint)| assert!(compare(args).refused().contains(complaint), "{args:?}"));
}

#[test]
fn rules_are_summed_over_files() {
    let scratch = Scratch::new();
    let example = std::fs::read(repo("examples/carry.ll")).unwrap();
    let [one, _] = ["a.ll", "b.ll"].map(|name| scratch.write(name, &example));
    let merges = |input: &str| {
        let flags = ["--strategy", "egraph", "--rules", "examples/carry.rules", "--json", "-", "--html"];
        let study = timeless(&eggvn(&[&["compare", input], &flags[..], &[&scratch.path("a.html")]].concat(), "").ok());
        assert_eq!(study["settings"]["rules"], json!(["examples/carry.rules"]));
        assert!(study["rows"][0]["nodes"].as_u64() > Some(0));
        let mut rules = study["rules"].as_array().unwrap().iter();
        rules.find(|rule| rule["rule"] == "sum-without-carry").unwrap()["merges"].as_u64().unwrap()
    };
    let once = merges(&one);
    assert!(once > 0 && merges(&scratch.path("")) == 2 * once);
    assert!(scratch.read("a.html").contains("<td>sum-without-carry</td>"));
}
