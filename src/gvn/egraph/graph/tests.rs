//! The normal forms and the procedures, held against every input at small widths.

use std::sync::Arc;

use egg::{Id, Language};
use quickcheck::Gen;
use rustc_hash::FxHashMap;

use super::{Graph, Head};
use crate::gvn::egraph::Options;
use crate::ir::{BinOp, CastOp, Int, IntPred, Intrinsic, Op, Type};
use crate::rules::RuleSet;
use crate::semantics::integer_operation;

/// A value for each choice of the leaves.
type Values = Vec<Int>;

/// Runs `build` on a graph with leaves of this width, and checks that all nodes of each class agree
/// with one another. It gives the class and the values of each term that
/// `build` returns.
fn check(
    width: u32,
    leaves: usize,
    rules: &Arc<RuleSet>,
    build: impl FnOnce(&mut Graph, &[Id]) -> Vec<Id>,
) -> Vec<(Id, Values)> {
    let params = vec![format!("i{width}"); leaves].join(", ");
    let module = crate::read("leaves.ll", format!("define void @f({params}) {{\n ret void\n}}")).unwrap();
    let func = &module.functions[0];
    // The function is empty, so its budget would be too small for the tests that add all terms.
    let growth = if rules.has_builtin() { 8 } else { 1 << 20 };
    let options = Options { forms: Some(true), growth, ..Options::default() };
    let mut graph = Graph::new(func, rules, options);
    let ids: Vec<Id> = func.args.iter().map(|&arg| graph.leaf(arg, Type::Int(width))).collect();
    let terms = build(&mut graph, &ids);
    graph.saturate();

    let choices = 0..1u64 << (width as usize * leaves);
    let mut values: Vec<Values> = Vec::new();
    for id in (0..graph.size()).map(Id::from) {
        let node = graph.node(id);
        let value = |choice: u64| match node.head {
            Head::Leaf(_) => Int::new(width, choice >> (width as usize * usize::from(id))),
            Head::Constant(index) => graph.pooled_constant(index).1.as_int().unwrap().clone(),
            Head::Op(op) => {
                let operands: Vec<&Int> =
                    node.children().iter().map(|&it| &values[usize::from(it)][choice as usize]).collect();
                integer_operation(op, node.ty.int_width().unwrap(), &operands).unwrap()
            }
            _ => unreachable!("no other node was added"),
        };
        let own = choices.clone().map(value).collect();
        values.push(own);
    }
    for &(a, b, reason) in graph.merges().iter() {
        assert_eq!(
            values[usize::from(a)],
            values[usize::from(b)],
            "{reason:?} merged {:?} and {:?}",
            graph.node(a),
            graph.node(b)
        );
    }
    terms.into_iter().map(|id| (graph.find(id), values[usize::from(id)].clone())).collect()
}

/// Every term of at most two of these operations, on the leaves and on all constants.
fn all_terms(graph: &mut Graph, leaves: &[Id], ops: &[BinOp]) -> Vec<Id> {
    let (ty, width) = (graph.data(leaves[0]).ty, graph.data(leaves[0]).facts.width());
    let atoms: Vec<Id> =
        leaves.iter().copied().chain((0..1 << width).map(|word| graph.int(Int::new(width, word)))).collect();
    let mut terms = leaves.to_vec();
    for _ in 0..2 {
        let pairs: Vec<[Id; 2]> =
            terms.iter().flat_map(|&a| atoms.iter().flat_map(move |&b| [[a, b], [b, a]])).collect();
        for &op in ops {
            terms.extend(pairs.iter().map(|pair| graph.op(Op::Binary(op), ty, pair)));
        }
    }
    terms
}

#[test]
fn normal_forms_merge_only_what_is_equal() {
    use BinOp::*;
    for width in 1..=3 {
        check(width, 2, &RuleSet::empty().into(), |graph, leaves| {
            all_terms(graph, leaves, &[Add, Sub, Mul, Shl, And, Or, Xor])
        });
    }
}

#[test]
fn equal_sums_and_equal_chains_are_merged() {
    for ops in [&[BinOp::Add, BinOp::Sub][..], &[BinOp::And], &[BinOp::Or], &[BinOp::Xor]] {
        let mut classes = FxHashMap::default();
        for (class, values) in check(3, 2, &RuleSet::empty().into(), |graph, leaves| all_terms(graph, leaves, ops)) {
            assert_eq!(*classes.entry(values).or_insert(class), class, "{ops:?}");
        }
    }
}

#[test]
fn products_of_sums_are_polynomials() {
    let terms = check(3, 2, &RuleSet::empty().into(), |graph, leaves| {
        let (&[a, b], two) = (leaves.try_into().unwrap(), graph.int(Int::new(3, 2)));
        let mut op = |op, x, y| graph.op(Op::Binary(op), Type::Int(3), &[x, y]);
        let (sum, aa, ab, bb) =
            (op(BinOp::Add, a, b), op(BinOp::Mul, a, a), op(BinOp::Mul, b, a), op(BinOp::Mul, b, b));
        let (squares, twice) = (op(BinOp::Add, aa, bb), op(BinOp::Mul, ab, two));
        vec![op(BinOp::Mul, sum, sum), op(BinOp::Add, twice, squares), op(BinOp::Add, ab, squares)]
    });
    assert!(terms[0].0 == terms[1].0 && terms[0].0 != terms[2].0);
}

fn pick<T: Copy>(random: &mut Gen, from: &[T]) -> T {
    *random.choose(from).unwrap()
}

/// A dozen operations on one another's results, with compares and selects among them.
fn random_terms(graph: &mut Graph, leaves: &[Id], random: &mut Gen) -> Vec<Id> {
    use {BinOp::*, Intrinsic::*};
    const LOGIC: [BinOp; 3] = [And, Or, Xor];
    let (ty, width) = (graph.data(leaves[0]).ty, graph.data(leaves[0]).facts.width());
    let binary = [Add, Sub, Mul, And, Or, Xor, And, Or, Xor, Shl, LShr, AShr, UDiv, SDiv, URem].map(Op::Binary);
    let ops = [&binary[..], &[UMin, UMax, SMin, SMax, UAddSat, USubSat, SAddSat, SSubSat].map(Op::Intrinsic)].concat();
    let (mut numbers, mut truths) = (leaves.to_vec(), Vec::new());
    let constants: Vec<Id> = (0..1 << width).map(|word| graph.int(Int::new(width, word))).collect();
    for _ in 0..12 {
        let (a, choices) = (pick(random, &numbers), [pick(random, &numbers), pick(random, &constants)]);
        let b = pick(random, &choices);
        let conditions = (!truths.is_empty()).then(|| [pick(random, &truths), pick(random, &truths)]);
        // A compare, a logical operation, a select, a `zext`, or some other operation.
        match (pick(random, b"cccllszooooo"), conditions) {
            (b'c', _) => truths.push(graph.op(Op::ICmp(pick(random, IntPred::ALL)), Type::BOOL, &[a, b])),
            (b'l', Some(pair)) => truths.push(graph.op(Op::Binary(pick(random, &LOGIC)), Type::BOOL, &pair)),
            (b's', Some([truth, _])) => numbers.push(graph.op(Op::Select, ty, &[truth, a, b])),
            (b'z', Some([truth, _])) if width > 1 => numbers.push(graph.op(Op::Cast(CastOp::ZExt), ty, &[truth])),
            _ => numbers.push(graph.op(pick(random, &ops), ty, &[a, b])),
        }
    }
    numbers
}

#[test]
fn the_procedures_and_the_rules_merge_only_what_is_equal() {
    let rules = RuleSet::builtin().into();
    for seed in 0..1000 {
        let (width, leaves) = [(1, 3), (2, 3), (3, 2), (3, 2), (4, 1), (6, 1)][seed % 6];
        check(width, leaves, &rules, |graph, leaves| {
            random_terms(graph, leaves, &mut Gen::from_size_and_seed(1, seed as u64))
        });
    }
}
