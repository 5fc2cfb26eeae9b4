//! Each built-in rule fires on a function that is generated from its left side.

use std::fmt::Write;

use quickcheck::Gen;

use crate::ir::{Constant, Context, Flags, Int, Op, Type};
use crate::rules::{Case, Finding, Head, Literal, Rule, RuleSet, Slot, Sort, Term, Widths};
use crate::{Pipeline, Rules, text};

/// How many functions are tried for one rule, and how many inputs in search of one that passes its guard.
const FUNCTIONS: usize = 300;
const INPUTS: usize = 300;

fn pick<T: Clone>(random: &mut Gen, from: &[T]) -> T {
    random.choose(from).unwrap().clone()
}

fn landmark(rule: &Rule, slot: Slot, widths: &[u32], random: &mut Gen) -> Int {
    let width = i64::from(widths[slot]);
    let literal = if rule.sorts[slot].is_float() {
        Literal::float(pick(random, &[0.0, -0.0, 1.0, -1.0, 2.0, 3.0, f64::INFINITY, f64::NAN]))
    } else {
        match pick(random, &[0, 1, 2, 3, 4, 7, 8, 16, -1, -2, -4, -8, width - 1, width, width - 8, i64::MIN, i64::MAX])
        {
            i64::MIN => Literal::MinSigned,
            i64::MAX => Literal::MaxSigned,
            number => Literal::Small(number),
        }
    };
    literal.bits(slot, widths)
}

/// Inputs of which the rule claims something. Any will do for a rule whose left side is always poison.
fn example<'a>(rule: &'a Rule, widths: &[Widths], random: &mut Gen) -> Case<'a> {
    let mut any = || {
        let widths = pick(random, widths);
        let inputs = rule.variables.iter().map(|variable| landmark(rule, variable.ty, &widths, random)).collect();
        Case { rule, widths, inputs, other_nan: false }
    };
    (0..INPUTS).map(|_| any()).find(|case| matches!(case.judge(), Finding::Holds)).unwrap_or_else(any)
}

/// Writes a left side as LLVM's text.
struct Writer<'a> {
    ctx: &'a Context,
    case: &'a Case<'a>,
    variables: Vec<String>,
    body: String,
    declarations: String,
}

impl Writer<'_> {
    fn ty(&self, slot: Slot) -> Type {
        match self.case.rule.sorts[slot] {
            Sort::Pointer(_) => Type::PTR,
            sort => sort.model(self.case.widths[slot]),
        }
    }

    fn type_name(&self, slot: Slot) -> String {
        match self.ty(slot) {
            Type::Int(width) => format!("i{width}"),
            Type::Float(kind) => kind.name().into(),
            _ => "ptr".into(),
        }
    }

    fn constant(&self, slot: Slot, bits: Int) -> String {
        let constant = match self.ty(slot) {
            Type::Int(_) => Constant::Int(bits),
            Type::Float(_) => Constant::Float(bits),
            _ => Constant::Zero,
        };
        let text = text::constant_text(self.ctx, self.ty(slot), &constant);
        text.rsplit(' ').next().unwrap().into()
    }

    fn emit(&mut self, instruction: String) -> String {
        let name = format!("%v{}", self.body.len());
        writeln!(self.body, "  {name} = {instruction}").unwrap();
        name
    }

    fn term(&mut self, term: &Term) -> String {
        let (op, flags) = match &term.head {
            Head::Variable(index) => return self.variables[*index].clone(),
            Head::Literal(literal) => return self.constant(term.ty, literal.bits(term.ty, &self.case.widths)),
            &Head::Op(op, flags) => (op, flags),
        };
        let values: Vec<String> = term.operands.iter().map(|operand| self.term(operand)).collect();
        let types: Vec<String> = term.operands.iter().map(|operand| self.type_name(operand.ty)).collect();
        let typed: Vec<String> = types.iter().zip(&values).map(|(ty, value)| format!("{ty} {value}")).collect();
        let words = Flags::SPELLINGS.iter().filter(|spelling| flags.contains(spelling.1)).map(|spelling| spelling.0);
        let (start, ty) = (format!("{} {}", op.name(), words.collect::<Vec<_>>().join(" ")), self.type_name(term.ty));
        match op {
            Op::Binary(_) => self.emit(format!("{start} {}, {}", typed[0], values[1])),
            Op::ICmp(pred) => self.emit(format!("{start} {} {}, {}", pred.name(), typed[0], values[1])),
            Op::FCmp(pred) => self.emit(format!("{start} {} {}, {}", pred.name(), typed[0], values[1])),
            Op::Cast(_) => self.emit(format!("{start} {} to {ty}", typed[0])),
            Op::Gep => self.emit(format!("{start} [{} x i8], {}, {}", values[2], typed[0], typed[1])),
            Op::Intrinsic(intrinsic) => {
                let name = format!("@llvm.{}.{}", intrinsic.name(), self.declarations.len());
                let (mut types, mut typed) = (types, typed);
                if intrinsic.has_edge_poison_argument() {
                    types.push("i1".into());
                    typed.push(format!("i1 {}", flags.contains(Flags::EDGE_POISON)));
                }
                let result = if op.is_overflow_test() { format!("{{ {}, i1 }}", types[0]) } else { ty };
                writeln!(self.declarations, "declare {result} {name}({})", types.join(", ")).unwrap();
                let call = self.emit(format!("{start} {result} {name}({})", typed.join(", ")));
                if op.is_overflow_test() { self.emit(format!("extractvalue {result} {call}, 1")) } else { call }
            }
            _ => self.emit(format!("{start} {}", typed.join(", "))),
        }
    }
}

/// A function that returns the left side. A variable that has to be constant is the case's input, one
/// of which something has to be known is that or another number, and any other is an argument.
fn function(ctx: &Context, case: &Case, random: &mut Gen) -> String {
    let mut writer = Writer { ctx, case, variables: Vec::new(), body: String::new(), declarations: String::new() };
    let mut sizes = Vec::new();
    case.rule.left.walk(&mut |term| sizes.extend((term.op() == Some(Op::Gep)).then(|| &term.operands[2].head)));
    let mut params = vec!["i1 noundef %either".to_string()];
    for (index, (variable, input)) in case.rule.variables.iter().zip(&case.inputs).enumerate() {
        let (ty, value) = (writer.type_name(variable.ty), writer.constant(variable.ty, input.clone()));
        let value = if sizes.contains(&&Head::Variable(index)) {
            "4".into()
        } else if variable.constant {
            value
        } else if variable.known {
            let other = writer.constant(variable.ty, landmark(case.rule, variable.ty, &case.widths, random));
            writer.emit(format!("select i1 %either, {ty} {value}, {ty} {other}"))
        } else {
            params.push(format!("{ty} noundef %a{index}"));
            format!("%a{index}")
        };
        writer.variables.push(value);
    }
    let (result, ty) = (writer.term(&case.rule.left), writer.type_name(case.rule.left.ty));
    format!("{}define {ty} @f({}) {{\n{}  ret {ty} {result}\n}}\n", writer.declarations, params.join(", "), writer.body)
}

/// Whether some alternative of a rule matches, when it is the only rule.
fn fires(alternatives: &[&Rule], ctx: &Context) -> bool {
    let rules = Rules::none().with_unchecked("one.rules", &alternatives[0].text).unwrap();
    let pipeline = Pipeline::parse("egraph<no-orders>").unwrap().rules(rules).count_by_rule(true);
    let (counter, mut random) =
        (format!("egraph.rule.{}.matches", alternatives[0].name), Gen::from_size_and_seed(1, 1));
    let usual_widths = |rule: &Rule| {
        let has_whole_addresses = |widths: &Widths| {
            rule.sorts.iter().all(|sort| !matches!(*sort, Sort::Pointer(index) if widths[index] != 64))
        };
        let is_usual =
            |widths: &Widths| rule.free_slots().all(|slot| matches!(widths[slot], 1 | 8 | 16 | 32 | 64 | 128));
        rule.widths_to_check().into_iter().filter(is_usual).filter(has_whole_addresses).collect::<Vec<_>>()
    };
    let widths: Vec<_> = alternatives.iter().map(|rule| usual_widths(rule)).collect();
    alternatives.iter().zip(&widths).cycle().take(FUNCTIONS).any(|(rule, widths)| {
        let case = example(rule, widths, &mut random);
        let text = function(ctx, &case, &mut random);
        let mut module = crate::read("left.ll", text.clone()).unwrap_or_else(|error| panic!("{error}\n{text}"));
        pipeline.run(&mut module).unwrap().counters().contains_key(&*counter)
    })
}

#[test]
fn every_built_in_rule_can_fire() {
    let (rules, empty) = (RuleSet::builtin(), crate::read("empty.ll", "").unwrap());
    let idle: Vec<_> =
        rules.forms().into_iter().filter(|form| !fires(form, &empty.ctx)).map(|form| form[0].text.clone()).collect();
    assert!(idle.is_empty(), "these never match:\n{}", idle.join("\n"));
}

#[test]
fn a_rule_that_folding_forestalls_is_seen_not_to_fire() {
    let rules = RuleSet::empty().with("mine.rules", "(equal idle (ult (and ?x:i8 1) 2) true)", true).unwrap();
    assert!(!fires(&rules.forms()[0], &crate::read("empty.ll", "").unwrap().ctx));
}
