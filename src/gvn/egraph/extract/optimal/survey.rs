//! Lists the legal forms of each instruction.
//!
//! The search is asked for the best plans, and then again without each value that a plan needs. So
//! for any legal form, one is found that costs no more and needs nothing else.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::super::ledger::can_die;
use super::super::plan::{Action, Plan};
use super::super::search::Aim;
use super::super::{Rewriter, is_plain_join};
use super::on_copy;
use crate::gvn::Class;
use crate::gvn::egraph::EGraph;
use crate::gvn::eliminate::Eliminator;
use crate::ir::{Block, Inst, Op, Value};

/// How many searches one instruction gets.
const MAX_SEARCHES: usize = 32;
/// A form may cost this many times what would die with its instruction, since others may share in it.
const SLACK: u32 = 3;

#[derive(Default)]
pub struct Problem {
    /// Each comes after all that its forms need.
    pub items: Vec<Item>,
    /// The items that stores, calls, branches and the phis of loops need.
    pub roots: Vec<usize>,
    /// Whether some instruction may have more forms.
    pub is_cut_short: bool,
}

/// An instruction that goes if nothing needs it, or a new one that some forms would share.
pub struct Item {
    pub inst: Option<Inst>,
    pub block: Block,
    /// The first is the item as it stands.
    pub forms: Vec<Form>,
}

pub struct Form {
    pub cost: u32,
    pub needs: Needs,
    pub plan: Option<Plan>,
}

pub type Needs = SmallVec<[usize; 3]>;

#[derive(Default)]
struct Survey {
    problem: Problem,
    item_of: SecondaryMap<Value, Option<usize>>,
    /// The latest item for each new instruction.
    new_items: FxHashMap<(Class, Action, Needs), usize>,
}

pub fn survey(graph: &EGraph) -> Problem {
    let mut survey = Survey::default();
    let func = on_copy(graph, |rewriter, state, inst| {
        survey.visit(rewriter, state, inst);
        None
    });
    for inst in func.all_insts().filter(|&inst| survey.item_of[inst].is_none()) {
        survey.problem.roots.extend(func.operands(inst).iter().filter_map(|&operand| survey.item_of[operand]));
    }
    survey.problem
}

impl Survey {
    fn visit(&mut self, rewriter: &mut Rewriter, state: &Eliminator, inst: Inst) {
        let (func, block) = (&*state.func, state.block());
        let is_plain_phi = func[inst].op == Op::Phi && is_plain_join(func, state.dom, block);
        if !can_die(func, inst) && !is_plain_phi {
            return;
        }
        let cost = rewriter.prices.of_inst(func, inst, |operand| state.edits.resolve(operand));
        let needs = state.variable_operands(inst).filter_map(|operand| self.item_of[operand]).collect();
        let mut forms = vec![Form { cost, needs, plan: None }];
        if rewriter.has_alternatives(state, inst) {
            for plan in self.legal_plans(rewriter, state, inst) {
                let form = self.form(state, plan);
                let is_as_good =
                    |old: &Form| old.cost <= form.cost && old.needs.iter().all(|it| form.needs.contains(it));
                if !forms.iter().any(is_as_good) {
                    forms.push(form);
                }
            }
        }
        self.item_of[inst] = Some(self.problem.items.len());
        self.problem.items.push(Item { inst: Some(inst), block, forms });
    }

    fn legal_plans(&mut self, rewriter: &mut Rewriter, state: &Eliminator, inst: Inst) -> Vec<Plan> {
        rewriter.ledger.catch_up(state);
        let freed = rewriter.ledger.release(state, inst, rewriter.loops, rewriter.prices);
        rewriter.ledger.restore();
        let (mut legal, mut waiting, mut seen) = (Vec::new(), vec![Vec::new()], BTreeSet::new());
        for turn in 0..MAX_SEARCHES {
            let Some(without) = waiting.get(turn).cloned() else { return legal };
            let outcome = rewriter.search(state, inst, Aim::Without(&without), SLACK * freed);
            self.problem.is_cut_short |= outcome.spent.is_some();
            for plan in outcome.plans {
                // A new phi can be judged only once it is built.
                let is_legal = matches!(plan.root().action, Action::Phi { .. })
                    || rewriter.poison_test(state, inst, &plan).is_some();
                // Doing without a value helps only if it can die, or may be what makes the plan illegal.
                for value in plan.values().filter(|&value| !is_legal || self.item_of[value].is_some()) {
                    let mut fewer = [&without[..], &[value]].concat();
                    fewer.sort_unstable();
                    if seen.insert(fewer.clone()) {
                        waiting.push(fewer);
                    }
                }
                legal.extend(is_legal.then_some(plan));
            }
        }
        self.problem.is_cut_short |= waiting.len() > MAX_SEARCHES;
        legal
    }

    /// Gives each new instruction beneath the plan's result an item, which later forms may share.
    fn form(&mut self, state: &Eliminator, plan: Plan) -> Form {
        let (root, beneath) = plan.steps.split_last().expect("a plan has a step");
        let mut items = Vec::<Option<usize>>::new();
        let needs_of =
            |operands: &[usize], items: &[Option<usize>]| operands.iter().filter_map(|&at| items[at]).collect();
        for step in beneath {
            items.push(match step.action {
                Action::Have(value) => self.item_of[value],
                Action::Constant => None,
                action => Some(self.new_item(state, (step.class, action, needs_of(&step.operands, &items)), step.cost)),
            });
        }
        Form { cost: root.cost, needs: needs_of(&root.operands, &items), plan: Some(plan) }
    }

    fn new_item(&mut self, state: &Eliminator, key: (Class, Action, Needs), cost: u32) -> usize {
        let items = &mut self.problem.items;
        if let Some(&item) = self.new_items.get(&key).filter(|&&it| state.dom.dominates(items[it].block, state.block()))
        {
            return item;
        }
        items.push(Item {
            inst: None,
            block: state.block(),
            forms: vec![Form { cost, needs: key.2.clone(), plan: None }],
        });
        self.new_items.insert(key, items.len() - 1);
        items.len() - 1
    }
}
