//! What makes a study fair and fit for a paper: labels, honest sums, native runs, tables and plots.

use serde_json::{Value, json};

use crate::support::*;

/// It prints its first argument and the first byte of its input, as numbers, and their product twice over.
const PROGRAM: &str = r#"@format = constant [10 x i8] c"%d %d %d\0A\00"
    declare i32 @printf(ptr, ...)
    declare i32 @getchar()
    declare i32 @atoi(ptr)
    define i32 @main(i32 %argc, ptr %argv) {
      %slot = getelementptr ptr, ptr %argv, i64 1
      %word = load ptr, ptr %slot
      %a = call i32 @atoi(ptr %word)
      %b = call i32 @getchar()
      %x = mul i32 %a, %b
      %y = mul i32 %b, %a
      %sum = add i32 %x, %y
      call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %sum)
      %is_expected = icmp eq i32 %sum, 910
      br i1 %is_expected, label %done, label %trap
    trap:
      call void @llvm.trap()
      unreachable
    done:
      ret i32 0
    }
    declare void @llvm.trap()"#;

/// A function in which `count` additions are there twice, once commuted.
fn repetitive(count: usize) -> String {
    let twins = (0..count).map(|at| {
        format!("%a{at} = add i32 %x, {at}\n%b{at} = add i32 {at}, %x\ncall void @use(i32 %a{at}, i32 %b{at})\n")
    });
    format!("declare void @use(i32, i32)\ndefine void @f(i32 %x) {{\n{}ret void\n}}", twins.collect::<String>())
}

fn compare_in(scratch: &Scratch, args: &[&str]) -> Outcome {
    let mut eggvn = command(EGGVN);
    eggvn.current_dir(scratch.path("")).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    run(eggvn.arg("compare").args(args), "")
}

fn strategies<'a>(texts: &[&'a str]) -> Vec<&'a str> {
    texts.iter().flat_map(|&text| ["--strategy", text]).collect()
}

fn field(records: &Value, name: &str) -> Value {
    records.as_array().unwrap().iter().map(|record| record[name].clone()).collect()
}

/// The cells of the first line of a table that starts with `label`.
fn cells<'t>(table: &'t str, label: &str) -> Vec<&'t str> {
    let mut rows = table.lines().map(|line| line.split('|').skip(1).map(str::trim).collect::<Vec<_>>());
    rows.find(|cells| cells.first() == Some(&label)).unwrap_or_else(|| panic!("no {label} in\n{table}"))
}

#[test]
fn each_strategy_has_its_own_label_and_flags() {
    let scratch = Scratch::new();
    scratch.write("in.ll", "define i8 @f(i8 %a) {\n %x = mul i8 %a, 1\n %y = xor i8 %x, 0\n ret i8 %y\n}");
    scratch.write("my mul.rules", "(equal times-one (mul ?x 1) ?x)");
    scratch.write("xor.rules", "(equal xor-zero (xor ?x 0) ?x)");
    let texts = [
        "shared=egraph<rounds=3>",
        "both of them=egraph --rules 'my mul.rules'",
        "egraph --disable-rule xor-zero",
        "theirs=llvm:instsimplify",
    ];
    let shared = ["in.ll", "--no-builtin-rules", "--rules", "xor.rules", "--json", "-"];
    let study: Value =
        serde_json::from_str(&compare_in(&scratch, &[&shared, &*strategies(&texts)].concat()).ok()).unwrap();
    assert_eq!(field(&study["rows"], "strategy"), json!(["shared", "both of them", texts[2], "theirs"]));
    assert_eq!(field(&study["rows"], "after"), json!([2, 1, 3, 1]));
    assert_eq!(study["settings"]["definitions"]["both of them"], "egraph --rules 'my mul.rules'");

    let refusals: [(&[&str], &str); _] = [
        (&["a=awz", "a=scc"], "two strategies are called `a`"),
        (&["a=awz --bogus"], "in the strategy `a`: unexpected argument '--bogus'"),
        (&["a=awz --rules 'x"], "quote is not closed"),
        (&["a=awz --threads 2"], "whole command"),
        (&["=awz"], "empty name"),
    ];
    for (texts, complaint) in refusals {
        let error = compare_in(&scratch, &[&["in.ll"], &*strategies(texts)].concat()).refused();
        assert!(error.contains(complaint), "{error}");
    }
}

/// Summed over its own files, the weaker strategy would win, as it fails where there is nothing to gain.
#[test]
fn a_file_that_one_strategy_fails_on_is_left_out_for_all() {
    let scratch = Scratch::new();
    scratch.write("easy.ll", repetitive(4));
    scratch.write("hard.ll", repetitive(40).replace("add i32 %x", "sub i32 %x").replace("@f", "@hard"));
    let picky = "picky=awk '/@hard/ { exit 3 } 1'";
    let flags = [".", "--outside-pass", picky, "--outside-pass", "broken=false", "--svg", "plots", "--html", "a.html"];
    let table = compare_in(&scratch, &[&flags, &*strategies(&["dvnt", "dvnt,picky", "broken"])].concat()).ok();
    assert_eq!(cells(&table, "dvnt")[1..5], cells(&table, "dvnt,picky")[1..5]);
    assert_eq!(cells(&table, "dvnt")[1..3], ["1", "13"]);
    assert!(table.contains("broken finished no file"), "{table}");
    for text in
        [table, scratch.read("plots/size.svg"), scratch.read("plots/size-by-program.svg"), scratch.read("a.html")]
    {
        assert!(text.contains("covers 1 of 2 files") && text.contains("hard.ll: dvnt,picky failed"), "{text}");
    }
}

#[test]
fn executed_says_which_programs_it_covers() {
    let scratch = Scratch::new();
    scratch.write("library.ll", repetitive(1));
    scratch.write("reads.ll", PROGRAM);
    scratch.write("runs.ll", PROGRAM.replace("call i32 @getchar()", "add i32 0, 65"));
    let table = compare_in(&scratch, &[".", "--strategy", "dvnt", "--args", "runs=7", "--args", "reads.ll=7"]).ok();
    assert!(table.contains("executed covers 1 of 3 files"), "{table}");
    assert!(
        table.contains("library.ll: there is no @main") && table.contains("reads.ll: it needs @getchar"),
        "{table}"
    );
    assert_eq!(cells(&table, "dvnt")[5..7], ["0.818", "1"]);
    assert!(compare_in(&scratch, &[".", "--args", "run=7"]).refused().contains("no input is called `run`"));
}

#[test]
fn native_programs_are_built_checked_counted_and_timed() {
    let scratch = Scratch::new();
    scratch.write("library.ll", repetitive(1));
    scratch.write("product.ll", PROGRAM.replace("@atoi", "@number"));
    scratch.write("unlinked.ll", PROGRAM.replace("@atoi", "@nowhere"));
    scratch.write("number.cpp", "#include <stdlib.h>\nextern \"C\" int number(char *text) { return atoi(text); }");
    scratch.write("input", "A");
    let passes = [
        "wrong=sed 's/%d %d %d/%d,%d,%d/'",
        "slow=sed '/@getchar()$/s/.*%b.*/&\\n store volatile ptr %word, ptr %slot/'",
    ];
    let flags = [
        &[".", "--native", "--runs", "3", "--steps", "0", "--json", "study.json", "--svg", "plots"][..],
        &["--args", "product=7", "--stdin", "product=input", "--link", "product=number.cpp"],
        &["--outside-pass", passes[0], "--outside-pass", passes[1]],
        &strategies(&["none", "slow", "wrong"]),
    ];
    let table = compare_in(&scratch, &flags.concat()).ok();
    assert!(table.contains("unlinked.ll: it cannot be built: undefined reference to `nowhere'"), "{table}");
    // `wrong` finished the other two files, so the program that it broke counts for none.
    assert!(table.contains("product.ll: wrong failed: the executable no longer behaves"), "{table}");

    let study: Value = serde_json::from_str(&scratch.read("study.json")).unwrap();
    let [none, slow, wrong, unlinked, ..] = &study["programs"].as_array().unwrap()[..] else { panic!("{study:#}") };
    assert_eq!((&none["file"], &none["strategy"]), (&json!("./product.ll"), &json!("none")));
    assert!(none["instructions"].as_u64() > Some(1000) && none["seconds"].as_f64() > Some(0.0), "{none}");
    assert!(none["code_bytes"].as_u64() > Some(20) && slow["code_bytes"].as_u64() > none["code_bytes"].as_u64());
    assert_eq!(slow["samples"].as_array().unwrap().len(), 3);
    assert!(slow["within_noise"].is_boolean() && none["within_noise"].is_null() && slow["margin"].is_f64());
    assert!([wrong, unlinked].iter().all(|it| it["error"].is_string() && it["instructions"].is_null()));
}

/// Each program's rounds are slow and fast together. Only `quick` differs by more than that leaves.
#[test]
fn a_difference_within_the_noise_is_marked() {
    let scratch = Scratch::new();
    scratch.write("a_b.ll", repetitive(4));
    let made = compare_in(
        &scratch,
        &[&["a_b.ll", "--json", "-"], &*strategies(&["base=awz", "quick=dvnt", "50%|x=scc"])].concat(),
    );
    let mut study: Value = serde_json::from_str(&made.ok()).unwrap();
    let program = |strategy, code: u64, samples: [f64; 3]| json!({ "file": "a_b.ll", "strategy": strategy, "code_bytes": code, "samples": samples });
    study["settings"]["native"] = json!({ "runs": 3, "counter": null });
    study["programs"] = json!([
        program("base", 200, [1.0, 2.0, 4.0]),
        program("quick", 100, [0.5, 1.1, 1.8]),
        program("50%|x", 200, [1.1, 1.8, 4.1]),
    ]);
    scratch.write("study.json", study.to_string());
    let outputs = ["--merge", "study.json", "--markdown", "a.md", "--latex", "a.tex", "--svg", "plots"];
    let tables = compare_in(&scratch, &outputs).ok();
    let native = tables.split_once("\n\n").unwrap().1;
    assert_eq!(cells(native, "quick")[1..5], ["1", "0.500", "-", "0.498 [0.388, 0.639]"]);
    assert!(native.contains("~1.005 ["), "{native}");
    assert!(scratch.read("plots/seconds-by-program.svg").contains("geometric mean"));

    let (markdown, latex) = (scratch.read("a.md"), scratch.read("a.tex"));
    assert!(markdown.contains(r"| 50%\|x ") && markdown.contains(r"| a\_b.ll "), "{markdown}");
    assert!(
        latex.contains(r"file & base & quick & 50\%$|$x \\") && latex.contains(r"a\_b.ll & 1.000 & 0.500"),
        "{latex}"
    );
}

#[test]
fn no_two_strategies_share_a_colour() {
    let scratch = Scratch::new();
    scratch.write("in.ll", repetitive(4));
    let texts: Vec<_> = (0..20).map(|number| format!("--strategy=s{number}=dvnt")).collect();
    compare_in(
        &scratch,
        &["in.ll", "--svg", "plots"].into_iter().chain(texts.iter().map(|it| &**it)).collect::<Vec<_>>(),
    )
    .ok();
    let plot = scratch.read("plots/size.svg");
    let bars = plot.lines().filter(|line| line.starts_with("<rect x="));
    let colours: std::collections::HashSet<_> = bars.filter_map(|bar| Some(bar.split_once("fill=")?.1)).collect();
    assert_eq!(colours.len(), 20);
}

#[test]
fn the_slot_of_gvn_in_o2_can_be_studied() {
    let scratch = Scratch::new();
    // In -O2, only `gvn` and its stand-ins forward a stored value through a join.
    let module = "declare i1 @more(i32, i32)
        define i32 @f(i32 %a, ptr %p, i1 %c) {
        entry:
          br i1 %c, label %then, label %else
        then:
          store i32 %a, ptr %p
          br label %join
        else:
          call i1 @more(i32 0, i32 0)
          store i32 %a, ptr %p, align 1
          call i1 @more(i32 1, i32 0) memory(inaccessiblemem: readwrite)
          br label %join
        join:
          %x = load i32, ptr %p
          %y = udiv i32 %x, 77
          ret i32 %y
        }";
    scratch.write("in.ll", module);
    scratch.write("false.rules", "(equal nothing-left (udiv ?x 77) 0)");
    let more = ["llvm<eggvn<egraph+dce>>", "flags=llvm<eggvn<egraph>> --unchecked-rules --rules false.rules"];
    let json = compare_in(&scratch, &[&["in.ll", "--gvn-slot", "--json", "-"], &*strategies(&more)].concat()).ok();
    let study: Value = serde_json::from_str(&json).unwrap();
    let names = ["O2<gvn>", "O2<newgvn>", "O2<eggvn<egraph,pre>>", "O2<none>", more[0], "flags"];
    assert_eq!(field(&study["rows"], "strategy"), json!(names));
    let sizes: Vec<_> = study["rows"].as_array().unwrap().iter().map(|row| row["after"].as_u64().unwrap()).collect();
    assert!(sizes[0] < sizes[3] && sizes[2] < sizes[3] && sizes[5] < sizes[4], "{sizes:?}");
    assert_eq!(study["settings"]["clean_up"], "none");
}
