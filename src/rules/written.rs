//! A term of the rule language over the values of a function, as in `(add %x 1)`, made into instructions.

use symbolic_expressions::{Sexp, parser::parse_str};

use super::rule::Sort;
use super::vocabulary;
use crate::ir::{Constant, Detail, Flags, FloatPred, Function, Inst, IntPred, Intrinsic, Op, Type, Value, ValueData};
use crate::semantics::splat;

const MAX_LENGTH: usize = 2000;

/// Makes the instructions of terms, in no block yet.
pub struct Writer<'f> {
    func: &'f mut Function,
    /// Finds the value with a name.
    named: fn(&Function, &str) -> Option<Value>,
    /// The names of the `let`s around the term at hand.
    bound: Vec<(String, Value)>,
    /// Each with its own term, operands before their users.
    pub made: Vec<(Inst, String)>,
}

impl<'f> Writer<'f> {
    pub fn new(func: &'f mut Function, named: fn(&Function, &str) -> Option<Value>) -> Self {
        Writer { func, named, bound: Vec::new(), made: Vec::new() }
    }

    /// The value of `text`. Where the term leaves its type open, it is `ty`.
    pub fn write(&mut self, text: &str, ty: Type) -> Result<Value, String> {
        if text.len() > MAX_LENGTH {
            return Err(format!("a term has at most {MAX_LENGTH} characters"));
        }
        let is_list = text.trim_start().starts_with('(');
        let term =
            if is_list { parse_str(text).map_err(|_| "the brackets do not match")? } else { Sexp::String(text.into()) };
        self.term(&term, Some(ty))
    }

    fn term(&mut self, term: &Sexp, expected: Option<Type>) -> Result<Value, String> {
        let (head, rest) = match term {
            Sexp::String(word) => return self.leaf(word, expected),
            Sexp::List(items) if let [Sexp::String(head), rest @ ..] = &items[..] => (head, rest),
            _ => return Err(format!("`{}` does not begin with an operator", spelled(term))),
        };
        if let ("let", [Sexp::String(name), bound, body]) = (head.as_str(), rest) {
            let value = self.term(bound, None)?;
            self.bound.push((name.clone(), value));
            let body = self.term(body, expected);
            self.bound.pop();
            return body;
        }
        let (word, expected) = self.typed(head, expected)?;
        let literal = |text: &str| Sexp::String(text.into());
        let (op, flags, operands) = match (word, rest) {
            ("not", [operand]) => operation("xor", &[operand.clone(), literal("-1")])?,
            ("neg", [operand]) => operation("sub", &[literal("0"), operand.clone()])?,
            _ => operation(word, rest)?,
        };
        let operands = self.operands(op, &operands, expected)?;
        let (types, last) = (&self.func.ctx.types, self.func[operands[operands.len() - 1]].ty);
        let ty = match op {
            Op::ICmp(_) | Op::FCmp(_) => types.shaped_like(last, Type::BOOL),
            _ if changes_type(op) => {
                expected.ok_or_else(|| format!("`{word}` needs a type here, as in `{word}:i32`"))?
            }
            _ => last,
        };
        let operand_types: Vec<Type> = operands.iter().map(|&it| self.func[it].ty).collect();
        if !self.func.ctx.is_well_typed(op, &Detail::None, &operand_types, ty) || !Flags::allowed_on(op).contains(flags)
        {
            return Err(format!("the types or flags in `{}` do not fit", spelled(term)));
        }
        let mut data = ValueData::new(op, ty);
        data.flags = flags;
        let inst = self.func.create(data, &operands, &[]);
        self.made.push((inst, spelled(term)));
        Ok(inst)
    }

    /// Numbers come last, and take the type of the operand beside them.
    fn operands(&mut self, op: Op, terms: &[Sexp], result: Option<Type>) -> Result<Vec<Value>, String> {
        let is_number = |at: &usize| matches!(&terms[*at], Sexp::String(word) if !word.starts_with(['%', '?']));
        let (numbers, others): (Vec<usize>, Vec<usize>) = (0..terms.len()).partition(is_number);
        let mut shared = result.filter(|_| !changes_type(op) && !matches!(op, Op::ICmp(_) | Op::FCmp(_)));
        let mut values = vec![None; terms.len()];
        for at in others.into_iter().chain(numbers) {
            let is_condition = op == Op::Select && at == 0;
            let value = self.term(&terms[at], if is_condition { Some(Type::BOOL) } else { shared })?;
            if !is_condition {
                shared = Some(self.func[value].ty);
            }
            values[at] = Some(value);
        }
        Ok(values.into_iter().flatten().collect())
    }

    /// A word without the type that may follow its colon, and that type or else `expected`.
    fn typed<'w>(&self, word: &'w str, expected: Option<Type>) -> Result<(&'w str, Option<Type>), String> {
        let Some((word, name)) = word.split_once(':') else { return Ok((word, expected)) };
        let lane = vocabulary::exact_type(name)?.ok_or_else(|| format!("`{name}` is no type"))?;
        Ok((word, Some(expected.map_or(lane, |like| self.func.ctx.types.shaped_like(like, lane)))))
    }

    fn leaf(&mut self, word: &str, expected: Option<Type>) -> Result<Value, String> {
        let no_value = |name: &str| format!("@{} has no value %{name}", self.func.name());
        if let Some(&(_, value)) = self.bound.iter().rfind(|(name, _)| name == word) {
            return Ok(value);
        }
        if let Some(name) = word.strip_prefix(['%', '?']) {
            return (self.named)(self.func, name).ok_or_else(|| no_value(name));
        }
        let (bare, expected) = self.typed(word, expected)?;
        let (literal, sort) =
            vocabulary::literal(if bare == "null" { "0" } else { bare }).ok_or_else(|| match bare {
                "undef" | "poison" => format!("`{word}` has no bits that a value could equal"),
                _ => no_value(word),
            })?;
        let ty = expected.ok_or_else(|| format!("`{word}` needs a type here, as in `{word}:i32`"))?;
        let lane = match self.func.ctx.types.scalar(ty) {
            Type::Int(width) if literal.wraps_at(width) => return Err(format!("`{word}` does not fit in i{width}")),
            lane @ Type::Int(width) if sort.admits(lane) => Constant::Int(literal.bits(0, &[width])),
            lane @ Type::Float(kind) if sort.admits(lane) => Constant::Float(literal.bits(0, &[kind.bits()])),
            Type::Ptr(_) if sort == Sort::Comparable => Constant::Zero,
            _ => return Err(format!("`{word}` is not of the type that is needed here")),
        };
        let constant = splat(&self.func.ctx, ty, lane);
        Ok(self.func.constant(ty, constant))
    }
}

/// The operator that `word` begins, its flags, and the terms of its operands.
fn operation(word: &str, mut rest: &[Sexp]) -> Result<(Op, Flags, Vec<Sexp>), String> {
    let mut flags = Flags::empty();
    let mut op = vocabulary::operator(word);
    while let [Sexp::String(next), others @ ..] = rest {
        match (vocabulary::flag(next), word) {
            (Some(flag), _) => flags |= flag,
            (None, "icmp") if op.is_none() => op = IntPred::from_name(next).map(Op::ICmp),
            (None, "fcmp") if op.is_none() => op = FloatPred::from_name(next).map(Op::FCmp),
            _ => break,
        }
        rest = others;
    }
    let is_plain = |op: &Op| *op != Op::Gep && !matches!(op, Op::Intrinsic(it) if it.checked_op().is_some());
    let op = op.filter(is_plain).ok_or_else(|| format!("`{word}` is no operator that can be asked about"))?;
    if rest.len() != vocabulary::arity(op) {
        return Err(format!("`{word}` takes {} operands, not {}", vocabulary::arity(op), rest.len()));
    }
    Ok((op, flags, rest.to_vec()))
}

/// As it was written. The parser's own way of printing puts quotes round names.
fn spelled(term: &Sexp) -> String {
    match term {
        Sexp::String(word) => word.clone(),
        Sexp::List(items) => format!("({})", items.iter().map(spelled).collect::<Vec<_>>().join(" ")),
        Sexp::Empty => "()".into(),
    }
}

fn changes_type(op: Op) -> bool {
    matches!(op, Op::Cast(_) | Op::Intrinsic(Intrinsic::SCmp | Intrinsic::UCmp))
}
