//! One term of a rule.

use super::{Let, MAX_TERMS, Reader};
use crate::facts::loose::LICENCES;
use crate::ir::{BinOp, Flags, FloatPred, IntPred, Op, Type};
use crate::rules::forms::{Fault, Form};
use crate::rules::rule::*;
use crate::rules::vocabulary;

impl<'a> Reader<'a> {
    pub(super) fn term(&mut self, form: &'a Form) -> Result<Term, Fault> {
        self.count_terms(1, form)?;
        let (head, rest) = form.list().and_then(<[Form]>::split_first).unwrap_or((form, &[]));
        let Some((word, type_name)) = self.word(head) else { return head.fault("expected an operator") };
        let term = match word {
            _ if form.atom().is_some() => self.leaf(word, form)?,
            "let" => self.binding(head, rest)?,
            "call" => self.call(head, rest)?,
            "extractvalue" => self.overflow_result(head, rest)?,
            "not" | "neg" | "width" | "power-of-two" => match rest {
                [operand] => self.shorthand(word, operand)?,
                _ => return head.fault(format!("`{word}` takes 1 operand, not {}", rest.len())),
            },
            "known" | "constant" | "class" => {
                return head.fault(format!("`{word}` must be a whole guard, or part of its `and` or `or`"));
            }
            _ => self.operation(word, head, rest)?,
        };
        if let Some(name) = type_name {
            let named = self.named_type(name, head)?;
            self.types.unify(term.ty, named).or_else(|message| head.fault(message))?;
        }
        Ok(term)
    }

    fn count_terms(&mut self, more: usize, form: &Form) -> Result<(), Fault> {
        self.terms += more;
        if self.terms > MAX_TERMS { form.fault(format!("the rule has more than {MAX_TERMS} terms")) } else { Ok(()) }
    }

    fn literal(&mut self, literal: Literal, sort: Sort) -> Term {
        Term { ty: self.types.fresh(sort), head: Head::Literal(literal), operands: Vec::new() }
    }

    fn new_variable(&mut self, name: &str, ty: Slot) -> usize {
        self.variables.push(Variable { name: name.into(), ty, constant: false, known: false });
        self.variables.len() - 1
    }

    fn leaf(&mut self, word: &str, form: &Form) -> Result<Term, Fault> {
        if !word.starts_with('?') {
            let Some((literal, sort)) = vocabulary::literal(word) else {
                return form.fault(format!("expected a `?variable`, a number or an operation, found `{word}`"));
            };
            return Ok(self.literal(literal, sort));
        }
        if let Some(named) = self.lets.iter_mut().rfind(|named| named.name == word) {
            named.is_used = true;
            let mut term = named.term.clone();
            if self.kind.is_none() {
                term.change(&mut |term| {
                    term.head = term.op().map_or(term.head.clone(), |op| Head::Op(op, Flags::empty()))
                });
            }
            return self.count_terms(term.size(), form).map(|()| term);
        }
        let index = match self.variables.iter().position(|variable| variable.name == word) {
            Some(index) => index,
            None if self.kind.is_none() => {
                return form.fault(format!("unbound variable `{word}`: it is not on the left side"));
            }
            None => {
                let ty = self.types.fresh(Sort::Any);
                self.new_variable(word, ty)
            }
        };
        Ok(Term { ty: self.variables[index].ty, head: Head::Variable(index), operands: Vec::new() })
    }

    /// `(let ?name TERM BODY)`
    fn binding(&mut self, head: &'a Form, rest: &'a [Form]) -> Result<Term, Fault> {
        let [named, term, body] = rest else { return head.fault("expected `(let ?name TERM BODY)`") };
        let Some((name, None)) = self.word(named).filter(|(name, _)| name.starts_with('?')) else {
            return named.fault("expected a `?name`");
        };
        let term = self.term(term)?;
        if self.variables.iter().any(|it| it.name == name) || self.lets.iter().any(|it| it.is_open && it.name == name) {
            return named.fault(format!("`{name}` already stands for something"));
        }
        let at = self.lets.len();
        self.lets.push(Let { name, term, is_used: false, is_open: true });
        let body = self.term(body)?;
        self.lets[at].is_open = false;
        if self.lets[at].is_used {
            Ok(body)
        } else {
            named.fault(format!("the body of this `let` does not use `{name}`"))
        }
    }

    /// `(call @name ARGUMENT...)`. All calls of one function have the same types.
    fn call(&mut self, head: &'a Form, rest: &'a [Form]) -> Result<Term, Fault> {
        let Some(name) = rest.first().and_then(|callee| self.word(callee)?.0.strip_prefix('@')) else {
            return rest.first().unwrap_or(head).fault("expected a function's `@name`");
        };
        let mut operands: Vec<Term> = rest[1..].iter().map(|form| self.term(form)).collect::<Result<_, _>>()?;
        let ty = self.types.fresh(Sort::Any);
        let mut result = None;
        for earlier in &self.calls {
            let Some((_, variable, arguments)) = earlier.as_call().filter(|call| call.0 == name) else { continue };
            if arguments.len() != operands.len() {
                return head.fault(format!("@{name} has {} arguments earlier in the rule", arguments.len()));
            }
            for (own, other) in operands.iter().zip(arguments).map(|(a, b)| (a.ty, b.ty)).chain([(ty, earlier.ty)]) {
                self.types.unify(own, other).or_else(|message| head.fault(message))?;
            }
            if operands.iter().zip(arguments).all(|(a, b)| self.is_same(a, b)) {
                result = Some(variable);
            }
        }
        let result =
            result.unwrap_or_else(|| self.new_variable(&format!("call {} (@{name})", self.calls.len() + 1), ty));
        operands.push(self.literal(Literal::Callee(name.into(), result), Sort::Exactly(Type::PTR)));
        let call = Term { ty, head: Head::Op(Op::Call, Flags::empty()), operands };
        self.calls.push(call.clone());
        Ok(call)
    }

    fn is_same(&self, a: &Term, b: &Term) -> bool {
        a.head == b.head
            && self.types.find(a.ty) == self.types.find(b.ty)
            && a.operands.iter().zip(&b.operands).all(|(a, b)| self.is_same(a, b))
    }

    /// `(extractvalue (sadd.with.overflow ?a ?b) 0)` is the sum, and with 1 it is the overflow bit.
    fn overflow_result(&mut self, head: &'a Form, rest: &'a [Form]) -> Result<Term, Fault> {
        const SHAPE: &str = "`extractvalue` takes a `with.overflow`, and then 0 or 1";
        let [pair, field] = rest else { return head.fault(SHAPE) };
        let bit = self.term(pair)?;
        let Some(Op::Intrinsic(intrinsic)) = bit.op() else { return pair.fault(SHAPE) };
        match (intrinsic.checked_op(), self.word(field)) {
            (Some((op, _)), Some(("0", None))) => self.node(Op::Binary(op), Flags::empty(), bit.operands, head),
            (Some(_), Some(("1", None))) => Ok(bit),
            (Some(_), _) => field.fault(SHAPE),
            (None, _) => pair.fault(SHAPE),
        }
    }

    fn operation(&mut self, word: &str, head: &'a Form, mut rest: &'a [Form]) -> Result<Term, Fault> {
        let mut flags = self.flags(&mut rest)?;
        let op = match word {
            "icmp" | "fcmp" => {
                let name = rest.first().and_then(|form| self.word(form)).map_or("", |(name, _)| name);
                let op = match word {
                    "icmp" => IntPred::from_name(name).map(Op::ICmp),
                    _ => FloatPred::from_name(name).map(Op::FCmp),
                };
                let Some(op) = op else {
                    self.refuse_unknown_flag(rest, 3)?;
                    return rest.first().unwrap_or(head).fault(format!("expected a predicate of `{word}`"));
                };
                rest = &rest[1..];
                flags |= self.flags(&mut rest)?;
                op
            }
            _ => vocabulary::operator(word).map_or_else(|| head.fault(format!("unknown operator `{word}`")), Ok)?,
        };
        let is_integer_intrinsic = matches!(op, Op::Intrinsic(it) if !it.is_float());
        if !Flags::allowed_on(op).contains(flags)
            || op == Op::Gep && !flags.is_empty()
            || is_integer_intrinsic && flags.intersects(Flags::FAST)
        {
            return head.fault(format!("`{word}` cannot carry this flag"));
        }
        let arity = vocabulary::arity(op);
        self.refuse_unknown_flag(rest, arity)?;
        let is_chain = matches!(op, Op::Binary(BinOp::And | BinOp::Or)) && self.kind.is_none() && !rest.is_empty();
        if rest.len() != arity && !is_chain {
            let plural = if arity == 1 { "" } else { "s" };
            return head.fault(format!("`{word}` takes {arity} operand{plural}, not {}", rest.len()));
        }
        if is_chain {
            let first = self.term(&rest[0])?;
            return rest[1..].iter().try_fold(first, |chain, form| {
                let operands = vec![chain, self.term(form)?];
                self.node(op, flags, operands, head)
            });
        }
        let operands = rest.iter().map(|form| self.term(form)).collect::<Result<_, _>>()?;
        self.node(op, flags, operands, head)
    }

    /// Takes the flags off the front of `rest`.
    fn flags(&self, rest: &mut &'a [Form]) -> Result<Flags, Fault> {
        let mut flags = Flags::empty();
        while let Some(flag) = rest.first().and_then(|form| vocabulary::flag(self.word(form)?.0)) {
            match self.kind {
                Some(Kind::Relax | Kind::Assume) => {}
                Some(Kind::Refine) if !flag.intersects(LICENCES) => {}
                Some(_) if flag.intersects(LICENCES) => {
                    return rest[0].fault("this flag licenses other results, so only a `relax` rule can lean on it");
                }
                _ => return rest[0].fault("flags may stand only on the left side of a `refine` or `relax` rule"),
            }
            flags |= flag;
            *rest = &rest[1..];
        }
        Ok(flags)
    }

    /// A word too many that is no operand was meant as a flag.
    fn refuse_unknown_flag(&self, rest: &'a [Form], expected: usize) -> Result<(), Fault> {
        match rest.first().and_then(|form| self.word(form)) {
            Some((word, _))
                if rest.len() > expected && !word.starts_with('?') && vocabulary::literal(word).is_none() =>
            {
                rest[0].fault(format!("unknown flag `{word}`"))
            }
            _ => Ok(()),
        }
    }

    fn shorthand(&mut self, word: &str, form: &'a Form) -> Result<Term, Fault> {
        use BinOp::*;
        let mut small = |value| self.literal(Literal::Small(value), Sort::Int);
        let (op, operands) = match word {
            "not" => (Op::Binary(Xor), vec![small(-1), self.term(form)?]),
            "neg" => (Op::Binary(Sub), vec![small(0), self.term(form)?]),
            "width" => {
                let slot = match self.word(form) {
                    Some((name, None)) if !name.starts_with('?') => self.named_type(name, form)?,
                    _ => self.term(form)?.ty,
                };
                self.require(slot, Sort::Int, form)?;
                self.needed.push((slot, form));
                return Ok(self.literal(Literal::WidthOf(slot), Sort::Int));
            }
            // x - 1 < x ^ (x - 1), which a solver finds easier than counting bits.
            _ => {
                let [first, second] = [small(1), small(1)].map(|one| {
                    let operands = vec![self.term(form)?, one];
                    self.node(Op::Binary(Sub), Flags::empty(), operands, form)
                });
                let operands = vec![self.term(form)?, second?];
                (Op::ICmp(IntPred::Ult), vec![first?, self.node(Op::Binary(Xor), Flags::empty(), operands, form)?])
            }
        };
        self.node(op, Flags::empty(), operands, form)
    }

    fn node(&mut self, op: Op, flags: Flags, operands: Vec<Term>, form: &'a Form) -> Result<Term, Fault> {
        let (wanted, ty) = self.signature(op, form);
        for (operand, wanted) in operands.iter().zip(wanted) {
            self.types.unify(operand.ty, wanted).or_else(|message| form.fault(message))?;
        }
        if op == Op::Gep {
            self.numbers(&operands[2], true, form)?;
        }
        if op == Op::Select && !flags.is_empty() {
            self.require(ty, Sort::Float, form)?;
        }
        Ok(Term { ty, head: Head::Op(op, flags), operands })
    }
}
