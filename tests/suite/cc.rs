//! `eggvn cc`, held against clang itself.

use crate::support::*;

const MAIN: &str = r#"
    #include <stdio.h>
    #include "twice.h"
    int main(int count, char **words) { printf("%d\n", twice(count + 20, 2)); }"#;
const TWICE: &str = "int twice(int a, int b) { return a * b; }";
const CXX: &str = r#"
    #include <stdexcept>
    extern "C" int printf(const char *, ...), twice(int, int);
    int main() {
      try { throw std::runtime_error("caught"); } catch (std::exception &e) { printf("%s %d\n", e.what(), twice(3, 2)); }
    }"#;

fn project() -> Scratch {
    let scratch = Scratch::new();
    let files = [("main.c", MAIN), ("twice.h", "int twice(int, int);"), ("twice.c", TWICE), ("app.cpp", CXX)];
    for (name, contents) in files {
        scratch.write(name, contents);
    }
    scratch
}

/// Runs a shell script in the project, with `$CC` set to `eggvn cc`.
fn shell(project: &Scratch, script: &str) -> Outcome {
    let mut shell = command("sh");
    shell.args(["-ec", script]).current_dir(project.path("")).env("CC", format!("{EGGVN} cc"));
    run(shell.env("EGGVN_CLANG", "clang-22").env_remove("EGGVN_FLAGS").env_remove("EGGVN_WHEN"), "")
}

#[test]
fn several_sources_are_compiled_and_linked() {
    let script = r#"
        mkdir tmp
        for flags in -O0 '-O2 -g' '-O1 -flto=thin -c' -save-temps; do TMPDIR=tmp $CC $flags main.c twice.c; ./a.out; done
        ls tmp"#;
    let outcome = shell(&project(), script);
    assert_eq!(outcome.stderr, "");
    assert_eq!(outcome.ok(), "42\n".repeat(4));
}

#[test]
fn bitcode_for_the_linker_has_its_summary_and_is_instrumented_once() {
    let project = project();
    project.write("cell.c", "int get(int *cell) { return *cell; }");
    for flags in ["-flto=thin", "-flto", "-flto=thin -fsanitize=thread"] {
        let marks = |compiler: &str| {
            let script = format!(
                "{compiler} -O2 {flags} -c cell.c
                 llvm-bcanalyzer-22 cell.o | grep -o '[A-Z_]*SUMMARY_BLOCK'
                 llvm-dis-22 cell.o -o - | grep -c __tsan_read || true"
            );
            shell(&project, &script).ok().to_owned()
        };
        assert_eq!(marks("$CC"), marks("clang-22"), "{flags}");
    }
}

#[test]
fn eggvns_output_is_what_gets_compiled() {
    let project = project();
    project.write("a false.rules", "(equal wrong (mul ?x ?y) (add ?x ?y))");
    for level in ["-O0", "-O2"] {
        let script = format!(
            r#"EGGVN_FLAGS="--rules 'a false.rules' --unchecked-rules" $CC {level} main.c twice.c -o wrong; ./wrong"#
        );
        assert_eq!(shell(&project, &script).ok(), "23\n");
    }
    let checked = shell(&project, r#"EGGVN_FLAGS="--rules 'a false.rules'" $CC -c twice.c"#);
    assert!(checked.status == Some(1) && checked.stderr.contains("`wrong` is false"), "{checked:?}");
}

#[test]
fn flags_reach_eggvn_and_bad_ones_are_refused() {
    let project = project();
    let ir = |flags| shell(&project, &format!("EGGVN_FLAGS='{flags}' $CC -S -emit-llvm twice.c -o -"));
    assert!(ir("--passes none").ok().contains("alloca"));
    assert!(!ir("--passes mem2reg").ok().contains("alloca"));
    assert!(ir("--stats").stderr.contains("operations after"));
    assert!(ir("--wrong").refused().contains("EGGVN_FLAGS"));
}

#[test]
fn it_runs_after_llvms_passes_unless_told_otherwise() {
    let project = project();
    project.write("inner.c", "static int inner(int a) { return a * 7; } int outer(int a) { return inner(a); }");
    // Before LLVM's passes, `inner` is not yet inlined.
    let functions_seen = |when: &str, flags: &str| {
        let script = format!("EGGVN_WHEN={when} EGGVN_FLAGS='--stats-json stats {flags}' $CC -O2 -c inner.c");
        shell(&project, &script).ok();
        serde_json::from_str::<serde_json::Value>(&project.read("stats")).unwrap()["functions"].clone()
    };
    assert_eq!(functions_seen("", ""), 1);
    assert_eq!(functions_seen("before", ""), 2);
    assert_eq!(functions_seen("", "--passes default"), 2);
    assert_eq!(functions_seen("after", "--passes=dce"), 1);
    assert!(shell(&project, "EGGVN_WHEN=later $CC -c inner.c").refused().contains("EGGVN_WHEN"));
}

#[test]
fn loops_are_left_to_llvm_where_it_has_yet_to_see_them() {
    let project = project();
    project.write("loop.c", "void f(int n, int *restrict a, int *b) { for (int i = 0; i < n; i++) a[i] += b[i]; }");
    let changes_loops = |script: &str| {
        let counters = shell(&project, &format!("export EGGVN_FLAGS=--stats; {script} -c loop.c")).stderr;
        assert!(counters.contains("operations after"), "{counters}");
        ["unroll.", "rotate.", "indvars."].iter().any(|pass| counters.contains(pass))
    };
    assert!(changes_loops("$CC -O0") && changes_loops("$CC -O0 -save-temps"));
    assert!(!changes_loops("EGGVN_WHEN=before $CC -O2") && !changes_loops("$CC -O2 -flto"));
    for when in ["before", "after"] {
        let script = format!("EGGVN_WHEN={when} $CC -O2 -S -emit-llvm loop.c -o -");
        assert!(shell(&project, &script).ok().contains("<4 x i32>"), "{when}");
    }
}

#[test]
fn a_build_saves_each_module_and_its_reports() {
    let project = project();
    project.write("sub/twice.c", "static int add(int a) { return a + a; } int other(int a) { return add(a); }");
    let script = r#"
        export EGGVN_FLAGS="--save-modules $PWD/modules --save-reports $PWD/reports"
        for when in after before; do EGGVN_WHEN=$when $CC -O2 main.c twice.c; done
        $CC -O2 -fPIC -c twice.c
        (cd sub; $CC -O2 -c twice.c)
        ./a.out
        ls modules reports | sed 's/-[0-9a-f]*//' | uniq -c | tr -s ' '
        cat modules/* | grep -c 'alloca\|@add' || true
        grep -l '"version": 1' reports/* | wc -l"#;
    let files = " 1 modules:\n 1 main.ll\n 3 twice.ll\n";
    let listing = shell(&project, script).ok();
    assert!(listing.starts_with(&format!("42\n{files}")) && listing.ends_with("\n0\n4\n"), "{listing}");
    assert_eq!(listing.matches(".remarks").count(), 4, "{listing}");
    eggvn(&["compare", &project.path("modules"), "--strategy", "egraph"], "").ok();
}

#[test]
fn names_and_macros_need_not_be_utf8() {
    let script = r#"
        e=$(printf '\351')
        mkdir $e
        echo 'int puts(const char *); int main() { return puts(TEXT) < 0; }' >$e/$e.c
        TMPDIR=$e $CC -g -O2 "-DTEXT=\"$e\"" $e/$e.c -o $e/$e
        $e/$e | od -An -tx1"#;
    assert_eq!(shell(&project(), script).ok(), " e9 0a\n");
}

#[test]
fn another_program_is_not_taken_for_clang() {
    for program in ["true", "false", "g++"] {
        let message = shell(&project(), &format!("EGGVN_CLANG={program} $CC -c twice.c")).refused();
        assert!(message.contains(&format!("`{program}` is not a clang")), "{message}");
    }
}

#[test]
fn an_interrupt_leaves_no_folder_unless_it_is_ignored() {
    // Once the pipe opens, the front end is reading its source from it.
    let script = r#"
        mkdir tmp; mkfifo slow.c
        interrupt() {
          TMPDIR=tmp env $1 $CC -c slow.c &
          exec 3>slow.c
          kill -$2 $!
          [ -z "$3" ] || { cat twice.c >&3; exec 3>&-; }
          wait $! || echo $?
          exec 3>&-
          ls tmp
        }
        interrupt --ignore-signal=HUP HUP finish; ls slow.o
        interrupt --default-signal=INT INT
        rm slow.c; mkfifo slow.c
        interrupt --default-signal=TERM TERM"#;
    assert_eq!(shell(&project(), script).ok(), "slow.o\n130\n143\n");
}

#[test]
fn without_passes_each_output_is_clangs_own() {
    let script = r#"
        export EGGVN_FLAGS='--passes none'
        echo '-c -O2 -MMD' >flags
        for flags in '-S -O2' '-c -g -O2' -E -M '-c -O1 -MD -MP -MT x' @flags; do
          for compiler in "$CC" clang-22; do
            rm -f out out.d
            $compiler $flags '-DTEXT="a $b\\"
              ' main.c -o out
            cat out* | cksum
          done | uniq | wc -l
        done
        cat out.d
        $CC -xc -S -o - - <twice.c | grep -c '^twice:'
        $CC --version | grep -c 'clang version'"#;
    assert_eq!(shell(&project(), script).ok(), "1\n".repeat(6) + "out: main.c twice.h\n1\n1\n");
}

#[test]
fn messages_and_statuses_are_clangs_own() {
    let project = project();
    project.write("broken.c", "int f(void) { return missing; }");
    project.write("asm.c", "void f(void) {\n  __asm__(\"bogus\");\n}");
    project.write("late.c", "__attribute__((warning(\"no\"))) void g(void);\nvoid f(void) { int unused; g(); }");
    project.write("unused.c", "int f(void) { int unused; return 0; }");
    for args in [
        "-c broken.c unused.c -Wall",
        "-c unused.c -Wall -Wno-such-warning -Wbogus -lm",
        "-c unused.c -Wall -Werror",
        "broken.c twice.c",
        "-c asm.c -g",
        "-c late.c -Wall -O2 -g -gsplit-dwarf",
        "-c twice.c --target=riscv64-linux-gnu",
        "-c twice.c -MD -MT -v -MF -S -o -x",
        "-E twice.c -MD -MT -S -o -v",
        "absent.c",
        "--no-such-flag twice.c",
        "twice.c -lnowhere",
        "",
    ] {
        let outcome = |compiler| {
            let script = format!("rm -f *.o; touch broken.o; {compiler} {args} || echo $?; ls");
            let Outcome { stdout, stderr, .. } = shell(&project, &script);
            (stdout, stderr)
        };
        assert_eq!(outcome("$CC"), outcome("clang-22"), "{args}");
    }
}

#[test]
fn make_builds_c_and_cxx_with_one_command() {
    let project = project();
    project.write("Makefile", "all: main app\nmain: main.o twice.o\napp: app.o twice.o\n\t$(CXX) $^ -o $@\n");
    let script = r#"
        make -s CC="$CC" CXX="$CC" CFLAGS=-O2
        $CC app.cpp twice.c -o mixed
        ./main; ./app; ./mixed
        grep -l libstdc++ main app"#;
    assert_eq!(shell(&project, script).ok(), "42\ncaught 6\ncaught 6\napp\n");
}

#[test]
fn cmake_takes_it_for_clang() {
    let project = project();
    let lists = "cmake_minimum_required(VERSION 3.16)
        project(sample C CXX)
        add_library(twice twice.c)
        add_executable(app app.cpp)
        target_link_libraries(app twice)
        file(WRITE id \"${CMAKE_C_COMPILER_ID} ${CMAKE_C_ABI_COMPILED} ${CMAKE_C_IMPLICIT_LINK_LIBRARIES}\")";
    project.write("CMakeLists.txt", lists);
    assert_eq!(
        shell(&project, r#"CXX="$CC" cmake -B build >&2; cmake --build build >&2; build/app"#).ok(),
        "caught 6\n"
    );
    assert!(project.read("id").starts_with("Clang TRUE gcc;"), "{}", project.read("id"));
}

#[test]
fn a_coroutine_runs() {
    let project = project();
    let source = r#"
        #include <coroutine>
        extern "C" int printf(const char *, ...);
        struct Task : std::coroutine_handle<> {
          struct promise_type {
            Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
            std::suspend_always initial_suspend() { return {}; }
            std::suspend_always final_suspend() noexcept { return {}; }
            void return_void() {}
            void unhandled_exception() {}
          };
        };
        Task watch(int *cell) {
          for (int i = 0; i < 3; i++) { printf("%d ", *cell + i); co_await std::suspend_always(); }
        }
        int main() {
          int cell = 0;
          for (Task task = watch(&cell); !task.done(); cell += 10) task.resume();
        }"#;
    project.write("task.cpp", source);
    let script = "for level in -O0 -O2; do $CC -std=c++20 $level task.cpp; ./a.out; done";
    assert_eq!(shell(&project, script).ok(), "0 11 22 ".repeat(2));
}
