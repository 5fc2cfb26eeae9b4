//! Finds where a rule has fired in the graph, and how near it came elsewhere.

use egg::Id;
use rustc_hash::FxHashSet;

use super::names::Names;
use crate::facts::Facts;
use crate::gvn::Edits;
use crate::gvn::egraph::Saturated;
use crate::gvn::egraph::extract::Refusal;
use crate::gvn::egraph::graph::Reason;
use crate::gvn::egraph::walk::Why;
use crate::ir::{Constant, Context, Function, Inst, Op, Type, Value};
use crate::rules::{Outcome, RuleId, Shape, Sighting, Terms};
use crate::text;

/// A class, and the value that was read there, whose flags the graph does not have.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Place(Id, Option<Value>);

struct View<'a> {
    func: &'a Function,
    saturated: &'a Saturated<'a>,
}

impl Saturated<'_> {
    /// What these rules did at each instruction. Whether it paid is for the extractor to say.
    pub fn sightings(&self, func: &Function, rules: &[RuleId]) -> Vec<(Inst, Sighting)> {
        let (names, view, set) = (Names::new(func, self), View { func, saturated: self }, self.graph.rules());
        let merges = self.graph.merges();
        let by_these = merges.iter().filter(|merge| matches!(merge.2, Reason::Rule(rule) if rules.contains(&rule)));
        let rewritten: FxHashSet<Id> = by_these.map(|merge| merge.1).collect();
        let name = |Place(class, value)| value.map_or_else(|| names.class(class), |value| names.value(value));
        let mut sightings = Vec::new();
        for inst in func.all_insts() {
            let Some(binding) =
                self.walked.binding(inst).filter(|_| func[inst].op.is_pure() || func[inst].op == Op::Phi)
            else {
                continue;
            };
            let place = || text::sketch(func, inst);
            let mut own = vec![binding.val.plain, binding.val.sharp];
            let as_select = merges.iter().find(|merge| merge.2 == Reason::Diamond && merge.1 == binding.val.plain);
            own.extend(as_select.map(|merge| merge.0));
            let mut has_matched = own.iter().any(|node| rewritten.contains(node))
                || matches!(binding.why, Why::Refined(rule) if rules.contains(&rule));
            let mut nearest: Option<Sighting> = None;
            // The nodes of a constant class are no longer listed.
            let first = own.iter().filter_map(|&id| self.graph.node(id).shape()).map(unwritten);
            for shape in view.shapes(Place(binding.val.plain, Some(inst))).chain(first) {
                for &id in rules {
                    let miss = set.lay_over(id, &view, shape.as_root(func[inst].ty), &mut |_, _| has_matched = true);
                    if nearest.as_ref().is_none_or(|it| it.outcome < Outcome::Missed(miss.matched)) {
                        nearest = miss.sighting(set.rule(id), place(), &name);
                    }
                }
            }
            let matched =
                has_matched.then(|| Sighting { place: place(), outcome: Outcome::Matched, account: String::new() });
            sightings.extend(matched.or(nearest).map(|sighting| (inst, sighting)));
        }
        sightings
    }

    /// What the traced extraction that made `edits` did with an instruction that a rule had matched.
    pub fn fate(&self, func: &Function, inst: Inst, edits: &Edits) -> (Outcome, String) {
        let refusal = self.refusals.iter().find(|refused| refused.0 == inst).map(|refused| &refused.1);
        let obstacle = match refusal {
            _ if let Some(by) = edits.replacement(inst) => {
                let by = if func.as_constant(by).is_some() || func.block_of(by).is_none() {
                    text::operand_text(func, by)
                } else {
                    text::sketch(func, by)
                };
                return (Outcome::Fired, format!("it is replaced by {by}"));
            }
            _ if func.block_of(inst).is_none() => return (Outcome::Fired, "it is no longer needed".into()),
            Some(Refusal::Cost { .. }) => "cost",
            Some(Refusal::Unsafe { .. }) => "safety",
            Some(Refusal::Poison { .. }) => "poison test",
            Some(Refusal::Budget(_)) => "budget",
            None if self.has_equal_above(func, inst) => {
                return (Outcome::Matched, "poison test: an equal value may be poison where this is not".into());
            }
            None => return (Outcome::Matched, "cost: the graph has no other form that can be built here".into()),
        };
        (Outcome::Matched, refusal.map(|refusal| format!("{obstacle}: {refusal}")).unwrap_or_default())
    }

    /// The eliminator takes such a value unless it fails the poison test.
    fn has_equal_above(&self, func: &Function, inst: Inst) -> bool {
        let mut earlier = func.args.iter().copied().chain(func.insts_before(inst));
        earlier.any(|value| self.walked.numbering.equal(value, inst))
    }
}

fn unwritten(Shape { op, flags, operands, arity }: Shape<Id>) -> Shape<Place> {
    Shape { op, flags, operands: operands.map(|class| Place(class, None)), arity }
}

impl View<'_> {
    fn written(&self, value: Value) -> Option<Shape<Place>> {
        let (data, operands) = (&self.func[value], self.func.operands(value));
        if !data.op.is_pure() || matches!(data.op, Op::Gep | Op::ExtractValue | Op::InsertValue) {
            return None;
        }
        let place = |&operand| Some(Place(self.saturated.walked.binding(operand)?.val.sharp, Some(operand)));
        let places: Vec<Place> = operands.iter().map(place).collect::<Option<_>>()?;
        let operands = std::array::from_fn(|index| places[index.min(places.len() - 1)]);
        Some(Shape { op: data.op, flags: data.flags, operands, arity: places.len() as u8 })
    }
}

impl Terms for View<'_> {
    type Id = Place;

    fn shapes(&self, Place(class, value): Place) -> impl Iterator<Item = Shape<Place>> {
        value.and_then(|value| self.written(value)).into_iter().chain(self.saturated.graph.shapes(class).map(unwritten))
    }

    fn same(&self, a: Place, b: Place) -> bool {
        self.saturated.graph.same(a.0, b.0)
    }

    fn ty(&self, place: Place) -> Type {
        Terms::ty(&self.saturated.graph, place.0)
    }

    fn constant(&self, place: Place) -> Option<&Constant> {
        Terms::constant(&self.saturated.graph, place.0)
    }

    fn facts(&self, place: Place) -> Facts {
        Terms::facts(&self.saturated.graph, place.0)
    }

    fn context(&self) -> &Context {
        &self.func.ctx
    }
}
