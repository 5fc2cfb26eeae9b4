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
];

fn edge_values(rule: &Rule, slot: usize, width: u32) -> Vec<Int> {
    let (least, one) = (Int::signed_min(width), Int::new(width, 1));
    if rule.sorts[slot].is_float() {
        let [number, infinity] =
            [1.5, f64::INFINITY].map(|value| crate::rules::Literal::Float(value).bits(0, &[width]));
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
        let formula = smt::refutation(rule, &widths).unwrap();
        let mut all = vec![Vec::new()];
        for variable in &rule.variables[..rule.variables.len() - 1] {
            let values = edge_values(rule, variable.ty, widths[variable.ty]);
            all = all.iter().flat_map(|before| values.iter().map(|it| [before, &[it.clone()][..]].concat())).collect();
        }
        for (number, mut inputs) in all.into_iter().enumerate() {
            inputs.push(Int::zero(widths[rule.left.ty]));
            let mut case = Case { rule, widths: widths.clone(), inputs, negative_nan: number % 5 < 2 };
            let guess = case.inputs.len() - 1;
            if let Finding::Differs(result, _) = case.judge() {
                case.inputs[guess] = result;
            }
            // The right guess, then a wrong one.
            for _ in 0..2 {
                let fix = |name: &str, bits: &Int| format!("(assert (= {name} {}))", smt::constant(bits));
                let fixed: String =
                    case.inputs.iter().enumerate().map(|(at, bits)| fix(&smt::variable(at), bits)).collect();
                let query = format!("{formula}{fixed}{}", fix(smt::NAN_SIGN, &Int::bool(case.negative_nan)));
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
