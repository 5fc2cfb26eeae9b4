//! Control flow without cycles: branches, switches, early ways out, and the phis where paths meet.
//!
//! An edge remembers what was in scope when it left. What all edges into a block remember
//! dominates the block, so any statement may jump to any join ahead.

use super::arithmetic::DIVISIONS;
use super::calls::{CHECK, EXIT, RATIO};
use super::types::Ty;
use super::values::Id;
use super::{Generator, function_name};
use crate::ir::{Int, IntPred};

/// Statements nest no deeper than this many joins.
const MAX_LABELS: usize = 7;

/// A block that is not begun yet, with the edges to it so far.
pub(super) struct Label {
    pub block: usize,
    pub edges: Vec<Edge>,
}

#[derive(Clone)]
pub(super) struct Edge {
    pub from: usize,
    scope: Vec<Id>,
}

/// Blocks and phis.
impl Generator {
    pub fn label(&mut self) -> Label {
        self.blocks.push(String::new());
        Label { block: self.blocks.len() - 1, edges: Vec::new() }
    }

    pub fn edge(&self) -> Edge {
        Edge { from: self.block(), scope: self.scope.clone() }
    }

    /// Adds an edge from here to `label`, and returns how a terminator writes it.
    pub fn toward(&self, label: &mut Label) -> String {
        label.edges.push(self.edge());
        format!("label %b{}", label.block)
    }

    pub fn jump(&mut self, label: &mut Label) {
        let target = self.toward(label);
        self.line(format_args!("br {target}"));
    }

    pub fn fork(&mut self, condition: Id, yes: &mut Label, no: &mut Label) {
        let template = format!("br #0, {}, {}", self.toward(yes), self.toward(no));
        self.act(&template, &[condition]);
    }

    /// Goes on in a new block if `condition` holds.
    pub fn go_on_if(&mut self, condition: Id, otherwise: &mut Label) {
        let mut next = self.label();
        self.fork(condition, &mut next, otherwise);
        self.begin(&next);
    }

    /// What `select` does, with a branch and a phi.
    pub fn diamond(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        let (mut arm, mut end) = (self.label(), self.label());
        self.fork(condition, &mut arm, &mut end);
        self.begin(&arm);
        self.jump(&mut end);
        self.begin(&end);
        self.phi(&end, &[no, yes])
    }

    /// Runs `body` while `label` is among the joins ahead.
    pub fn before(&mut self, label: Label, body: impl FnOnce(&mut Self)) -> Label {
        self.labels.push(label);
        body(self);
        self.labels.pop().expect("it was pushed above")
    }

    pub fn has_room_to_nest(&self) -> bool {
        self.labels.len() < MAX_LABELS
    }

    pub fn begin(&mut self, label: &Label) {
        self.layout.push(label.block);
        self.scope.clone_from(&label.edges[0].scope);
        self.scope.retain(|value| label.edges[1..].iter().all(|edge| edge.scope.contains(value)));
    }

    /// Begins a block with a few phis, and returns each with its inputs.
    pub fn join(&mut self, label: &Label) -> Vec<(Id, Vec<Id>)> {
        self.begin(label);
        let mut phis = Vec::new();
        let count = if label.edges.len() > 1 { self.random.pick(&[0, 1, 1, 2, 3]) } else { self.random.below(5) / 4 };
        for _ in 0..count {
            let inputs = self.phi_inputs(&label.edges, phis.last());
            phis.push((self.phi(label, &inputs), inputs));
        }
        if self.style.undef_in_phis && label.edges.len() > 1 {
            self.half_blank_phi(label);
        }
        self.debug_record();
        phis
    }

    /// One value and `undef`. Mostly it is only shown, since a run that computes with it proves little.
    fn half_blank_phi(&mut self, label: &Label) {
        let (ty, blank_from) = (self.main_type(), label.edges[self.noise.below(label.edges.len())].from);
        let above: Vec<Id> = label.edges[0].scope.iter().copied().filter(|id| self.scope.contains(id)).collect();
        let shared = self.noise.pick(&above);
        let (shared, blank) = (if self[shared].ty == ty { shared } else { above[self.noise.below(3)] }, self.blank(ty));
        let inputs: Vec<Id> =
            label.edges.iter().map(|edge| if edge.from == blank_from { blank } else { shared }).collect();
        let phi = self.phi(label, &inputs);
        self.see(phi);
        if !self.style.undef {
            self.scope.pop();
        }
    }

    /// New ones, or those of the last phi: as they are, or crossed where that is possible.
    fn phi_inputs(&mut self, edges: &[Edge], last: Option<&(Id, Vec<Id>)>) -> Vec<Id> {
        let mut inputs = match last {
            Some((_, inputs)) if self.random.one_in(3) => {
                let crossed: Vec<Id> = inputs.iter().rev().copied().collect();
                let is_there = |(id, edge): (&Id, &Edge)| self[*id].int.is_some() || edge.scope.contains(id);
                if crossed.iter().zip(edges).all(is_there) && self.random.one_in(2) { crossed } else { inputs.clone() }
            }
            _ => {
                let model = self.recent(&edges[edges.len() - 1].scope, |_| true).map(|id| self[id].ty);
                let ty = model.filter(|_| self.random.one_in(2)).unwrap_or(self.main_type());
                let constant_odds = if ty == Ty::Ptr { usize::MAX } else { self.random.pick(&[1, 2, 8, 8]) };
                let input = |edge: &Edge| match self.recent(&edge.scope, |value| value.ty == ty) {
                    Some(value) if !self.random.one_in(constant_odds) => value,
                    _ => self.constant(ty),
                };
                edges.iter().map(input).collect()
            }
        };
        for at in 0..edges.len() {
            inputs[at] = inputs[edges.iter().position(|edge| edge.from == edges[at].from).unwrap_or(at)];
        }
        inputs
    }

    pub fn phi(&mut self, label: &Label, inputs: &[Id]) -> Id {
        let phi = self.define(self[inputs[0]].ty, inputs.iter().all(|&input| self[input].clean));
        self[phi].place = inputs.iter().fold(self[inputs[0]].place, |place, &input| place.meet(self[input].place));
        self.write_phi(phi, label, inputs);
        phi
    }

    pub fn write_phi(&mut self, phi: Id, label: &Label, inputs: &[Id]) {
        let mut entries = Vec::new();
        for (edge, &input) in label.edges.iter().zip(inputs) {
            entries.push(self.fill(&format!("[ $0, %b{} ]", edge.from), &[input]));
            self.relate(input, phi);
        }
        if self.noise.one_in(3) {
            entries.reverse();
        }
        let line = format!("  {} = phi {} {}\n", self[phi].text, self[phi].ty, entries.join(", "));
        self.blocks[label.block].insert_str(0, &line);
    }

    /// Makes what a condition speaks of likely to be used next.
    pub fn emphasize(&mut self, condition: Id) {
        let operands = self[condition].recipe.iter().flat_map(|recipe| recipe.operands.iter().copied());
        let named: Vec<Id> = operands.chain([condition]).filter(|value| self.scope.contains(value)).collect();
        self.scope.extend(named);
    }
}

/// Statements.
impl Generator {
    /// A diamond or a triangle.
    pub fn branch(&mut self) {
        if self.has_room_to_nest() {
            let condition = self.condition(true);
            self.branch_on(condition);
        }
    }

    fn branch_on(&mut self, condition: Id) {
        self.emphasize(condition);
        let (mut arms, mut end) = (vec![self.label(), self.label()], self.label());
        let [yes, no] = &mut arms[..] else { unreachable!() };
        match self.random.below(24) {
            0..4 => self.fork(condition, yes, &mut end),
            4..8 => self.fork(condition, &mut end, no),
            8 => {
                let name = function_name(self.position);
                let addresses =
                    [&yes, &no].map(|arm| self.literal(Ty::Ptr, format!("blockaddress(@{name}, %b{})", arm.block)));
                let address = self.emit_once(Ty::Ptr, "select", "#0, #1, #2", &[condition, addresses[0], addresses[1]]);
                self.scope.pop();
                let template = format!("indirectbr #0, [{}, {}]", self.toward(yes), self.toward(no));
                self.act(&template, &[address]);
            }
            _ => self.fork(condition, yes, no),
        }
        for (phi, inputs) in self.arms(arms, end) {
            if let [a, b] = inputs[..]
                && self.random.one_in(3)
                && let Some((a, b)) = self.echo(a).zip(self.echo(b))
            {
                let select =
                    if self.random.one_in(2) { self.select(condition, a, b) } else { self.select(condition, b, a) };
                self.relate(phi, select);
            }
        }
    }

    /// Writes the arms, often as twins, and their join. That often leads straight to another test.
    fn arms(&mut self, mut arms: Vec<Label>, mut end: Label) -> Vec<(Id, Vec<Id>)> {
        arms.retain(|arm| !arm.edges.is_empty());
        let (twins, constructs, start) = (self.random.one_in(3), self.random.one_in(12), self.random.clone());
        while let Some(arm) = arms.pop() {
            if twins {
                self.random = start.clone();
            }
            self.join(&arm);
            end = self.before(end, |this| this.region(3));
            if constructs {
                self.constructor();
            }
            let falls_through = self.noise.one_in(8);
            self.jump(arms.last_mut().filter(|_| falls_through).unwrap_or(&mut end));
        }
        let phis = self.join(&end);
        if let Some(&(phi, _)) = phis.last().filter(|_| self.statements_left > 0 && self.random.one_in(2)) {
            self.statements_left -= 1;
            self.test_at_once(phi);
        }
        phis
    }

    /// What jump threading looks for.
    fn test_at_once(&mut self, phi: Id) {
        if !self[phi].clean && !self.random.one_in(4) {
            return;
        }
        if self.random.one_in(4) {
            self.hook();
        }
        let ty = self[phi].ty;
        match ty {
            Ty::BOOL => self.branch_on(phi),
            Ty::Int(_) if self.random.one_in(2) => self.switch_on(phi),
            Ty::Int(_) => {
                let (pred, bound) = (self.random.pick(IntPred::ALL), self.constant(ty));
                let condition = self.compare(pred, phi, bound);
                self.branch_on(condition);
            }
            Ty::Pair(..) => {
                let tag = self.field(phi, 0);
                self.switch_on(tag);
            }
            _ => {}
        }
    }

    pub fn switch(&mut self) {
        if self.has_room_to_nest() {
            let ty = self.int_type();
            let value = self.pick_clean(ty);
            let value = if self.random.one_in(3) { self.with_number("and", value, 3) } else { value };
            self.switch_on(value);
            if self.random.one_in(3) && self.scope.contains(&value) {
                self.switch_on(value);
            }
        }
    }

    /// Cases share targets with one another, with the default and with the join.
    fn switch_on(&mut self, value: Id) {
        let ty = self[value].ty;
        self.scope.extend(self.scope.contains(&value).then_some(value));
        let mut targets: Vec<Label> = (0..2 + self.random.below(3)).map(|_| self.label()).collect();
        let mut target = |this: &mut Self| {
            let at = this.random.below(targets.len());
            this.toward(&mut targets[at])
        };
        let (mut template, mut cases) = (format!("switch #0, {} [", target(self)), Vec::new());
        for small in 0..self.random.below(6) {
            let case =
                if self.random.one_in(3) { self.favourite(ty.width()) } else { Int::new(ty.width(), small as u64) };
            if !cases.contains(&case) {
                template += &format!(" {ty} {case}, {}", target(self));
                cases.push(case);
            }
        }
        self.act(&(template + " ]"), &[value]);
        let end = targets.remove(0);
        self.arms(targets, end);
    }

    /// A branch away: to a join ahead, out of the function, or into a loop without end.
    pub fn escape(&mut self) {
        let (condition, mut away, mut next) = (self.condition(true), self.label(), self.label());
        self.emphasize(condition);
        let ahead = (!self.labels.is_empty() && !self.random.one_in(4)).then(|| self.random.below(self.labels.len()));
        let is_direct = ahead.is_some() && self.random.one_in(2);
        let mut targets =
            [if is_direct { self.toward_ahead(ahead) } else { self.toward(&mut away) }, self.toward(&mut next)];
        targets.rotate_left(self.random.below(2));
        self.act(&format!("br #0, {}", targets.join(", ")), &[condition]);
        if !is_direct {
            self.begin(&away);
            self.region(2);
            self.go_away(ahead);
        }
        self.begin(&next);
    }

    fn toward_ahead(&mut self, ahead: Option<usize>) -> String {
        let edge = self.edge();
        let label = &mut self.labels[ahead.unwrap_or(0)];
        label.edges.push(edge);
        format!("label %b{}", label.block)
    }

    fn go_away(&mut self, ahead: Option<usize>) {
        match self.random.below(12) {
            _ if ahead.is_some() => {
                let target = self.toward_ahead(ahead);
                self.line(format_args!("br {target}"));
            }
            0 => {
                let mut spin = self.label();
                self.jump(&mut spin);
                self.begin(&spin);
                self.jump(&mut spin);
            }
            1 => self.line("unreachable"),
            2 | 3 => {
                self.need(EXIT);
                self.line("call void @exit(i32 2)\n  unreachable");
            }
            _ => self.leave(),
        }
    }

    /// Something that traps, behind a branch or behind a call that may not return.
    pub fn guarded(&mut self) {
        let ty @ Ty::Int(4..) = self.int_type() else { return };
        let (dividend, divisor, zero) = (self.pick_clean(ty), self.pick_clean(ty), self.number(ty, 0));
        let (opcode, pointer) = (self.random.pick(DIVISIONS), self.address(4, false));
        let is_safe = self.emit(Ty::BOOL, "icmp sgt", "#0, $1", &[divisor, zero]);
        let (opcode, template, result, operands) = match self.random.below(4) {
            0 => {
                let null = self.literal(Ty::Ptr, "null");
                let maybe = self.emit_once(Ty::Ptr, "select", "#0, #1, #2", &[is_safe, pointer, null]);
                ("load", "i32, #0", Ty::Int(32), vec![maybe])
            }
            1 => {
                self.need(RATIO);
                ("call", "i32 @ratio(#0)", Ty::Int(32), vec![self.cast("zext", is_safe, Ty::Int(32))])
            }
            _ => (opcode, "#0, $1", ty, vec![dividend, divisor]),
        };
        // Twice, so that the second is partly redundant.
        for last in [false, true] {
            let (mut arm, mut end) = (self.label(), self.label());
            let by_call = last && self.random.one_in(2);
            if by_call {
                self.need(CHECK);
                self.need(EXIT);
                self.act("call void @check(#0)", &[is_safe]);
                self.jump(&mut arm);
            } else {
                self.fork(is_safe, &mut arm, &mut end);
            }
            self.begin(&arm);
            let value = self.emit_once(result, opcode, template, &operands);
            self.see(value);
            self.jump(&mut end);
            self.join(&end);
        }
    }

    /// Code that never runs: the handler of an `invoke`, or a block that nothing leads to.
    pub fn oddity(&mut self) {
        let (mut dead, mut next) = (self.label(), self.label());
        let ahead = (!self.labels.is_empty()).then(|| self.random.below(self.labels.len()));
        dead.edges.push(self.edge());
        if self.random.one_in(2) {
            self.invoke(next.block, dead.block);
            next.edges.push(self.edge());
            self.begin(&dead);
            self.line(format_args!("%pad{} = landingpad {{ ptr, i32 }} cleanup", dead.block));
        } else {
            self.jump(&mut next);
            self.begin(&dead);
            let circular = self.define(self.main_type(), true);
            self.act("$0 = add #0, 1", &[circular]);
        }
        self.region(2);
        self.go_away(ahead);
        self.begin(&next);
    }
}
