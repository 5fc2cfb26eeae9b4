//! The pass plugin, in the real `opt` and `clang`.

use std::fs;
use std::sync::LazyLock;

use crate::support::*;

/// Built once, and kept with the other build products.
static PLUGIN: LazyLock<String> = LazyLock::new(|| {
    let mut plugin = command(EGGVN);
    plugin.args(["plugin", "--for", "opt-22"]).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    run(&mut plugin, "").ok().trim_end().into()
});

/// `j` is always `2 * i`, which -O2 does not see by itself.
const HIDDEN_ZERO: &str = "unsigned f(unsigned *a) {
    unsigned i = 0, j = 0;
    while (a[i]) { unsigned step = a[i]; i += step; j += 2 * step; }
    return j - 2 * i;
}";
const SUM_AND_BACK: &str = "define i32 @f(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  %back = sub i32 %sum, %b
  ret i32 %back
}";

fn opt(passes: &str, flags: &str, module: impl AsRef<[u8]>) -> Outcome {
    let args = [&format!("-load-pass-plugin={}", *PLUGIN), &format!("-passes={passes}"), "-S"];
    run(command("opt-22").args(args).env("EGGVN_FLAGS", flags), module)
}

fn clang(args: &[&str], flags: &str, source: &str) -> Outcome {
    run(command("clang-22").arg(format!("-fpass-plugin={}", *PLUGIN)).args(args).env("EGGVN_FLAGS", flags), source)
}

#[test]
fn it_is_a_function_pass_anywhere_in_a_list() {
    for passes in [
        "eggvn<egraph+pre>",
        "cgscc(function(eggvn<shrink<copy=2;no-regions>+egraph>)),globaldce",
        "eggvn",
        "globalopt,eggvn<egraph>",
        "cgscc(inline,eggvn<egraph>)",
        "eggvn<egraph>,loop-mssa(licm)",
    ] {
        assert!(opt(passes, "", SUM_AND_BACK).ok().contains("ret i32 %a"), "{passes}");
    }
    for (passes, flags) in [("eggvn<dce>", ""), ("eggvn", "--passes dce"), ("eggvn<egraph>", "--no-builtin-rules")] {
        assert!(opt(passes, flags, SUM_AND_BACK).ok().contains("ret i32 %back"), "{passes} {flags}");
    }
    // Only a standard pipeline that does not name eggvn gets it in `gvn`'s place.
    let numbers = |passes| opt(passes, "--time-passes", SUM_AND_BACK).stderr.contains("egraph.number");
    assert!(numbers("default<O2>") && !numbers("gvn") && !numbers("default<O2>,function(eggvn<dce>)"));
}

#[test]
fn bad_lists_and_flags_are_errors() {
    for (passes, flags, cause) in [
        ("eggvn<egraph+guess>", "", "unknown pass `guess`"),
        ("eggvn<llvm<gvn>>", "", "whole module"),
        ("eggvn<egraph>", "--wrong", "EGGVN_FLAGS"),
        ("eggvn<egraph>", "--remarks -", "needs a file"),
        ("default<O2>", "--passes guess", "unknown pass `guess`"),
    ] {
        let outcome = opt(passes, flags, SUM_AND_BACK);
        assert!(outcome.status == Some(1) && outcome.stderr.contains(cause), "{outcome:?}");
    }
    assert!(eggvn(&["plugin", "--for", "/nowhere/opt"], "").refused().contains("llvm-config"));
}

#[test]
fn in_clang_it_runs_beside_gvn_or_in_its_place() {
    let compile = |level, flags| {
        let outcome = clang(
            &[level, "-xc", "-", "-S", "-emit-llvm", "-o-", "-Xclang", "-fdebug-pass-manager"],
            flags,
            HIDDEN_ZERO,
        );
        let ran_gvn = outcome.stderr.contains("Running pass: GVNPass");
        (outcome.ok().contains("ret i32 0"), ran_gvn)
    };
    assert_eq!(compile("-O2", ""), (true, true));
    assert_eq!(compile("-O2", "--replace-gvn"), (true, false));
    assert_eq!(compile("-O2", "--replace-gvn --passes none"), (false, false));
    assert_eq!(compile("-O1", ""), (false, false));
}

/// The excerpt of a function must tell eggvn all that the module does, and lose nothing on the way back.
#[test]
fn a_function_comes_back_as_it_does_from_a_whole_module() {
    let scratch = Scratch::new();
    let mut files = ir_files("tests/ir/meanings");
    let traps = ["null-has-other-names", "semantic-interposition", "invoke-acts-before-both-edges"];
    files.extend(traps.map(|name| repo(&format!("tests/ir/traps/{name}.ll"))));
    files.push(repo("tests/syntax/everything.ll"));
    for (source, standard) in [("features.c", "-std=gnu17"), ("features.cpp", "-std=c++20")] {
        let (source, ir) = (format!("tests/syntax/{source}"), scratch.path(&format!("{source}.ll")));
        tool(
            "clang-22",
            &["-g", "-O2", "-Xclang", "-disable-llvm-passes", "-w", standard, "-S", "-emit-llvm", &source, "-o", &ir],
            "",
        )
        .ok();
        files.push(ir.into());
    }
    // The order of predecessors and of declarations is free.
    let lines = |module: String| {
        let mut lines: Vec<String> = module.lines().map(|line| line.split("; preds").next().unwrap().into()).collect();
        lines.sort();
        lines
    };
    for file in files {
        let module = reprint(fs::read(&file).unwrap()).ok();
        let inside = opt("function(eggvn<mem2reg+egraph+pre+shrink>),verify", "", &module).ok();
        let outside = reprint(optimize("mem2reg,egraph,pre,shrink", &module)).ok();
        assert_eq!(lines(inside), lines(outside), "{}", file.display());
    }
}

#[test]
fn programs_run_with_eggvn_in_gvns_place() {
    let source = r#"
        extern "C" int printf(const char *, ...);
        struct Pair { long a[4]; };
        __attribute__((noinline)) Pair next(Pair p) { if (p.a[0] > 3) throw p; p.a[0]++; p.a[3] += p.a[0]; return p; }
        __attribute__((noinline)) int run(const char *code, int x, int y) {
          static void *table[] = {&&add, &&back, &&halt};
          goto *table[*code++];
          add: x = (x + y) - y + 1; goto *table[*code++];
          back: x = (x ^ y) ^ x; goto *table[*code++];
          halt: return x;
        }
        int main(int count, char **) {
          Pair p = {{count}};
          try { for (;;) p = next(p); } catch (Pair last) { printf("%ld %d\n", last.a[3], run("\0\1\0\2", count, 40)); }
        }"#;
    let scratch = Scratch::new();
    let program = scratch.path("program");
    let args = ["-O2", "-g", "-fverify-intermediate-code", "-xc++", "-", "-lstdc++", "-o", &program];
    let built = clang(&args, "--replace-gvn --passes default --stats", source);
    assert!(built.stderr.contains("operations after") && !built.stderr.contains("warning"), "{built:?}");
    built.ok();
    assert_eq!(tool(&program, &[], "").ok(), "9 41\n");
}

#[test]
fn only_a_declared_function_is_the_librarys() {
    let fresh = "define i32 @f() {\n %p = call ptr @calloc(i64 1, i64 4)\n %v = load i32, ptr %p\n ret i32 %v\n}\n";
    let own = "@pool = global i32 7\ndefine ptr @calloc(i64 %n, i64 %m) {\n ret ptr @pool\n}";
    assert!(opt("eggvn<egraph>", "", format!("{fresh}declare ptr @calloc(i64, i64)")).ok().contains("ret i32 0"));
    assert!(opt("eggvn<egraph>", "", format!("{fresh}{own}")).ok().contains("ret i32 %v"));
}

#[test]
fn numbered_types_and_ifuncs_survive() {
    let module = "%0 = type { i32, i32 }
        @chosen = ifunc void (), ptr @choose
        define ptr @choose() { ret ptr null }
        define %0 @f(%0 %pair, i32 %x) {
          %same = add i32 %x, 0
          call void dso_local_equivalent @chosen()
          %r = insertvalue %0 %pair, i32 %same, 0
          ret %0 %r
        }";
    assert!(opt("eggvn<egraph>", "", module).ok().contains("%pair, i32 %x, 0"));
}
