//! Holds the orders against brute force. Random functions of three tiny integers are dense with
//! compares, flags and loops. Each is run on all its inputs, and every constant that the walk claims
//! is checked whenever its instruction runs and is not poison.

use std::fmt::Write;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;

use crate::analysis::dom::DomTree;
use crate::facts::Operation;
use crate::gvn::Numbering;
use crate::gvn::egraph::{Options, saturate};
use crate::interp::Random;
use crate::ir::{Flags, Function, Int, Op, Type, Value};
use crate::rules::RuleSet;
use crate::semantics::{Outcome, evaluate, overflows};
use crate::stats::Log;

/// A run is cut off after this many blocks. What it has shown until then still counts.
const MAX_BLOCKS: usize = 64;

struct Writer {
    random: Random,
    ty: String,
    width: u32,
    /// Most compares and flags of one function have the same sign, or few would chain.
    sign: char,
    terms: Vec<String>,
    text: String,
    block: String,
    names: usize,
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn emit(&mut self, inst: String) -> String {
        let name = self.name();
        writeln!(self.text, "  %{name} = {inst}").unwrap();
        format!("%{name}")
    }

    fn begin(&mut self, label: String) {
        writeln!(self.text, "{label}:").unwrap();
        self.block = label;
    }

    /// The newer terms are the likelier.
    fn term(&mut self) -> String {
        let index = self.random.below(self.terms.len()).max(self.random.below(self.terms.len()));
        self.terms[index].clone()
    }

    fn operand(&mut self) -> String {
        if self.random.below(3) == 0 { self.random.pick(&[0, 1, 1, 1, 2, -1, -2]).to_string() } else { self.term() }
    }

    fn sign(&mut self) -> char {
        if self.random.below(6) == 0 { self.random.pick(&['s', 'u']) } else { self.sign }
    }

    fn flag(&mut self) -> String {
        if self.random.below(2) == 0 { format!("n{}w", self.sign()) } else { String::new() }
    }

    fn compare(&mut self, a: &str, b: &str) -> String {
        let pred = match self.random.pick(&["lt", "lt", "lt", "le", "le", "gt", "ge", "ne", "ne", "eq"]) {
            pred @ ("ne" | "eq") => pred.to_string(),
            pred if self.random.below(12) == 0 => format!("samesign u{pred}"),
            pred => format!("{}{pred}", self.sign()),
        };
        self.emit(format!("icmp {pred} {} {a}, {b}", self.ty))
    }

    fn any_compare(&mut self) -> String {
        let (a, b) = (self.term(), self.operand());
        self.compare(&a, &b)
    }

    fn require(&mut self, condition: &str, truth: bool) {
        let next = self.name();
        let (then, otherwise) = if truth { (next.as_str(), "out") } else { ("out", next.as_str()) };
        writeln!(self.text, "  br i1 {condition}, label %{then}, label %{otherwise}").unwrap();
        self.begin(next);
    }

    /// `a` or `b`, by a `select` or by a phi.
    fn choose(&mut self, a: &str, b: &str) -> String {
        let (ty, condition) = (self.ty.clone(), self.any_compare());
        if self.random.below(2) == 0 {
            return self.emit(format!("select i1 {condition}, {ty} {a}, {ty} {b}"));
        }
        let (fork, arm, join) = (self.block.clone(), self.name(), self.name());
        writeln!(self.text, "  br i1 {condition}, label %{arm}, label %{join}\n{arm}:\n  br label %{join}").unwrap();
        self.begin(join);
        self.emit(format!("phi {ty} [ {a}, %{arm} ], [ {b}, %{fork} ]"))
    }

    fn derive(&mut self) {
        let (ty, a, b, sign, flag) = (self.ty.clone(), self.term(), self.operand(), self.sign(), self.flag());
        let extend = if sign == 's' { "sext" } else { self.random.pick(&["zext", "zext", "zext nneg"]) };
        let term = match self.random.below(16) {
            0..6 => {
                let op = self.random.pick(&["add", "add", "add", "sub", "sub", "mul", "shl"]);
                self.emit(format!("{op} {flag} {ty} {a}, {b}"))
            }
            6 | 15 => {
                let op = self.random.pick(&["lshr", "ashr", "lshr exact", "udiv", "sdiv", "sdiv", "urem", "srem"]);
                let b = self.random.pick(&[b.as_str(), "2", "3"]);
                self.emit(format!("{op} {ty} {a}, {b}"))
            }
            7 => {
                let op = self.random.pick(&["and", "or", "or disjoint", "xor"]);
                self.emit(format!("{op} {ty} {a}, {b}"))
            }
            8 | 9 => {
                let name = self.random.pick(&["min", "max", "add.sat", "sub.sat"]);
                self.emit(format!("call {ty} @llvm.{sign}{name}.{ty}({ty} {a}, {ty} {b})"))
            }
            10 => {
                let op = self.random.pick(&["add", "sub", "mul"]);
                let pair =
                    self.emit(format!("call {{{ty}, i1}} @llvm.{sign}{op}.with.overflow.{ty}({ty} {a}, {ty} {b})"));
                let overflows = self.emit(format!("extractvalue {{{ty}, i1}} {pair}, 1"));
                self.require(&overflows, false);
                self.emit(format!("extractvalue {{{ty}, i1}} {pair}, 0"))
            }
            11 => {
                let narrow = self.emit(format!("trunc {flag} {ty} {a} to i{}", self.width - 1));
                self.emit(format!("{extend} i{} {narrow} to {ty}", self.width - 1))
            }
            12 => {
                let wide = self.emit(format!("{extend} {ty} {a} to i5"));
                let moved = self.random.pick(&[1, -1, 3]);
                let moved = self.emit(format!("add i5 {wide}, {moved}"));
                self.emit(format!("trunc {flag} i5 {moved} to {ty}"))
            }
            _ => self.choose(&a, &b),
        };
        self.terms.push(term);
    }

    fn statements(&mut self, count: usize, depth: u32) {
        for _ in 0..count {
            match self.random.below(12) {
                0..4 => self.derive(),
                4..7 => {
                    let condition = self.any_compare();
                    self.require(&condition, true);
                }
                7 | 8 if depth > 0 => self.counted_loop(depth - 1),
                _ => self.ask(3),
            }
        }
    }

    fn ask(&mut self, count: usize) {
        for _ in 0..count {
            self.any_compare();
        }
    }

    /// Two phis that mostly step by a little, and a test at the top or at the bottom.
    fn counted_loop(&mut self, depth: u32) {
        let (ty, starts, bound) = (self.ty.clone(), [self.operand(), self.operand()], self.term());
        if self.random.below(2) == 0 {
            let guard = self.compare(&starts[0], &bound);
            self.require(&guard, true);
        }
        let (entry, header, latch, exit) = (self.block.clone(), self.name(), self.name(), self.name());
        writeln!(self.text, "  br label %{header}").unwrap();
        self.begin(header.clone());
        let phis =
            [0, 1].map(|at| self.emit(format!("phi {ty} [ {}, %{entry} ], [ %{header}.{at}, %{latch} ]", starts[at])));
        self.terms.extend([bound.clone(), phis[1].clone(), phis[0].clone()]);
        let (known, is_rotated) = (self.terms.len(), self.random.below(2) == 0);
        if !is_rotated {
            let (stays, body) = (self.compare(&phis[0], &bound), self.name());
            writeln!(self.text, "  br i1 {stays}, label %{body}, label %{exit}").unwrap();
            self.begin(body);
        }
        self.statements(2, depth);
        self.ask(2);
        for (at, phi) in phis.iter().enumerate() {
            let (flag, step) =
                (self.flag(), self.random.pick(&["1", "1", "1", "1", "-1", "-1", "2", &bound]).to_string());
            let mut next = self.emit(format!("add {flag} {ty} {phi}, {step}"));
            if self.random.below(if at == 0 { 8 } else { 2 }) == 0 {
                next = self.choose(&next, phi);
            }
            writeln!(self.text, "  %{header}.{at} = add {ty} {next}, 0").unwrap();
        }
        writeln!(self.text, "  br label %{latch}").unwrap();
        self.begin(latch);
        if is_rotated {
            let stays = self.compare(&format!("%{header}.0"), &bound);
            writeln!(self.text, "  br i1 {stays}, label %{header}, label %{exit}").unwrap();
        } else {
            writeln!(self.text, "  br label %{header}").unwrap();
            self.terms.truncate(known);
        }
        self.begin(exit);
    }
}

fn function(seed: u64) -> String {
    let mut random = Random(seed);
    let (width, sign) = (random.pick(&[2, 3, 3, 3]), random.pick(&['u', 's']));
    let (ty, terms) = (format!("i{width}"), ["%a", "%b", "%c"].map(String::from).into());
    let text = format!("define void @f({ty} %a, {ty} %b, {ty} %c) {{\nentry:\n");
    let mut writer = Writer { random, ty, width, sign, terms, text, block: "entry".into(), names: 0 };
    writer.statements(7, 2);
    writer.ask(8);
    let Writer { mut text, ty, .. } = writer;
    text += "  br label %out\nout:\n  ret void\n}\n";
    for sign in ['s', 'u'] {
        for name in ["min", "max", "add.sat", "sub.sat"] {
            writeln!(text, "declare {ty} @llvm.{sign}{name}.{ty}({ty}, {ty})").unwrap();
        }
        for op in ["add", "sub", "mul"] {
            writeln!(text, "declare {{{ty}, i1}} @llvm.{sign}{op}.with.overflow.{ty}({ty}, {ty})").unwrap();
        }
    }
    text
}

/// [`evaluate`], which also gives the overflow bit of a `*.with.overflow`.
fn outcome(op: Op, flags: Flags, from: Type, to: Type, inputs: &[Option<Int>]) -> Outcome {
    if let (Op::Intrinsic(intrinsic), [Some(a), Some(b)]) = (op, inputs)
        && let Some((op, signed)) = intrinsic.checked_op()
    {
        return Outcome::Bits(Int::bool(overflows(op, signed, a, b)));
    }
    evaluate(op, flags, from, to, inputs).unwrap()
}

/// Runs `func` until it returns or is undefined, and gives a value that breaks its claim.
fn false_claim(func: &Function, numbering: &Numbering, args: [Int; 3]) -> Option<Value> {
    // Poison is `None`.
    let mut values = SecondaryMap::<Value, Option<Int>>::new();
    func.args.iter().zip(args).for_each(|(&arg, int)| values[arg] = Some(int));
    let read =
        |values: &SecondaryMap<Value, Option<Int>>, value| func.as_int(value).or(values[value].as_ref()).cloned();
    let (mut from, mut block) = (func.entry(), func.entry());
    for _ in 0..MAX_BLOCKS {
        let inputs: Vec<_> =
            func.phis(block).map(|phi| read(&values, func.incoming_from(phi, from).unwrap())).collect();
        func.phis(block).zip(inputs).for_each(|(phi, input)| values[phi] = input);
        for inst in func.insts(block) {
            if let Some(Operation { op, flags, operands }) =
                Operation::of(func, inst).filter(|_| func[inst].ty.is_int())
            {
                let inputs: Vec<_> = operands.iter().map(|&operand| read(&values, operand)).collect();
                values[inst] = match outcome(op, flags, func[operands[0]].ty, func[inst].ty, &inputs) {
                    Outcome::Bits(int) => Some(int),
                    Outcome::Poison => None,
                    Outcome::Undefined => return None,
                };
            }
            let claim = numbering.constant(inst).and_then(|it| it.as_int());
            if claim.zip(values[inst].as_ref()).is_some_and(|(claim, found)| claim != found) {
                return Some(inst);
            }
        }
        let end = func.terminator(block);
        let taken = if func[end].op == Op::Branch { read(&values, func.operand(end, 0))?.is_zero().into() } else { 0 };
        (from, block) = (block, *func.targets(end).get(taken)?);
    }
    None
}

#[test]
fn no_order_is_false_for_any_input() {
    let count = std::env::var("ORDER_SEEDS").map_or(1500, |count| count.parse().unwrap());
    let (rules, mut ordered) = (Arc::new(RuleSet::builtin()), 0);
    for seed in 0..count {
        let source = function(seed);
        let func = crate::read("test", source.as_str())
            .unwrap_or_else(|error| panic!("{error}\n{source}"))
            .functions
            .remove(0);
        let mut log = Log::default();
        let mut saturated = saturate(&func, &DomTree::new(&func), &rules, Options::default(), &mut log).unwrap();
        let decided = log.counters.get("ordered").copied().unwrap_or(0);
        ordered += decided;
        let width = func[func.args[0]].ty.int_width().unwrap();
        for bits in (0..1 << (3 * width)).filter(|_| decided > 0) {
            let args = [0, 1, 2].map(|at| Int::new(width, bits >> (at * width)));
            if let Some(value) = false_claim(&func, saturated.parts().0, args.clone()) {
                panic!("seed {seed}: the claim about {} is false for {args:?}\n{source}", func.show(value));
            }
        }
    }
    assert!(2 * ordered > count, "only {ordered} compares were decided by orders");
}
