//! Writes out the sides of a built-in rule.
//!
//! The rules are proved elsewhere. This tries what no proof of a rule covers: whether it is applied
//! with its flags and its guard, and whether its result may stand in where poison is about.

use std::sync::LazyLock;

use super::Generator;
use super::types::Ty;
use super::values::Id;
use crate::ir::{Flags, Int, Op, Type};
use crate::rules::{Head, Literal, Rule, RuleId, RuleSet, Sort, Term};

static RULES: LazyLock<RuleSet> = LazyLock::new(RuleSet::builtin);

/// A rule at certain widths, on certain values.
struct Instance {
    types: Vec<Ty>,
    widths: Vec<u32>,
    variables: Vec<Id>,
}

impl Generator {
    pub fn pattern(&mut self) {
        let rule = RULES.rule(RuleId::from_u32(self.random.below(RULES.len()) as u32));
        let Some(types) = (0..8).find_map(|_| self.types_for(rule)) else { return };
        let variables = (0..rule.variables.len()).map(|at| self.value_for(rule, at, &types)).collect();
        let instance = Instance { widths: widths(&types), types, variables };
        let (left, right) = (&rule.left, &rule.right);
        let (first, second) = self.random.pick(&[(left, right), (right, left), (left, left)]);
        let first = self.instantiate(first, &instance);
        self.region(1);
        let second = self.instantiate(second, &instance);
        self.relate(first, second);
    }

    /// Only for rules about integers and floats, and vectors of them.
    fn types_for(&mut self, rule: &Rule) -> Option<Vec<Ty>> {
        let mut has_pair = false;
        for side in [&rule.left, &rule.right] {
            side.walk(&mut |term| {
                has_pair |= matches!(term.head, Head::Op(Op::Intrinsic(op), _) if op.checked_op().is_some());
            });
        }
        let shape = if has_pair { Ty::BOOL } else { self.shaped(Ty::BOOL) };
        let lane = |sort: &Sort| match *sort {
            Sort::Exactly(Type::Int(width)) => Some(Ty::Int(width)),
            Sort::Exactly(Type::Float(kind)) if matches!(kind.bits(), 32 | 64) => Some(Ty::Float(kind.bits())),
            Sort::Any | Sort::Comparable | Sort::Int => Some(self.int_type()),
            Sort::Float => Some(self.float_type()),
            _ => None,
        };
        let types: Vec<Ty> = rule.sorts.iter().map(lane).map(|lane| Some(shape.of(lane?))).collect::<Option<_>>()?;
        rule.allows(&widths(&types)).then_some(types)
    }

    fn value_for(&mut self, rule: &Rule, variable: usize, types: &[Ty]) -> Id {
        let ty = types[rule.variables[variable].ty];
        if ty.is_float() {
            return if rule.variables[variable].constant { self.constant(ty) } else { self.operand(ty) };
        }
        let (mut divides, mut shifts) = (false, false);
        rule.left.walk(&mut |term| {
            if let (Head::Op(Op::Binary(op), _), [_, second]) = (&term.head, &term.operands[..])
                && second.head == Head::Variable(variable)
            {
                (divides, shifts) = (divides || op.is_division(), shifts || op.is_shift());
            }
        });
        if rule.variables[variable].constant || self.random.one_in(6) {
            let small = Int::new(ty.width(), self.random.pick(&[1, 2, 4, 8, u64::from(ty.width()) - 1]));
            let int = if divides || shifts || self.random.one_in(3) { small } else { self.favourite(ty.width()) };
            let lane = self.int(int);
            return if divides { self.unflagged(|this| this.splat(ty, lane)) } else { self.splat(ty, lane) };
        }
        let value = if divides { self.pick_clean(ty) } else { self.pick_risky(ty) };
        let value = if variable > 0 && !divides && self.random.one_in(2) { self.another(value) } else { value };
        if divides {
            self.unflagged(|this| this.safe_divisor(value))
        } else if (shifts || rule.asks_facts()) && self.random.one_in(2) {
            let mask = self.random.pick(&[3, 7, 12, 127]);
            self.with_number("and", value, mask)
        } else {
            value
        }
    }

    fn instantiate(&mut self, term: &Term, instance: &Instance) -> Id {
        let ty = instance.types[term.ty];
        let (op, flags) = match &term.head {
            Head::Variable(at) => return instance.variables[*at],
            &Head::Literal(Literal::Float(bits)) => return self.float(ty, f64::from_bits(bits)),
            Head::Literal(literal) => {
                let lane = self.int(literal.bits(term.ty, &instance.widths));
                return self.splat(ty, lane);
            }
            &Head::Op(op, flags) => (op, flags),
        };
        let operands: Vec<Id> = term.operands.iter().map(|operand| self.instantiate(operand, instance)).collect();
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let spelled = Flags::SPELLINGS.iter().filter(|spelling| flags.contains(spelling.1));
        let spelled: String = spelled.map(|spelling| format!(" {}", spelling.0)).collect();
        self.forced_flags = Some(spelled).filter(|spelled| !spelled.is_empty() && !self.noise.one_in(4));
        let result = match op {
            Op::Binary(op) => self.binary(op.name(), a, b),
            Op::ICmp(pred) => self.compare(pred, a, b),
            Op::FCmp(pred) => self.float_compare(pred, a, b),
            Op::FNeg | Op::Freeze => self.emit(ty, op.name(), "#0", &[a]),
            Op::Select => self.select(a, operands[1], b),
            Op::Cast(_) if self[a].ty == ty => a,
            Op::Cast(op) => self.cast(op.name(), a, ty),
            Op::Intrinsic(op) if op.checked_op().is_some() => {
                let pair = self.builtin(op.name(), Ty::Pair(self[a].ty.width(), 1), &operands, None);
                self.field(pair, 1)
            }
            Op::Intrinsic(op) => {
                let flag = op.has_edge_poison_argument().then(|| !flags.is_empty() || self.noise.one_in(4));
                self.builtin(op.name(), ty, &operands, flag)
            }
            _ => self.pick(ty),
        };
        self.forced_flags = None;
        result
    }
}

fn widths(types: &[Ty]) -> Vec<u32> {
    types.iter().map(|ty| ty.width()).collect()
}
