//! `eggvn run`

use std::fs;

use rayon::prelude::*;

use crate::support::*;

fn call(module: &str, args: &[&str]) -> Outcome {
    eggvn(&[&["run", "-", "--function", "f"], args].concat(), module)
}

#[test]
fn the_cases_print_what_llvm_prints() {
    let folders = ["classic", "beyond", "pre", "cfg"].map(|folder| ir_files(&format!("tests/ir/{folder}")));
    let texts = folders.iter().flatten().map(|path| (path, fs::read_to_string(path).unwrap()));
    let programs: Vec<_> = texts.filter(|(_, text)| text.contains("; prints:")).collect();
    assert!(programs.len() >= 47);
    programs.par_iter().for_each(|(path, text)| {
        assert_eq!(eggvn(&["run", "-"], text).result(), lli(text).result(), "{}", path.display());
    });
}

#[test]
fn a_c_program_prints_what_llvm_prints() {
    let program = r#"
        #include <math.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        typedef int lanes __attribute__((vector_size(16)));
        struct big { long a[5]; char tail; unsigned bits : 3; };
        static long sum(struct big b) { b.a[0] = 9; return b.a[0] + b.a[4] + b.tail + b.bits; }
        static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
        int main(int argc, char **argv) {
            char *text = malloc(4), buffer[16];
            text = realloc(strcpy(text, "egg"), 32);
            strncat(strcat(text, " and "), "spam!", 4);
            snprintf(buffer, sizeof buffer, "%s%s", text, text);
            memmove(text + 1, text, 5);
            printf("%s|%-8.3s|%zu %d %s %d\n", text, buffer, strlen(buffer), strcmp(text, buffer) < 0,
                   strrchr(buffer, 'a'), atoi(" -12x"));
            free(text);
            printf("%5d|%-5d|%05d|%+d|%#x|%#o|%hhd|%llu|%c|%%|%*d|%.0d\n", 1, 2, -3, 4, 255, 8, 200, -1ull, 'q', 4, 7, 0);
            printf("%f %.2e %g %g %g %10.3f %G %f\n", 1.5, 12345.678, 1e-5, 1e5, 1e6, -sqrt(argc + 1), 1e20, 1 / 0.0);
            struct big b = {{1, 2, 3, 4, 5}, -1, 5};
            lanes v = {1, 2, 3, argc};
            v = v * v + (v > 2);
            unsigned __int128 wide = (unsigned __int128)-argc / 1000003;
            int vla[argc + 2], counter = 5;
            vla[2] = __atomic_fetch_add(&counter, 2, __ATOMIC_SEQ_CST);
            __asm__ volatile("" : "+r"(counter));
            __asm__ volatile("" ::: "memory");
            int (*function)(int) = fib;
            printf("%ld %ld %d %d %lu %d %d %d\n", sum(b), b.a[0], v[2], v[3], (long)(wide >> 64), vla[2], counter, function(12));
            fputs("to the other stream\n", stderr);
            puts(argv[argc] ? "more" : "done");
            exit(3);
        }"#;
    for level in ["-O0", "-O2"] {
        let module = tool("clang-22", &["-xc", "-w", "-S", "-emit-llvm", level, "-o-", "-"], program).ok();
        let (ours, theirs) = (eggvn(&["run", "-"], &module), lli(&module));
        assert_eq!((ours.stderr, ours.stdout, ours.status), (theirs.stderr, theirs.stdout, Some(3)));
    }
}

#[test]
fn undefined_behaviour_is_reported_at_its_instruction() {
    let prelude = "declare ptr @malloc(i64) declare void @free(ptr) declare void @llvm.assume(i1) \
        @c = constant i32 0 @a = global i32 0 @b = global i32 0 \
        define ptr @local() { %p = alloca i8 ret ptr %p } define void @strict(i8 noundef %x) { ret void }";
    for (before, fault, cause) in [
        ("", "%y = udiv i8 1, 0", "division"),
        ("", "%y = sdiv i8 -128, -1", "division"),
        ("%c = trunc nuw i8 2 to i1", "br i1 %c, label %l, label %l l:", "condition is poison"),
        ("", "%y = load i8, ptr null", "no live object"),
        ("", "%y = load i64, ptr @a, align 4", "8 bytes at offset 0 of an object of 4"),
        ("%p = getelementptr i8, ptr @a, i64 32", "store i8 0, ptr %p", "at offset 32"),
        ("%p = getelementptr i8, ptr @a, i64 1", "%y = load i16, ptr %p", "not aligned"),
        ("%p = getelementptr inbounds i8, ptr @a, i64 5", "%y = load i8, ptr %p", "address is poison"),
        ("", "store i32 1, ptr @c", "constant"),
        ("%p = call ptr @malloc(i64 1) call void @free(ptr %p)", "store i8 0, ptr %p", "freed"),
        ("%p = call ptr @local()", "store i8 0, ptr %p", "no live object"),
        ("", "%y = load i32, ptr @a, !range !{i32 1, i32 2}, !noundef !{}", "noundef"),
        ("", "call void @strict(i8 undef)", "noundef"),
        ("", "call void @llvm.assume(i1 false)", "assumption"),
        ("", "unreachable l:", "unreachable"),
    ] {
        let outcome = call(&format!("{prelude}\ndefine void @f() {{\n{before}\n{fault}\nret void\n}}"), &[]);
        assert_eq!(outcome.status, Some(1), "{fault}: {}", outcome.stderr);
        assert!(outcome.stderr.starts_with("<stdin>:4:1: @f has undefined behaviour"), "{}", outcome.stderr);
        assert!(outcome.stderr.lines().next().unwrap().contains(cause), "{}", outcome.stderr);
    }
}

#[test]
fn a_function_takes_arguments_of_any_width_and_poison() {
    let module = "define i200 @f(i200 %x, i1 %keep) {
        %y = mul nsw i200 %x, %x
        %z = select i1 %keep, i200 %y, i200 -1
        ret i200 %z }";
    assert_eq!(call(module, &["-10000000000000000000000", "true"]).ok(), format!("1{}\n", "0".repeat(44)));
    assert_eq!(call(module, &[&"9".repeat(40), "true"]).ok(), "poison\n");
    assert_eq!(call(module, &["poison", "false"]).ok(), "-1\n");
    assert_eq!(call("define double @f(double %x) { %y = fdiv double %x, 4.0 ret double %y }", &["-1"]).ok(), "-0.25\n");
    assert!(call(module, &["1"]).refused().contains("takes (i200, i1)"));
    assert!(call(module, &["1", "2"]).refused().contains("`2` is no value of type i1"));
    assert!(eggvn(&["run", "-"], module).refused().contains("no function @main"));
}

#[test]
fn operations_are_counted_and_limited() {
    let module = "define i32 @f(i32 %n) {
        entry: br label %loop
        loop: %i = phi i32 [0, %entry], [%next, %loop]
        %next = add i32 %i, 1
        %more = icmp ne i32 %next, %n
        br i1 %more, label %loop, label %exit
        exit: ret i32 %i }";
    let counts = call(module, &["5", "--stats"]).stderr;
    assert_eq!(counts.split_whitespace().collect::<Vec<_>>().join(" "), "16 operations 5 add 5 br 5 icmp 1 ret 16 @f");
    assert!(call(module, &["0", "--steps", "1000"]).refused().contains("step limit"));
    assert!(call("define void @f() { call void @f() ret void }", &[]).refused().contains("memory limit"));
}

#[test]
fn what_cannot_be_run_is_named() {
    let complaint = call("declare void @launch()\ndefine void @f() {\ncall void @launch()\nret void }", &[]).refused();
    assert!(complaint.starts_with("<stdin>:3:1: @f needs @launch"), "{complaint}");
    let complaint = call("define void @f() { call void asm \"nop\", \"\"() ret void }", &[]).refused();
    assert!(complaint.contains("needs `asm \"nop\""), "{complaint}");
}

/// What `program` prints and how it ends: in the interpreter for each target, and compiled for this machine.
fn assert_runs_as_compiled(language: &str, program: &str, targets: &[&str]) {
    let scratch = Scratch::new();
    tool("clang++-22", &[language, "-w", "-", "-o", &scratch.path("program")], program).ok();
    let native = tool(&scratch.path("program"), &[], "");
    assert!(!native.stdout.is_empty());
    for flags in targets.iter().flat_map(|target| [[target, "-O0"], [target, "-O2"]]) {
        let module =
            tool("clang-22", &[&[language, "-w", "-S", "-emit-llvm", "-o-", "-"], &flags[..]].concat(), program);
        let ours = eggvn(&["run", "-"], module.ok());
        assert_eq!((&*ours.stderr, &ours.stdout, ours.status), ("", &native.stdout, native.status), "{flags:?}");
    }
}

#[test]
fn variable_arguments_work_on_each_kind_of_list() {
    let program = r#"
        #include <stdarg.h>
        int printf(const char *, ...), vprintf(const char *, va_list);
        struct pair { long long whole; double part; };
        __attribute__((noinline)) static double sum(int count, ...) {
            va_list list, again;
            va_start(list, count);
            double total = va_arg(list, struct pair).part;
            va_copy(again, list);
            for (int i = 0; i < count; i++) total += va_arg(list, int), total *= va_arg(list, double);
            total += count > 1 ? sum(1, (struct pair){0, 8}, 1, 0.5) : 0;
            vprintf("%d %.1f|", again);
            va_end(again);
            va_end(list);
            return total;
        }
        int main(void) { return printf("%.2f\n", sum(3, (struct pair){1, 0.25}, -1, 2.0, 3, 4.0, 5, 6.0)); }"#;
    let targets = ["--target=x86_64-linux-gnu", "--target=aarch64-linux-gnu", "--target=arm64-apple-macos"];
    assert_runs_as_compiled("-xc", program, &targets);

    let module = "define i64 @second(i32 %first, ...) {
          %list = alloca [3 x i64]
          call void @llvm.va_start.p0(ptr %list)
          %skipped = va_arg ptr %list, i32
          %wanted = va_arg ptr %list, i64
          ret i64 %wanted }
        declare void @llvm.va_start.p0(ptr)
        define i64 @f() { %x = call i64 (i32, ...) @second(i32 1, i32 2, i64 -3) ret i64 %x }";
    assert_eq!(call(module, &[]).ok(), "-3\n");
    assert_eq!(call(&module.replace(", i64 -3", ""), &[]).status, Some(1));
}

#[test]
fn numbers_are_read_as_the_c_library_reads_them() {
    let program = r#"
        #include <errno.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        const char *texts[] = {"", " \t-12x", "+", "017", "-1", "zz", "9223372036854775808", "-9223372036854775808",
            "99999999999999999999999999999999999999999999", "1e5", "1e+", ".5e-3.", "-.", "1e999", "1e-999", "-INFINITY!"};
        int bases[] = {0, 2, 10, 16, 36};
        #define SHOW(format, call) errno = 0; { __typeof__(call) x = call; printf(format " %d %d|", x, (int)(end - text), errno); }
        int main(void) {
            char *end;
            const char *text = "0x1Fg 0xg";
            SHOW("%ld", strtol(text, &end, 0));
            SHOW("%ld", strtol(text + 5, &end, 16));
            for (int i = 0; i < sizeof texts / sizeof *texts; i++) {
                text = texts[i];
                for (int j = 0; j < 5; j++) {
                    SHOW("%ld", strtol(text, &end, bases[j]));
                    SHOW("%llu", strtoull(text, &end, bases[j]));
                }
                SHOW("%g", strtod(text, &end));
                SHOW("%g", strtof(text, &end));
                printf("%ld %g %zu %zu\n", atol(text), atof(text), strspn(text, " -9"), strcspn(text, "ex"));
            }
        }"#;
    assert_runs_as_compiled("-xc", program, &["-fno-builtin"]);
}

#[test]
fn constructors_and_exit_handlers_run_in_their_order() {
    let program = r#"
        extern "C" { int printf(const char *, ...), atexit(void (*)()); void exit(int); }
        struct Noisy {
            int id;
            Noisy(int id) : id(id) { printf("make %d\n", id); }
            ~Noisy() { printf("drop %d\n", id); }
        };
        Noisy first(1), second(2);
        __attribute__((constructor(200))) static void early() { printf("early\n"); }
        __attribute__((destructor(200))) static void last() { printf("last\n"); }
        __attribute__((destructor)) static void late() { printf("late\n"); }
        static int once() { static Noisy local(3); return local.id; }
        int main() {
            atexit([] { printf("handler\n"); });
            exit(once() + once());
        }"#;
    assert_runs_as_compiled("-xc++", program, &["-fno-exceptions"]);
}
