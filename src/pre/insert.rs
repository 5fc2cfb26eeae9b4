//! Puts a phi in the place of an instruction whose value some edges of a join already have.

use smallvec::SmallVec;

use super::Options;
use super::expr::{Drops, Expr, Leader, Twin, is_tuple};
use super::flow::Point;
use super::forward::{self, Overwrite};
use super::refusal::Refusal;
use super::search::{Input, Plan, Search};
use super::translate::{self, OnEntry, Translator, is_draft};
use super::values::Values;
use super::worth;
use crate::edit;
use crate::ir::{Block, Function, Inst, Int, Op, Type, Value, ValueData};

/// How many joins above an instruction are tried.
const MAX_JOINS: usize = 3;

/// Owns the phis that it makes.
pub struct Inserter {
    options: Options,
    translator: Translator,
    phis: Vec<Inst>,
}

impl Inserter {
    pub fn new(options: Options) -> Inserter {
        Inserter { options, translator: Translator::default(), phis: Vec::new() }
    }

    pub fn phis_made(&self) -> usize {
        self.phis.len()
    }

    /// Tries the joins above the instruction, nearest first, for as long as `expr` means the same at each.
    pub fn remove_partial_redundancy(&mut self, values: &mut Values, expr: &Expr) -> Result<(), Refusal> {
        let is_load = expr.is_load(values.func);
        if let Some(overwrite) = is_load.then(|| forward::overwrite(values, expr)).flatten() {
            let outcome = self.insert_past_store(values, expr, &overwrite);
            self.translator.discard_drafts(values.func);
            return outcome;
        }
        let has_pieces = is_load && values.memory.may_find_pieces(values.func, expr);
        let mut below = Some(values.block_of(expr.inst));
        for _ in 0..MAX_JOINS {
            let Some(join) = below.and_then(|block| values.flow.join_above(block)) else { break };
            let varies = match translate::on_entry(values, expr, join) {
                OnEntry::Unknown => break,
                on_entry => on_entry == OnEntry::Varies,
            };
            // An instruction may be its own leader on some of the ways round a loop.
            let comes_round =
                values.flow.loops.headed_by(join).is_some() && (is_load || values.func.preds(join).len() > 2);
            if varies || has_pieces || comes_round || values.is_filed_before(expr, join) {
                if !values.is_unchanged_since(expr, values.memory.ssa.at_start(join)) {
                    break;
                }
                let outcome = self.insert_at(values, expr, join);
                self.translator.discard_drafts(values.func);
                if varies || outcome != Err(Refusal::Unavailable) {
                    return outcome;
                }
            }
            below = values.flow.dom.idom(join);
        }
        Err(Refusal::Unavailable)
    }

    /// Deletes the phis that turned out to be needless.
    pub fn sweep(self, func: &mut Function) {
        for phi in self.phis {
            if func.block_of(phi).is_some() && edit::delete_if_dead(func, phi) == 0 {
                edit::remove_if_single_valued(func, phi);
            }
        }
    }

    fn plan(&mut self, values: &mut Values, expr: &Expr, join: Block, may_copy: bool) -> Result<Plan, Refusal> {
        Search::new(values, &mut self.translator, self.options.speculate).plan(expr, join, may_copy)
    }

    fn insert_at(&mut self, values: &mut Values, expr: &Expr, join: Block) -> Result<(), Refusal> {
        let (inst, is_tuple) = (expr.inst, is_tuple(values.func, expr.inst));
        let anticipation = values.anticipation(expr, Point::start(join));
        // What is not anticipated gets no copies, so all edges have to have it.
        let mut plan = match self.plan(values, expr, join, anticipation.is_some()) {
            plan if anticipation.is_some() => plan?,
            Ok(plan) if !is_tuple => plan,
            _ => return Err(Refusal::NotAnticipated),
        };
        if !self.options.cheap && worth::is_cheaper_than_a_phi(values, inst, &plan) {
            return Err(Refusal::Cheap);
        }
        if !self.options.cheap
            && (worth::would_spill(values, inst, &plan) || worth::burdens_a_nest(values, inst, &plan))
        {
            return Err(Refusal::NoRegister);
        }
        if plan.copies().count() > self.options.copies {
            return Err(Refusal::TooManyCopies);
        }
        // If the load may not run, its address may break a flag, and then is not that of its cell.
        let leads_its_cell = anticipation.is_some()
            || !expr.is_load(values.func)
            || !values.memory.sum(values.func, expr.operands[0]).leans;
        let twins = anticipation.unwrap_or_default();
        if !twins.is_empty() {
            for twin in &twins {
                twin.leader.weaken_for(values.func, twin.inst);
            }
            // What the inputs must drop depends on the promises that the instruction has kept.
            plan = self.plan(values, expr, join, true)?;
            let copies_address = plan.copies().flat_map(|copy| &copy.operands).any(|&it| is_draft(values.func, it));
            if copies_address || is_tuple {
                return Err(Refusal::Greedy);
            }
        }
        if strips_what_it_replaces(&plan, inst, &twins) {
            return Err(Refusal::Greedy);
        }
        if is_tuple {
            return self.insert_parts(values, inst, &plan);
        }
        if let Some(id) = values.flow.loops.headed_by(join).filter(|_| worth::is_carried(values, inst, &plan)) {
            values.flow.pressure.take(values.func, id, values.func[inst].ty);
        }
        let phi = self.carry_out(values, inst, &plan);
        if leads_its_cell {
            values.file_phi(phi, expr);
        }
        values.replace(inst, phi);
        twins.iter().for_each(|twin| values.replace(twin.inst, phi));
        Ok(())
    }

    /// A load below a store through a phi finds the stored value along some edges, and along the
    /// others what was there before.
    fn insert_past_store(&mut self, values: &mut Values, expr: &Expr, overwrite: &Overwrite) -> Result<(), Refusal> {
        let (load, &Overwrite { store, choice, ref hits }) = (expr.inst, overwrite);
        let (join, new, ssa) = (values.block_of(choice), values.func.operand(store, 0), &values.memory.ssa);
        let (at_join, at_store) = (ssa.at_start(join), ssa.before(store));
        if values.func[choice].op != Op::Phi
            || is_tuple(values.func, load)
            || translate::on_entry(values, expr, join) != OnEntry::Fixed
            || !values.memory.is_unchanged(values.func, expr, at_join, at_store)
        {
            return Err(Refusal::Unavailable);
        }
        let func = &*values.func;
        let (preds, is_phi) =
            (func.targets(choice).to_vec(), func[new].op == Op::Phi && func.block_of(new) == Some(join));
        let is_on_edges = is_phi || func.block_of(new).is_none_or(|it| values.flow.dom.strictly_dominates(it, join));
        let on_edge = |pred| if is_phi { func.incoming_from(new, pred) } else { is_on_edges.then_some(new) };
        let hitting = preds.iter().zip(hits).filter(|&(_, &hits)| hits);
        let given = hitting.map(|(&pred, _)| (pred, on_edge(pred).map(Leader::as_it_is))).collect();
        // A value that comes later takes a `select`, and no path may get a copy as well as that.
        let may_copy =
            is_on_edges && values.anticipation(expr, Point::start(join)).is_some_and(|twins| twins.is_empty());
        let search = Search::new(values, &mut self.translator, self.options.speculate);
        let plan = search.given(given).plan(expr, join, may_copy)?;
        let mut value = self.carry_out(values, load, &plan);
        if !is_on_edges {
            let func = &mut *values.func;
            let flags: Vec<Value> = hits.iter().map(|&hits| func.int(Int::bool(hits))).collect();
            let is_hit = func.create(ValueData::new(Op::Phi, Type::BOOL), &flags, &preds);
            func.prepend(join, is_hit);
            value = edit::insert(func, load, ValueData::new(Op::Select, func[load].ty), &[is_hit, new, value]);
        }
        values.replace(load, value);
        Ok(())
    }

    /// Returns the first phi.
    fn carry_out(&mut self, values: &mut Values, inst: Inst, plan: &Plan) -> Inst {
        let phis: SmallVec<[Inst; 2]> = plan.phis.iter().map(|it| self.add_phi(values.func, inst, it.join)).collect();
        for (planned, &phi) in plan.phis.iter().zip(&phis) {
            let inputs = planned.inputs.iter().map(|&(pred, ref input)| match *input {
                Input::Leader(leader) => leader.weaken_for(values.func, inst),
                Input::Phi(index) => phis[index],
                Input::Copy(ref copy) => add_copy(values, inst, &copy.operands, pred),
                Input::Choice(choice) => choice.build(values.func, inst, values.func.terminator(pred)),
                Input::Dead => values.func.poison(values.func[inst].ty),
            });
            let inputs: SmallVec<[Value; 4]> = inputs.collect();
            fill_phi(values.func, phi, planned.join, &inputs);
        }
        phis[0]
    }

    /// A tuple, as `llvm.*.with.overflow` returns, keeps no phi. Each part that is taken out of it gets one.
    fn insert_parts(&mut self, values: &mut Values, tuple: Inst, plan: &Plan) -> Result<(), Refusal> {
        let (func, first) = (&*values.func, &plan.phis[0]);
        let parts: SmallVec<[Inst; 2]> = func.users(tuple).collect();
        let is_part = |&part: &Inst| func[part].op == Op::ExtractValue && func.block_of(part) == func.block_of(tuple);
        let can_be_taken_apart = |(pred, input): &(Block, Input)| match input {
            Input::Phi(_) => false,
            Input::Leader(leader) if leader.value == tuple => false,
            _ => edit::jump_target(func, *pred).is_some(),
        };
        let is_intrinsic = matches!(func[tuple].op, Op::Intrinsic(_));
        if !is_intrinsic || !parts.iter().all(is_part) || !first.inputs.iter().all(can_be_taken_apart) {
            return Err(Refusal::Cheap);
        }
        let whole = self.carry_out(values, tuple, plan);
        for part in parts {
            let mut inputs = SmallVec::<[Value; 4]>::new();
            for &(pred, _) in &first.inputs {
                let input = values.func.incoming_from(whole, pred).expect("the phi is filled");
                let copy = add_copy(values, part, &[input], pred);
                let expr = values.file(copy);
                inputs.push(values.replace_by_leader(&expr).unwrap_or(copy));
            }
            let phi = self.add_phi(values.func, part, first.join);
            fill_phi(values.func, phi, first.join, &inputs);
            values.replace(part, phi);
        }
        values.replace(tuple, whole);
        Ok(())
    }

    fn add_phi(&mut self, func: &mut Function, like: Inst, join: Block) -> Inst {
        let mut data = ValueData::new(Op::Phi, func[like].ty);
        data.name = func[like].name.for_copy();
        let phi = func.create(data, &[], &[]);
        func.prepend(join, phi);
        self.phis.push(phi);
        phi
    }
}

/// Whether an input has to lose all its flags, and is itself to be replaced by the phi. The phi is
/// poison wherever the instruction was, so it would bring back the poison that the input must not have.
fn strips_what_it_replaces(plan: &Plan, inst: Inst, twins: &[Twin]) -> bool {
    let is_replaced = |value| value == inst || twins.iter().any(|twin| twin.inst == value);
    plan.inputs()
        .any(|input| matches!(input, Input::Leader(it) if it.drops == Drops::AllFlags && is_replaced(it.value)))
}

/// `inputs` are in the order of [`edit::distinct`].
fn fill_phi(func: &mut Function, phi: Inst, join: Block, inputs: &[Value]) {
    let mut preds = func.preds(join).to_vec();
    preds.sort_unstable();
    for (edges, &input) in preds.chunk_by(|a, b| a == b).zip(inputs) {
        edges.iter().for_each(|&pred| func.add_incoming(phi, pred, input));
    }
}

/// Adds the operation of `inst` at the end of `block`, after copies of the drafts among its `operands`.
fn add_copy(values: &mut Values, inst: Inst, operands: &[Value], block: Block) -> Inst {
    let mut operands = SmallVec::<[Value; 4]>::from(operands);
    for operand in &mut operands {
        if is_draft(values.func, *operand) {
            let beneath = SmallVec::<[Value; 4]>::from(values.func.operands(*operand));
            *operand = add_copy(values, *operand, &beneath, block);
        }
    }
    let copy = values.func.create(values.func[inst].copy(), &operands, &[]);
    values.put_at_end(copy, block);
    values.log.count("copies");
    copy
}
