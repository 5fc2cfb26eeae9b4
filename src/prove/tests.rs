//! The formula and the evaluator are two statements of one meaning. Each is held against the other.

use super::*;
use crate::ir::{FloatPred, IntPred};
use crate::rules::RuleSet;

const OPERATIONS: &[&str] = &[
    "(add|sub|mul|udiv|sdiv|urem|srem|shl|lshr|ashr|and|or|xor:i3 ?x ?y)",
    "(add|sub|mul|shl:i3 nuw ?x ?y)",
    "(add|sub|mul|shl:i3 nsw ?x ?y)",
    "(udiv|sdiv|lshr|ashr|or:i3 exact|exact|exact|exact|disjoint ?x ?y)",
    "(smin|smax|umin|umax|sadd.sat|uadd.sat|ssub.sat|usub.sat:i3 ?x ?y)",
    "(sadd.with.overflow|ssub.with.overflow|smul.with.overflow ?x:i3 ?y)",
    "(uadd.with.overflow|usub.with.overflow|umul.with.overflow ?x:i3 ?y)",
    "(abs|ctpop|ctlz|cttz|bitreverse:i3 ?x)",
    "(abs|ctlz|cttz:i3 edge-poison ?x)",
    "(fshl|fshr:i3 ?x 5 ?y)",
    "(bswap:i32 ?x)",
    "(zext|sext|trunc:i5|i5|i2 ?x:i3)",
    "(zext|trunc|trunc:i5|i2|i2 nneg|nuw|nsw ?x:i3)",
    "(ult samesign ?x:i3 ?y)",
    "(select ?c (shl|udiv:i3 ?x ?y) 1)",
    "(sdiv:i3 (add nuw ?x 1) ?y)",
    "(getelementptr ?p ?x:i3 3)",
    "(ult (getelementptr ?p 1:i3 1) ?q)",
    "(ptrtoint:i3 ?p)",
    "(fadd|fsub|fmul|fdiv|copysign:half ?x ?y)",
    "(fneg|fabs|fpext:half|half|float ?x:half)",
    "(fptrunc:half ?x:float)",
    "(ucmp|scmp:i3 ?x:i3 ?y)",
    "(minnum|maxnum|minimum|maximum|minimumnum|maximumnum:half ?x ?y)",
    "(sqrt|floor|ceil|ftrunc|round|roundeven:half ?x)",
    "(fma:half ?x 1.5 ?y)",
    "(fmul:half nnan|ninf ?x ?y)",
    "(select:half nnan ?c ?x 1.0)",
    "(fptoui|fptosi|fptosi:i3|i3|i1 ?x:half)",
    "(fptoui|fptosi:i3 (fmul ?x:half -1.0))",
    "(uitofp|sitofp:half ?x:i3)",
    "(bitcast:i16 ?x)",
];

fn edge_values(rule: &Rule, slot: usize, width: u32) -> Vec<Int> {
    let (least, one) = (Int::signed_min(width), Int::new(width, 1));
    if rule.sorts[slot].is_float() {
        let [number, infinity] = [1.5, f64::INFINITY].map(|value| Literal::float(value).bits(0, &[width]));
        return vec![Int::zero(width), least, one, number, infinity, Int::ones(width)];
    }
    (0..4).flat_map(|value| [Int::new(width, value), Int::new(width, value).or(&least)]).collect()
}

#[test]
fn the_formula_and_the_evaluator_agree_on_every_operation() {
    let integer = IntPred::ALL.iter().map(|pred| format!("(icmp {} ?x:i3 ?y)", pred.name()));
    let float = FloatPred::ALL.iter().map(|pred| format!("(fcmp {} ?x:half ?y)", pred.name()));
    let operations = OPERATIONS.iter().map(|text| text.to_string()).chain(integer).chain(float);
    // The last input is a guess at the result, which the rule claims to be right.
    let text: String = operations.map(|term| format!("(refine guess (select true {term} ?guess) ?guess)\n")).collect();
    let rules = RuleSet::empty().with("test", &text, true).unwrap();
    let mut solver = Solver::start(&crate::toolchain::find("z3").unwrap()).unwrap();
    for (_, rule) in rules.iter() {
        let widths = rule.widths_to_check().remove(0);
        let formula = bits::refutation(rule, &widths).unwrap();
        let mut all = vec![Vec::new()];
        for variable in &rule.variables[..rule.variables.len() - 1] {
            let values = edge_values(rule, variable.ty, widths[variable.ty]);
            all = all.iter().flat_map(|before| values.iter().map(|it| [before, &[it.clone()][..]].concat())).collect();
        }
        for (number, mut inputs) in all.into_iter().enumerate() {
            inputs.push(Int::zero(widths[rule.left.ty]));
            let mut case = Case { rule, widths: widths.clone(), inputs, other_nan: number % 5 < 2 };
            let guess = case.inputs.len() - 1;
            if let Finding::Differs(result, _) = case.judge() {
                case.inputs[guess] = result;
            }
            // The right guess, then a wrong one.
            for _ in 0..2 {
                let fix = |name: &str, bits: &Int| format!("(assert (= {name} {}))", encode::constant(bits));
                let fixed: String =
                    case.inputs.iter().enumerate().map(|(at, bits)| fix(&bits::variable(at), bits)).collect();
                let query = format!("{formula}{fixed}{}", fix(encode::OTHER_NAN, &Int::bool(case.other_nan)));
                let agree = match solver.solve(&query, &[], DEFAULT_RLIMIT).unwrap() {
                    Answer::Satisfied(_) => matches!(case.judge(), Finding::Differs(..)),
                    Answer::Unsatisfiable => !matches!(case.judge(), Finding::Differs(..)),
                    Answer::Unknown => false,
                };
                assert!(agree, "{}, alternative {}, on {:?}", rule.text, rule.alternative + 1, case.inputs);
                case.inputs[guess] = case.inputs[guess].not();
            }
        }
    }
}

/// The quick check is exhaustive at these widths, so it tells which of the rules are false.
#[test]
fn nothing_false_is_proved_as_polynomials_or_over_the_integers() {
    let operators = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor smin umax".split(' ');
    let flagged = ["mul nsw", "mul nuw", "add nsw", "shl nuw", "shl nsw", "udiv exact", "sdiv exact", "ashr exact"];
    let mut text = String::new();
    for (at, outer) in operators.clone().enumerate() {
        for (number, inner) in operators.clone().chain(flagged).enumerate() {
            let right = ["?x", "0", "(urem ?x ?y)", "(sub ?x (srem ?x ?y))", "(xor ?x ?y)"][(at + number) % 5];
            text += &format!(
                "(refine r ({outer}:i3 ({inner} ?x ?y) ?y) ?x|0)\n(refine r ({outer}:i3 ?x ({inner} ?y ?x)) {right})\n"
            );
        }
    }
    // Only the guard reads its operands as signed.
    text += "(equal r (udiv ?x:i3 ?d) ?x :when (and (eq (sdiv ?x ?d) 1) (ule ?d 1) (eq ?x -2)))";
    // The first is an identity, and the second is false.
    text += "(refine r (sub:i3 ?x (mul ?y (udiv ?x ?y))) (urem|srem ?x ?y))";
    let rules = RuleSet::empty().with("test", &text, true).unwrap();
    let mut solver = Solver::start(&crate::toolchain::find("z3").unwrap()).unwrap();
    let (mut as_polynomials, mut over_the_integers) = (0, 0);
    for (_, rule) in rules.iter() {
        let formula = integers::refutation(rule, &rule.widths_to_check()[0]).unwrap();
        let is_proved =
            matches!(solver.solve_in(Theory::Integers, &formula, &[], 100_000).unwrap(), Answer::Unsatisfiable);
        assert!(quick::check(rule).is_ok() || !is_proved && !ring::is_identity(rule), "{}", rule.text);
        as_polynomials += usize::from(ring::is_identity(rule));
        over_the_integers += usize::from(is_proved);
    }
    assert!(as_polynomials >= 5 && over_the_integers >= 15, "{as_polynomials} {over_the_integers}");
}
