//! Holds a strategy's answer itself against runs, and against another strategy's.
//!
//! This sees a false equality even where the eliminator makes no use of it.

use cranelift_entity::SecondaryMap;

use super::{Failure, Kind, Trial};
use crate::Pipeline;
use crate::analysis::dom::DomTree;
use crate::gvn::{Class, Numbering, misses};
use crate::interp::{Options, Program, Val, show_arguments};
use crate::ir::{Constant, Function, GlobalId, Inst, Module, Value};

pub(super) fn check(trial: &Trial, input: &Module, id: GlobalId, runs: &[(Vec<Val>, Options)]) -> Result<(), Failure> {
    let number = |pipeline: &Pipeline, func: &mut Function| pipeline.number(func).map_err(Failure::of_error);
    let mut module = input.clone();
    let at = module.functions.iter().position(|func| func.global == id).expect("the function is the module's");
    let (numbering, log) = number(trial.pipeline, &mut module.functions[at])?;
    let (func, program) = (&module.functions[at], Program::new(&module));
    let dom = DomTree::new(func);
    let twins = earlier_twins(func, &dom, &numbering);
    for (args, options) in runs {
        let mut complaint = None;
        let run = program.run_observed(func, args, *options, &mut |running, inst, frame| {
            if running.global == id && complaint.is_none() {
                complaint = refute(func, &numbering, inst, &twins[inst], frame);
            }
        });
        // Computing with `undef`, or under `nsz`, may give two answers to one question.
        if let Some(complaint) = complaint.filter(|_| run.is_complete() && run.freedom != u32::MAX && !run.chose_sign) {
            return Err(Kind::FalseClaim.because(format_args!(
                "in @{}({}), {complaint}",
                func.name(),
                show_arguments(func, args)
            )));
        }
    }

    let has_spent_budget = log.counters.keys().any(|name| name.starts_with("budget-spent"));
    let Some((_, rival)) = trial.covers.filter(|_| !has_spent_budget && !trial.runs_outside()) else { return Ok(()) };
    let (theirs, _) = number(rival, &mut func.clone())?;
    misses::missed(func, &theirs, &numbering).first().map_or(Ok(()), |miss| Err(Kind::MissedEquality.because(miss)))
}

/// For each instruction, the nearest value in each of its classes that dominates it.
fn earlier_twins(func: &Function, dom: &DomTree, numbering: &Numbering) -> SecondaryMap<Inst, Vec<Value>> {
    let mut members: SecondaryMap<Class, Vec<Value>> = SecondaryMap::new();
    let mut twins: SecondaryMap<Inst, Vec<Value>> = SecondaryMap::new();
    for value in func.args.iter().copied().chain(dom.preorder().iter().flat_map(|&block| func.insts(block))) {
        let dominates =
            |&other: &Value| func.block_of(other).zip(func.block_of(value)).is_none_or(|(a, b)| dom.dominates(a, b));
        for class in numbering.classes_of(value) {
            twins[value].extend(members[class].iter().copied().rfind(dominates));
            members[class].push(value);
        }
    }
    twins
}

/// What is wrong with the numbering, now that `inst` has its result in `frame`.
fn refute(func: &Function, numbering: &Numbering, inst: Inst, twins: &[Value], frame: &[Val]) -> Option<String> {
    let val = |value: Value| frame[value.as_u32() as usize].with_one_nan(&func.ctx, func[value].ty);
    let (name, found) = (func.show(inst), val(inst));
    if !numbering.live_blocks.contains(func.block_of(inst)?) {
        return Some(format!("{name} runs, though its block is called dead"));
    }
    if let (Some(Constant::Int(claimed)), Val::Bits(bits)) = (numbering.constant(inst), &found)
        && claimed != bits
    {
        return Some(format!("{name} is {bits}, not {claimed}"));
    }
    let differs = |&&twin: &&Value| val(twin).is_concrete() && val(twin) != found;
    let twin = twins.iter().find(differs).filter(|_| found.is_concrete())?;
    Some(format!("{name} is {found}, but {} is {}", func.show(*twin), val(*twin)))
}
