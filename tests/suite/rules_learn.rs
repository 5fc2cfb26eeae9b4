//! `eggvn rules learn`

use crate::support::*;

/// Two compares of widened bytes, and one minimum.
const PROGRAM: &str = "
    define i1 @letter(i8 %c) {
      %wide = zext i8 %c to i32
      %r = icmp eq i32 %wide, 65
      ret i1 %r
    }
    define i1 @digit(i8 %c) {
      %wide = zext i8 %c to i32
      %r = icmp eq i32 %wide, 48
      ret i1 %r
    }
    define i16 @least(i16 noundef %a, i16 noundef %b) {
      %less = icmp ult i16 %a, %b
      %r = select i1 %less, i16 %a, i16 %b
      ret i16 %r
    }";

fn learn(flags: &[&str]) -> String {
    let scratch = Scratch::new();
    eggvn(&[&["rules", "learn", "-", "-o", &scratch.path("learnt.rules")], flags].concat(), PROGRAM).ok();
    scratch.read("learnt.rules")
}

#[test]
fn any_teacher_yields_general_rules_with_the_best_first() {
    let unseen =
        "define i1 @f(i16 %c) {\n %wide = zext i16 %c to i64\n %r = icmp eq i64 %wide, CONSTANT\n ret i1 %r\n}";
    for teacher in ["egraph", "llvm<instcombine>"] {
        let text = learn(&["--no-builtin-rules", "--teacher", teacher]);
        let comments: Vec<&str> = text.lines().filter(|line| line.starts_with("; Removed")).collect();
        assert_eq!(
            comments,
            [
                "; Removed 2 instructions, as in @letter of <stdin>.",
                "; Removed 1 instruction, as in @least of <stdin>."
            ],
            "{text}"
        );
        let scratch = Scratch::new();
        let flags =
            ["opt", "-", "--passes", "egraph", "--no-builtin-rules", "--rules", &scratch.write("learnt.rules", &text)];
        assert!(eggvn(&flags, unseen.replace("CONSTANT", "300")).ok().contains("icmp eq i16 %c, 300"), "{text}");
        assert!(!eggvn(&flags, unseen.replace("CONSTANT", "65836")).ok().contains("i16 %c, 300"), "{text}");
    }
}

#[test]
fn what_is_known_is_not_learnt_again() {
    assert!(!learn(&["--teacher", "llvm<instcombine>"]).contains("; Removed"));
}

#[test]
fn no_input_is_overwritten() {
    let (scratch, known) = (Scratch::new(), "(equal nothing-added (add ?x 0) ?x)");
    let (rules, program) = (scratch.write("known.rules", known), scratch.write("program.ll", PROGRAM));
    for output in [&rules, &program] {
        let refusal = eggvn(&["rules", "learn", &scratch.path(""), "--rules", &rules, "-o", output], "").refused();
        assert!(refusal.contains("is also an input"), "{refusal}");
    }
    assert_eq!([scratch.read("known.rules"), scratch.read("program.ll")], [known, PROGRAM]);
}
