//! Runs each function of the input and of both outputs, on the same made-up arguments.

use rayon::prelude::*;

use super::Diff;
use crate::Error;
use crate::experiment::contender::Outcome;
use crate::interp::{self, Options, Program, Random};
use crate::ir::{Function, MdKind, Module};

/// Promises about memory that the interpreter takes on trust.
const ALIAS_PROMISES: [MdKind; 4] = [MdKind::TBAA, MdKind::ALIAS_SCOPE, MdKind::NOALIAS, MdKind::INVARIANT_LOAD];

#[derive(Default)]
pub struct Verdict {
    pub was_run: bool,
    pub wrong: [Option<String>; 2],
}

/// One verdict for each function of `input`.
pub fn judge(diff: &Diff, input: &Module, outcomes: &[Outcome; 2]) -> Result<Vec<Verdict>, Error> {
    let mut verdicts = run_all(input, outcomes, diff.runs);
    let is_doubtful =
        |(verdict, func): &(&mut Verdict, &Function)| verdict.wrong != [None, None] && !func.args.is_empty();
    let mut doubtful = verdicts.iter_mut().zip(&input.functions).enumerate().filter(|it| is_doubtful(&it.1)).peekable();
    // Made-up arguments may break those promises. So a fault counts if it is still there without them.
    if doubtful.peek().is_some()
        && let Some(plain) = without_alias_promises(input)
    {
        let mut again = run_all(&plain, &diff.optimize(&plain)?, diff.runs);
        doubtful.for_each(|(position, (verdict, _))| *verdict = std::mem::take(&mut again[position]));
    }
    Ok(verdicts)
}

/// `None` if there are none.
fn without_alias_promises(input: &Module) -> Option<Module> {
    let (mut module, mut dropped) = (input.clone(), 0);
    for func in &mut module.functions {
        for inst in func.all_insts().collect::<Vec<_>>() {
            let before = func[inst].metadata.len();
            func[inst].metadata.retain(|attached| !ALIAS_PROMISES.contains(&attached.kind));
            dropped += before - func[inst].metadata.len();
        }
    }
    (dropped > 0).then_some(module)
}

fn run_all(input: &Module, outcomes: &[Outcome; 2], runs: u32) -> Vec<Verdict> {
    let source = Program::new(input);
    let targets = outcomes.each_ref().map(|outcome| Program::new(&outcome.module));
    input.functions.par_iter().map(|func| run(func, &source, &targets, runs)).collect()
}

fn run(func: &Function, source: &Program, targets: &[Program; 2], runs: u32) -> Verdict {
    let (mut verdict, mut random) = (Verdict::default(), Random(0));
    let runs = if func.args.is_empty() { runs.min(1) } else { runs };
    for _ in 0..runs {
        let args = interp::sample_arguments(source, func, &mut random);
        for (target, wrong) in targets.iter().zip(&mut verdict.wrong).filter(|(_, wrong)| wrong.is_none()) {
            // LLVM may change the signature of an internal function.
            let is_callable = |other: &Function| other.args.len() == args.len();
            if !target.function(func.name()).is_some_and(is_callable) {
                continue;
            }
            match interp::compare(source, target, func.name(), &args, Options::default()).map(|it| it.verdict) {
                Some(interp::Verdict::Refines) => verdict.was_run = true,
                Some(interp::Verdict::Wrong(how)) => {
                    (verdict.was_run, *wrong) =
                        (true, Some(format!("on ({}), {how}", interp::show_arguments(func, &args))));
                }
                Some(interp::Verdict::Unknown) | None => {}
            }
        }
    }
    verdict
}
