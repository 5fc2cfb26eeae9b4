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
    run(shell.env("EGGVN_CLANG", "clang-22").env_remove("EGGVN_FLAGS"), "")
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
fn eggvns_output_is_what_gets_compiled() {
    let project = project();
    project.write("a false.rules", "(equal wrong (mul ?x ?y) (sub ?x ?y))");
    for level in ["-O0", "-O2"] {
        let script = format!(
            r#"EGGVN_FLAGS="--rules 'a false.rules' --unchecked-rules" $CC {level} main.c twice.c -o wrong; ./wrong"#
        );
        assert_eq!(shell(&project, &script).ok(), "19\n");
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
    project.write("unused.c", "int f(void) { int unused; return 0; }");
    for args in [
        "-c broken.c unused.c -Wall",
        "-c unused.c -Wall -Wno-such-warning -Wbogus -lm",
        "-c unused.c -Wall -Werror",
        "broken.c twice.c",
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
