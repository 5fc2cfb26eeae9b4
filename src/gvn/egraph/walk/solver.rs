//! For `smt`: asks the solver about each integer as soon as it is bound.
//!
//! A question assumes the branches above the value, and that the value is not poison. What holds
//! without those is merged in the graph. The rest only sharpens the binding, as a branch fact does.

use cranelift_entity::SecondaryMap;
use egg::Id;
use smallvec::SmallVec;

use super::Why;
use super::env::Env;
use crate::Error;
use crate::facts::condition;
use crate::gvn::egraph::graph::Reason;
use crate::gvn::egraph::sweep::{Sweeper, Term, Verdict};
use crate::ir::{BinOp, Block, Builtin, Inst, Int, IntPred, Op, Value};
use crate::stats::Log;

/// How many values and conditions above a value are looked at.
const REACH: usize = 192;
/// How many values beneath one are taken to be no poison because it is none.
const CONE_SIZE: usize = 12;
/// The cases of a larger switch tell nothing.
const MAX_CASES: usize = 32;

pub struct Solving<'s, 'a> {
    sweeper: &'s mut Sweeper<'a>,
    conditions: Chains<Term>,
    values: Chains<(Term, Id, Value)>,
    /// The last condition and the last value of each block's chains. A round that fails is overwritten.
    ends: SecondaryMap<Block, [Option<usize>; 2]>,
}

/// Lists that share their beginnings, one for each path down the dominator tree.
struct Chains<T> {
    links: Vec<(T, Option<usize>)>,
}

impl<T: Copy> Chains<T> {
    fn push(&mut self, end: &mut Option<usize>, item: T) {
        self.links.push((item, end.replace(self.links.len())));
    }

    /// The last first.
    fn items(&self, end: Option<usize>) -> impl Iterator<Item = T> {
        std::iter::successors(end, |&at| self.links[at].1).take(REACH).map(|at| self.links[at].0)
    }
}

impl<'s, 'a> Solving<'s, 'a> {
    pub fn new(sweeper: &'s mut Sweeper<'a>) -> Self {
        let (conditions, values) = (Chains { links: Vec::new() }, Chains { links: Vec::new() });
        Solving { sweeper, conditions, values, ends: SecondaryMap::new() }
    }

    /// `preds` are the blocks from which a forward edge to `block` may be taken.
    pub fn enter(&mut self, env: &mut Env, block: Block, preds: &[Block]) {
        let func = env.func;
        self.ends[block] = env.dom.idom(block).map_or([None; 2], |above| self.ends[above]);
        if block == func.entry() {
            func.args.iter().for_each(|&arg| self.offer(env, block, arg));
        }
        let is_entered_sideways = env.loops.headed_by(block).is_some_and(|id| !env.loops[id].reducible);
        if let (&[pred], false) = (preds, is_entered_sideways) {
            match condition::on_edge(func, pred, block) {
                Some((condition, truth)) => self.assume_truth(env, block, condition, truth),
                None => self.assume_case(env, pred, block),
            }
        }
    }

    pub fn visit(&mut self, env: &mut Env, at: Block, inst: Inst, log: &mut Log) -> Result<(), Error> {
        let func = env.func;
        if func.builtin(inst) == Some(Builtin::Assume) {
            self.assume_truth(env, at, func.operand(inst, 0), true);
        }
        if !func[inst].ty.is_int() || func[inst].op.is_terminator() {
            return Ok(());
        }
        // The phis of a loop are bound by guesses alone.
        if func[inst].op != Op::Phi || env.loops.headed_by(at).is_none() {
            self.sharpen(env, at, inst, log)?;
        }
        self.offer(env, at, inst);
        Ok(())
    }

    fn sharpen(&mut self, env: &mut Env, at: Block, inst: Inst, log: &mut Log) -> Result<(), Error> {
        let (func, own) = (env.func, env.bindings[inst].val.sharp);
        let earlier: Vec<_> = self.values.items(self.ends[at][1]).collect();
        let is_known = env.is_constant(own) || earlier.iter().any(|&(_, class, _)| env.graph.same(class, own));
        let Some(term) = self.term(env, inst).filter(|_| !is_known) else { return Ok(()) };
        let mut conditions = self.promises(env, inst);
        conditions.extend(self.conditions.items(self.ends[at][0]));

        let value_of = |term: Term| earlier.iter().rfind(|it| it.0 == term).expect("it is one of the earlier terms");
        let remark = |sweeper: &Sweeper, to: Term, verdict: Verdict| {
            let to = sweeper.as_constant(to).map_or_else(|| func.show(value_of(to).2).to_string(), Int::to_string);
            log.remark(format_args!("{} = {to} is {}", func.show(inst), verdict.name()));
        };
        let terms: Vec<Term> = earlier.iter().map(|it| it.0).collect();
        let Some(equality) = self.sweeper.find(term, &conditions, &terms, remark)? else { return Ok(()) };
        let class = match self.sweeper.as_constant(equality.to) {
            Some(int) => env.graph.int(int.clone()),
            None => value_of(equality.to).1,
        };
        let binding = &mut env.bindings[inst];
        binding.val.facts = binding.val.facts.sharpened(env.graph.data(class).facts);
        if equality.is_universal {
            env.graph.union(class, own, Reason::Solver);
        } else {
            (binding.val.sharp, binding.why) = (class, Why::Solved);
        }
        Ok(())
    }

    /// Makes `value` a candidate for all that it dominates.
    fn offer(&mut self, env: &mut Env, at: Block, value: Value) {
        let class = env.bindings[value].val.sharp;
        if env.func[value].ty.is_int()
            && !env.is_constant(class)
            && let Some(term) = self.term(env, value)
        {
            self.values.push(&mut self.ends[at][1], (term, class, value));
        }
    }

    fn term(&mut self, env: &mut Env, value: Value) -> Option<Term> {
        let class = env.defined(value).sharp;
        self.sweeper.terms.class(env.graph, class)
    }

    fn assume_truth(&mut self, env: &mut Env, at: Block, condition: Value, truth: bool) {
        self.assume(env, at, condition, |solving, term| {
            solving.sweeper.terms.compare(IntPred::Eq, term, Int::bool(truth))
        });
    }

    /// The edge is taken for the cases that lead along it, or for none of those that do not.
    fn assume_case(&mut self, env: &mut Env, from: Block, to: Block) {
        let (func, end) = (env.func, env.func.terminator(from));
        if func[end].op != Op::Switch || func.targets(end).len() > MAX_CASES {
            return;
        }
        let is_default = func.targets(end)[0] == to;
        let (pred, joint) = if is_default { (IntPred::Ne, BinOp::And) } else { (IntPred::Eq, BinOp::Or) };
        let cases = func.operands(end).iter().zip(func.targets(end)).skip(1);
        let cases =
            cases.filter(|&(_, &target)| (target == to) != is_default).filter_map(|(&case, _)| func.as_int(case));
        self.assume(env, to, func.operand(end, 0), |solving, term| {
            let terms = &mut solving.sweeper.terms;
            let start = terms.constant(Int::bool(is_default));
            cases.fold(start, |so_far, case| {
                let test = terms.compare(pred, term, case.clone());
                terms.operation(Op::Binary(joint), 1, &[so_far, test])
            })
        });
    }

    /// From `at` on, `value` is not poison, and `test` holds of it.
    fn assume(&mut self, env: &mut Env, at: Block, value: Value, test: impl FnOnce(&mut Self, Term) -> Term) {
        if env.graph.options().branch_facts
            && env.branches.speaks_for_class(value)
            && let Some(term) = self.term(env, value)
        {
            for condition in self.promises(env, value).into_iter().chain([test(self, term)]) {
                self.conditions.push(&mut self.ends[at][0], condition);
            }
        }
    }

    /// What follows if `value` is not poison: flags beneath it are kept, and what the walk knows of the
    /// loads, calls, arguments and phis beneath it is true.
    fn promises(&mut self, env: &mut Env, value: Value) -> Vec<Term> {
        let func = env.func;
        let (mut promises, mut cone, mut next) = (Vec::new(), vec![value], 0);
        while let Some(&inner) = cone.get(next).filter(|_| next < CONE_SIZE) {
            next += 1;
            let data = &func[inner];
            let Some(term) = self.term(env, inner).filter(|_| env.branches.speaks_for_class(inner)) else { continue };
            if !data.op.is_pure() {
                let facts = env.defined(inner).facts;
                promises.extend(self.sweeper.terms.within(term, facts));
                continue;
            }
            let operands = func.operands(inner).iter().enumerate();
            let beneath = operands.filter(|&(index, &it)| data.op.passes_poison(index) && func[it].op != Op::Const);
            cone.extend(beneath.map(|(_, &operand)| operand));
            let terms: Option<SmallVec<[Term; 3]>> =
                func.operands(inner).iter().map(|&it| self.term(env, it)).collect();
            let (Some(width), Some(terms)) = (data.ty.int_width(), terms) else { continue };
            let is_shift = matches!(data.op, Op::Binary(op) if op.is_shift());
            if data.op != Op::Select && (is_shift || !data.flags.is_empty()) {
                promises.push(self.sweeper.terms.keeps(data.op, data.flags, width, &terms));
            }
        }
        promises
    }
}
