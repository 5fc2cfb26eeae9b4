//! The reader, the verifier and the writer: nothing is lost, layout does not matter, and bad input
//! gets a located error.

use std::fs;
use std::sync::LazyLock;

use eggvn::Pipeline;
use quickcheck::{Arbitrary, Gen, QuickCheck, Testable};
use rayon::prelude::*;

use crate::support::*;

static EVERYTHING: LazyLock<String> = LazyLock::new(|| fs::read_to_string(repo("tests/syntax/everything.ll")).unwrap());

fn rewritten(module: impl Into<Vec<u8>>) -> Result<String, String> {
    eggvn::read("in.ll", module).map(|module| eggvn::write(&module)).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_same(found: &str, expected: &str, what: &str) {
    let difference = found.lines().zip(expected.lines()).find(|(found, expected)| found != expected);
    assert!(found == expected, "{what}: found and expected differ at {difference:#?}");
}

/// LLVM must print the output just as it prints the input.
#[track_caller]
fn assert_round_trip(module: &str, what: &str) {
    let output = rewritten(module).unwrap_or_else(|error| panic!("{what}: {error}"));
    assert_same(&reprint(&output).ok(), &reprint(module).ok(), what);
    assert_same(&rewritten(&*output).unwrap(), &output, what);
}

fn check(cases: u64, property: impl Testable) {
    QuickCheck::new().rng(Gen::from_size_and_seed(12, 1)).tests(cases).max_tests(cases).quickcheck(property);
}

#[test]
fn every_construct_comes_back() {
    assert_round_trip(&EVERYTHING, "everything.ll");
    assert_round_trip("", "an empty module");
    // The command prints each function as soon as it can; the library holds the whole module.
    assert_same(&optimize("none", &*EVERYTHING), &rewritten(&**EVERYTHING).unwrap(), "eggvn opt");
}

#[test]
fn what_clang_writes_comes_back_and_can_be_optimized() {
    let flag_sets = [
        "-O0 -g -fno-discard-value-names",
        "-O2 -g -march=x86-64-v3 --target=x86_64-linux-gnu",
        "-O2 -Xclang -disable-llvm-passes -fsanitize=undefined -ffp-model=strict --target=x86_64-linux-gnu",
        "-O2 -flto=thin -fprofile-instr-generate -ffast-math",
        "-O2 --target=aarch64-linux-gnu -march=armv9-a",
        "-O1 -g --target=i686-pc-windows-msvc",
        "-Os --target=arm64-apple-macos14",
    ];
    let sources = [["tests/syntax/features.c", "-fexceptions"], ["tests/syntax/features.cpp", "-std=c++20"]];
    flag_sets.par_iter().for_each(|flags| {
        for source in sources {
            let args: Vec<&str> = flags.split(' ').chain(source).chain(["-S", "-emit-llvm", "-o", "-"]).collect();
            let module = tool("clang-22", &args, "").ok();
            assert_round_trip(&module, &args.join(" "));
            reprint(eggvn(&["opt", "-", "--verify-each", "--ignore-optnone"], module).ok()).ok();
        }
    });
}

#[test]
fn what_rustc_writes_comes_back() {
    for level in ["-Copt-level=0", "-Copt-level=2"] {
        let args = ["--edition=2024", "--crate-type=lib", "--emit=llvm-ir=-", "-g", level, "tests/syntax/features.rs"];
        assert_round_trip(&tool("rustc", &args, "").ok(), level);
    }
}

#[test]
fn old_syntax_comes_back_as_it_was() {
    let module = fs::read_to_string(repo("tests/syntax/llvm15.ll")).unwrap();
    let code = |text: &str| -> String {
        text.lines().filter(|line| !line.is_empty() && !line.starts_with(';')).collect::<Vec<_>>().join("\n")
    };
    assert_same(&code(&rewritten(&*module).unwrap()), &code(&module), "llvm15.ll");
}

#[test]
#[ignore = "needs llvm-15; tests/run runs it where apt has that package"]
fn llvm_15_reads_what_the_default_pipeline_makes_of_its_text() {
    let module = fs::read_to_string(repo("tests/syntax/llvm15.ll")).unwrap();
    tool("opt-15", &["-S", "-passes=verify"], optimize("default", module)).ok();
}

#[test]
fn what_is_unknown_passes_through_and_stays_in_place() {
    let module = "define i32 @f(ptr future(3) %p, i32 %a) novel {
  %dead = add i32 %a, 1
  %before = load i32, ptr %p
  %x = frobnicate twice i32 %a, <{ i8 }> zeroinitializer, !note !{}
  flush ptr %p
  %after = load i32, ptr %p
  %y = add i32 %x, %before
  %z = add i32 %y, %after
  ret i32 %z
}
";
    assert_eq!(rewritten(module).unwrap(), module);
    assert_eq!(optimize("newgvn,dce", module), module.replace("  %dead = add i32 %a, 1\n", ""));
}

#[test]
fn a_taken_address_follows_its_block_when_numbers_change() {
    let module = "@to = global ptr blockaddress(@f, %3)
        define ptr @g() {
          ret ptr blockaddress(@f, %3)
        }
        define void @f(ptr %0) {
          %2 = add i32 1, 2
          indirectbr ptr %0, [label %3]
        3:
          ret void
        }";
    let output = reprint(optimize("dce", module)).ok();
    assert!(output.matches("blockaddress(@f, %2)").count() == 2 && !output.contains("add i32"), "{output}");
}

#[test]
fn without_a_data_layout_sizes_are_those_that_lli_uses() {
    let module = r#"@format = constant [4 x i8] c"%ld\00"
        declare i32 @printf(ptr, ...)
        define i32 @main() {
          %end = getelementptr { i8, i64, i8, i128 }, ptr null, i64 1
          %size = ptrtoint ptr %end to i64
          call i32 (ptr, ...) @printf(ptr @format, i64 %size)
          ret i32 0
        }"#;
    assert_eq!(lli(&optimize("default", module)).ok(), "48");
    assert_eq!(eggvn(&["run", "-"], module).ok(), "48");
    assert_eq!(eggvn(&["run", "-"], format!("target datalayout = \"e\"\n{module}")).ok(), "32");
}

#[test]
fn use_list_order_is_dropped() {
    let body = "define i32 @f(i32 %a) {\n  %b = add i32 %a, %a\n  ret i32 %b\n";
    assert_eq!(rewritten(format!("{body}  uselistorder i32 %a, {{ 1, 0 }}\n}}\n")), Ok(format!("{body}}}\n")));
}

#[test]
fn bytes_that_are_not_utf8_keep_their_value() {
    let output = rewritten(*b"; caf\xE9\n@s = constant [2 x i8] c\"\xE9\xFF\"\n");
    assert_eq!(output.unwrap(), "@s = constant [2 x i8] c\"\\E9\\FF\"\n");
}

#[test]
fn files_as_editors_save_them_give_the_same_output() {
    let (clean, expected) = (&*EVERYTHING, rewritten(&**EVERYTHING).unwrap());
    let each_line = |change: fn(&str) -> String| clean.lines().map(change).collect::<String>();
    for (what, variant) in [
        ("a byte-order mark", format!("\u{feff}{clean}")),
        ("CRLF", clean.replace('\n', "\r\n")),
        ("CR", clean.replace('\n', "\r")),
        ("no last newline", clean.trim_end().into()),
        ("tabs", clean.replace("\n  ", "\n\t")),
        ("no indentation", each_line(|line| format!("{}\n", line.trim()))),
        ("comments", each_line(|line| format!("{line} ; größe }} \" define\n"))),
        ("one line", each_line(|line| if line.starts_with(';') { String::new() } else { format!("{line} ") })),
    ] {
        assert_same(&rewritten(variant).unwrap_or_else(|error| panic!("{what}: {error}")), &expected, what);
    }
}

/// The fixture, cut at the blanks outside its strings.
fn words() -> Vec<&'static str> {
    let (mut quoted, code) = (false, EVERYTHING.split_once('\n').unwrap().1);
    let is_gap = |it: char| {
        quoted ^= it == '"';
        !quoted && it.is_whitespace()
    };
    code.split(is_gap).filter(|word| !word.is_empty()).collect()
}

#[test]
fn any_layout_gives_the_same_output() {
    fn property(seed: u64) -> bool {
        let mut random = Gen::from_size_and_seed(1, seed);
        let gaps = [" ", " ", "\n", "\t", "  \r\n  ", " ; a \"comment\" {\n", " /* ; ) */ "];
        let text: String = words().into_iter().flat_map(|word| [word, random.choose(&gaps).unwrap()]).collect();
        assert_same(&rewritten(text).unwrap(), &rewritten(&**EVERYTHING).unwrap(), "another layout");
        true
    }
    check(50, property as fn(u64) -> bool);
}

#[test]
fn any_names_and_constants_come_back() {
    fn property(seed: u64) -> bool {
        let mut random = Gen::from_size_and_seed(12, seed);
        let escaped = |bytes: &[u8]| bytes.iter().map(|byte| format!("\\{byte:02x}")).collect::<String>();
        let function = |index: usize| {
            let (bytes, int, single, double) = <(Vec<u8>, i128, f32, f64)>::arbitrary(&mut random);
            let name = escaped(&bytes.iter().map(|&byte| byte.max(1)).collect::<Vec<_>>());
            let (width, length, text) = (u16::from(u8::arbitrary(&mut random)) + 1, bytes.len(), escaped(&bytes));
            let (single, double) = (f64::from(single).to_bits(), double.to_bits());
            format!(
                "define void @\"{name}.{index}\"(ptr %\"{name}p\") {{
                 \"{name}b\":
                   store i{width} {int}, ptr %\"{name}p\"
                   store float 0x{single:X}, ptr %\"{name}p\"
                   store double 0x{double:X}, ptr %\"{name}p\"
                   store [{length} x i8] c\"{text}\", ptr @\"{name}.{index}\"
                   ret void
                 }}\n"
            )
        };
        assert_round_trip(&(0..200).map(function).collect::<String>(), "random constants");
        true
    }
    check(5, property as fn(u64) -> bool);
}

/// What is accepted is read again as the same once it is written, and the passes can cope with it.
fn is_read_or_refused(text: Vec<u8>) -> bool {
    static PIPELINE: LazyLock<Pipeline> = LazyLock::new(|| Pipeline::parse("default").unwrap().verify_each(true));
    match eggvn::read("in.ll", text).map_err(|error| error.to_string()) {
        Ok(mut module) => {
            let output = eggvn::write(&module);
            PIPELINE.run(&mut module).unwrap();
            rewritten(&*output) == Ok(output) && rewritten(eggvn::write(&module)).is_ok()
        }
        Err(message) => message.starts_with("in.ll:") && message.ends_with('^'),
    }
}

#[test]
fn mutated_words_never_panic() {
    fn property(edits: Vec<(usize, usize, u8)>) -> bool {
        let mut words = words();
        for &(at, from, kind) in edits.iter().take(2) {
            let (at, from) = (at % words.len(), from % words.len());
            match kind % 4 {
                0 => drop(words.remove(at)),
                1 => words.insert(at, words[from]),
                2 => words.swap(at, from),
                _ => words[at] = words[from],
            }
        }
        is_read_or_refused(words.join(" ").into())
    }
    check(3000, property as fn(_) -> bool);
}

#[test]
fn mutated_bytes_never_panic() {
    fn property(at: usize, byte: u8, cut: bool) -> bool {
        let mut text = EVERYTHING.clone().into_bytes();
        let at = at % text.len();
        text[at] = byte;
        text.truncate(if cut { at + 1 } else { text.len() });
        is_read_or_refused(text)
    }
    check(3000, property as fn(_, _, _) -> bool);
}

/// `module` has a `«` where the error must point.
#[track_caller]
fn assert_fault(module: &str, cause: &str) {
    let (before, _) = module.split_once('«').expect("the fault is marked");
    let (line, column) = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
    let module = module.replace('«', "");
    let message = eggvn(&["opt", "-"], &module).refused();
    let expected = format!("<stdin>:{line}:{column}: ");
    assert!(message.starts_with(&expected) && message.contains(cause), "not `{expected}{cause}`:\n{message}");
    assert_eq!(message.lines().nth(1), module.lines().nth(line - 1), "the source line");
}

#[test]
fn faults_in_a_body_are_located() {
    for (body, cause) in [
        ("ret i32 «%y", "`%y` is undefined"),
        ("br label «%gone", "`%gone` is undefined"),
        ("call void «@gone()\nret i32 0", "`@gone` is undefined"),
        ("ret i32 0, !dbg «!4", "`!4` is undefined"),
        ("%p = alloca «%gone\nret i32 0", "`%gone` is undefined"),
        ("«%a = add i32 1, 2\nret i32 0", "defined twice"),
        ("%5 = add i32 1, 2\n«%3 = add i32 1, 2\nret i32 0", "out of order"),
        ("«%x = add i32 %x, 1\nret i32 %x", "does not dominate"),
        ("br i1 %c, label %t, label %j\nt:\n%x = add i32 %a, 1\nbr label %j\nj:\n«ret i32 %x", "does not dominate"),
        ("%x = add i64 «%a, 1\nret i32 0", "type mismatch"),
        ("«%x = fadd i32 %a, %a\nret i32 0", "type mismatch"),
        ("«%x = zext i32 %a to i8\nret i32 0", "type mismatch"),
        ("«%x = load i32, i32 %a\nret i32 0", "type mismatch"),
        ("«ret i1 %c", "the function returns `i32`"),
        ("ret i32 «1.5", "type mismatch"),
        ("store [2 x i8] «c\"abc\", ptr null\nret i32 0", "has type `[3 x i8]`"),
        ("«%x = getelementptr { i8 }, ptr null, i32 0, i32 1\nret i32 0", "do not fit"),
        ("«%x = and nsw i32 %a, 1\nret i32 0", "flags"),
        ("%x = add i32 %a, 1\n«}", "terminator"),
        ("«br label %entry", "entry block"),
        ("br label %j\nj:\n«%x = phi i32 [ 0, %j ]\nret i32 %x", "entries"),
        (
            "br i1 %c, label %j, label %j\nj:\n«%x = phi i32 [ 0, %entry ], [ 1, %entry ]\nret i32 %x",
            "different values",
        ),
        ("«switch i32 %a, label %j [ i32 1, label %j i32 1, label %j ]\nj:\nret i32 0", "same case twice"),
        ("%x = load i32, «i32* null\nret i32 %x", "opt -S old.ll -o new.ll"),
        ("ret i32«\u{a0}0", "U+00A0"),
    ] {
        assert_fault(&format!("define i32 @f(i32 %a, i1 %c) {{\nentry:\n{body}\n}}\n"), cause);
    }
}

#[test]
fn faults_at_the_top_level_are_located() {
    for (module, cause) in [
        ("«#include <stdio.h>\nint main(void) { return 0; }", "clang -S -emit-llvm"),
        ("/* C */\n«int main(void) { return 0; }", "clang -S -emit-llvm"),
        ("define i32 @f() «{\n  ret i32", "the text ends"),
        ("define i32 @f()«", "the text ends"),
        ("@s = constant [3 x i8] c«\"ab", "the text ends"),
        ("!0 = !DILocation(line: 1, scope: «!1)", "`!1` is undefined"),
        ("%s = type { i8 }\ndeclare void @f(«%s*)", "typed pointers"),
        ("%s = type { «%s* }", "typed pointers"),
        ("%s = type { «%s }", "contains itself"),
        ("declare void @f()\ndeclare void «@f()", "defined twice"),
        ("declare «label @f()", "no function can return"),
        ("define i32«", "the function's name"),
        ("declare void @f()\ndefine ptr @g() { ret ptr blockaddress(@f, «%b) }", "defined in this module"),
        ("define ptr @g() { ret ptr blockaddress(@g, «%b) }", "no block `%b`"),
        ("@g = global «i99999999 0", "bits"),
        ("target datalayout = «\"p:0\"", "data layout"),
    ] {
        assert_fault(module, cause);
    }
}

#[test]
fn a_binary_is_named_as_one() {
    for binary in [&b"\x7FELF\x02\x01\x01\0\0\x1B[2J\xFF"[..], b"A long header, then \x1B[2J\0\xFF"] {
        let message = eggvn(&["opt", "-"], binary).refused();
        assert!(message.starts_with("<stdin>:1:1: this is a binary file") && !message.contains('\x1B'), "{message}");
    }
}

#[test]
fn a_file_cut_anywhere_is_refused_unless_llvm_takes_it_too() {
    let module = tool("clang-22", &["-g", "-O1", "-S", "-emit-llvm", "-o", "-", "examples/redundant.c"], "").ok();
    let first_body = module.find("define").unwrap();
    let cuts: Vec<usize> = (first_body + 1..module.len() - 1).step_by(13).collect();
    cuts.into_par_iter().filter(|&cut| rewritten(&module[..cut]).is_ok()).for_each(|cut| {
        reprint(&module[..cut]).ok();
    });
}

#[test]
fn nesting_has_a_limit() {
    let shapes: [fn(usize) -> String; 6] = [
        |n| format!("@g = external global {}i8{}", "[1 x ".repeat(n), "]".repeat(n)),
        |n| format!("@g = external global {}i8{}", "<{ ".repeat(n), " }>".repeat(n)),
        |n| format!("@g = global {}ptr @g{}", "ptr getelementptr (i8, ".repeat(n), ", i64 1)".repeat(n)),
        |n| format!("!0 = {}{}", "!{".repeat(n), "}".repeat(n)),
        |n| format!("define void @f() {{ alloca {}i8{} ret void }}", "[1 x ".repeat(n), "]".repeat(n)),
        |n| {
            (0..n).map(|at| format!("%{at} = type {{ %{} }}\n", at + 1)).collect::<String>()
                + &format!("%{n} = type {{}}")
        },
    ];
    for shape in shapes {
        optimize("default", shape(500));
        let message = eggvn(&["opt", "-"], shape(200_000)).refused();
        assert!(message.contains("limit of 512 levels") && message.len() < 500, "{message}");
    }
}
