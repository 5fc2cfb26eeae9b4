//! `herbrand`, held against `awz`.

use crate::support::*;

/// `%y` stays the square of `%x`, and `%kept` stays `%x` through the inner loop. `%stale` lags by one trip.
const NEST: &str = "
    declare void @use(i32, i32, i32)
    declare i1 @more()

    define void @f(i32 %a) {
    entry:
      %aa = mul i32 %a, %a
      br label %outer
    outer:
      %x = phi i32 [ %a, %entry ], [ %x.next, %latch ]
      %y = phi i32 [ %aa, %entry ], [ %y.next, %latch ]
      %stale = phi i32 [ %aa, %entry ], [ %y, %latch ]
      br label %inner
    inner:
      %kept = phi i32 [ %x, %outer ], [ %kept, %inner ]
      %again = call i1 @more()
      br i1 %again, label %inner, label %latch
    latch:
      %square = mul i32 %kept, %x
      call void @use(i32 %y, i32 %square, i32 %stale)
      %x.next = add i32 %kept, 3
      %y.next = mul i32 %x.next, %x.next
      %go = call i1 @more()
      br i1 %go, label %outer, label %exit
    exit:
      ret void
    }
";

fn classes(strategy: &str) -> String {
    eggvn(&["classes", "-", "--strategy", strategy], NEST).ok()
}

#[test]
fn a_relation_holds_round_nested_loops() {
    assert!(classes("herbrand").starts_with("@f\n  %x = %kept\n  %y = %square\n  alone: "));
    assert!(classes("awz").starts_with("@f\n  alone: "));
}

#[test]
fn a_spent_budget_loses_the_relation_and_is_counted() {
    for budget in ["size", "rounds"] {
        let strategy = format!("herbrand<{budget}=0>");
        assert!(!classes(&strategy).contains("%y = "));
        let stats = eggvn(&["opt", "-", "--passes", &strategy, "--stats"], NEST).stderr;
        assert!(stats.contains(&format!("herbrand.budget-spent.{budget}")), "{stats}");
    }
    assert!(eggvn(&["opt", "-", "--passes", "herbrand<size=2001>"], NEST).refused().contains("at most 2000"));
}

#[test]
fn it_is_sound_and_covers_awz_on_generated_programs() {
    eggvn(&["fuzz", "--count", "150", "--passes", "herbrand", "--covers", "awz"], "").ok();
}
