//! Code motion under each numbering, and on generated programs.

use std::fs;

use crate::support::*;

const NUMBERINGS: [&str; 5] = ["egraph", "newgvn", "scc", "awz", "dvnt"];

/// The fuzzer runs both versions in the interpreter. Unless the passes speculate, it also fails if
/// the output executes more operations.
fn fuzz(passes: &str) {
    let scratch = Scratch::new();
    eggvn(&["fuzz", "--passes", passes, "--count", "120", "--save", &scratch.path("failures")], "").ok();
}

#[test]
fn no_numbering_lets_motion_change_a_result_or_lengthen_a_path() {
    for numbering in NUMBERINGS {
        fuzz(&format!("pre<numbering={numbering};hoist;cheap>"));
    }
}

#[test]
fn speculation_and_the_small_passes_keep_results() {
    fuzz("rotate,pre<hoist;speculate;no-common-dom>,promote,dse,addresses,place");
}

/// These cases need no algebra, so the simplest numbering is enough.
#[test]
fn every_numbering_moves_the_same_code() {
    let cases = ["diamond-partial-redundancy", "expression-through-phi", "anticipated-division"];
    let more = ["chain-needs-two-rounds", "invariant-in-do-while", "load-known-on-one-arm", "hoist-common-expression"];
    for case in cases.into_iter().chain(more) {
        let input = fs::read_to_string(repo(&format!("tests/ir/pre/{case}.ll"))).unwrap();
        let outputs = NUMBERINGS.map(|numbering| optimize(&format!("pre<numbering={numbering};hoist>"), &input));
        assert_ne!(outputs[1], optimize("newgvn", &input), "{case}");
        for (numbering, output) in NUMBERINGS.iter().zip(&outputs).skip(2) {
            assert_eq!(output, &outputs[1], "{case} with {numbering}");
        }
        assert_eq!(lli(&outputs[0]).ok(), lli(&input).ok(), "{case}");
    }
}

#[test]
fn a_numbering_has_to_be_a_strategy() {
    let message = eggvn(&["opt", "-", "--passes", "pre<numbering=shrink>"], "").refused();
    assert!(message.contains("`shrink` is not one of the strategies"), "{message}");
}

/// The loop reads `held` arguments, and could carry the product from trip to trip in one more register.
#[test]
fn a_loop_gets_no_value_that_it_has_no_register_for() {
    let carries = |triple: &str, held: usize, passes: &str| {
        let args: String = (0..held).map(|n| format!(", i64 %a{n}")).collect();
        let reads: String = (0..held).map(|n| format!("store volatile i64 %a{n}, ptr %p\n")).collect();
        let module = format!(
            "target triple = \"{triple}\"
            define void @f(ptr %p, i1 %c{args}) {{
            entry:
              br label %loop
            loop:
              %i = phi i64 [ 0, %entry ], [ %next, %loop ]
              %now = mul i64 %i, %i
              store volatile i64 %now, ptr %p
              {reads}
              %next = load volatile i64, ptr %p
              %later = mul i64 %next, %next
              store volatile i64 %later, ptr %p
              br i1 %c, label %loop, label %done
            done:
              ret void
            }}"
        );
        optimize(passes, module).matches(" = mul ").count() == 1
    };
    assert!(carries("x86_64-linux-gnu", 4, "pre") && !carries("x86_64-linux-gnu", 12, "pre"));
    assert!(carries("aarch64-linux-gnu", 12, "pre") && !carries("i686-linux-gnu", 4, "pre"));
    assert!(carries("x86_64-linux-gnu", 12, "pre<cheap>"));
}
