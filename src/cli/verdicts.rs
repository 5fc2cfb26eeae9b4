//! The progress of `smt`.

use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::gvn::egraph::Verdict;

/// Counts the solver's verdicts on a line of the terminal, which appears with the first of them.
pub fn progress() -> impl Fn(&str, Verdict) + Send + Sync {
    let style = ProgressStyle::with_template("{elapsed} {wide_msg}").expect("the template is right");
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let counts = Verdict::ALL.map(|_| AtomicUsize::new(0));
    move |function, verdict| {
        counts[verdict as usize].fetch_add(1, Ordering::Relaxed);
        let counted = Verdict::ALL.map(|it| format!("{} {}", counts[it as usize].load(Ordering::Relaxed), it.name()));
        bar.set_message(format!("smt: {}, in @{function}", counted.join(", ")));
    }
}
