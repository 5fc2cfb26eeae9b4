//! Who judges the judges: the interpreter is held against `lli`, and folding against the interpreter.

use std::process::Command;
use std::time::Duration;

use quickcheck::{Gen, QuickCheck, TestResult};
use rayon::prelude::*;

use super::check::read;
use super::generate;
use crate::interp::{Options, Program, Random, Run, Val, Verdict, compare, sample_arguments};
use crate::ir::{BinOp, Constant, FloatPred, IntPred, Intrinsic, Type};
use crate::{semantics, text, toolchain};

const SEE: &str = "declare void @see(...)";

fn run(source: &str, name: &str) -> Run {
    let module = read("test", source).unwrap();
    let program = Program::new(&module);
    program.run(program.function(name).unwrap(), &[], Options::default())
}

/// A module whose `@f` applies one operation to constants, and gives the result as an integer.
fn operation(seed: u64) -> String {
    let random = &mut Random(seed);
    let width = random.pick(&[1, 3, 8, 16, 32, 33, 64, 65, 128]);
    let (float, bits) = random.pick(&[("float", 32), ("double", 64)]);
    let (a, b, c) = (random.int(width), random.int(width), random.int(width));
    let mut number = || {
        let value = random.pick(&[0.0, -0.0, 1.0, -2.5, 255.0, 256.0, 1e10, 3e38, f32::INFINITY, 0.1, 16777216.0]);
        format!("0x{:016X}", f64::from(value).to_bits())
    };
    let (x, y, ty, other) = (number(), number(), format!("i{width}"), random.pick(&[2, 24, 64, 100]));
    let binary = random.pick(&BinOp::ALL[..BinOp::FAdd as usize]).name();
    let mut declaration = String::new();
    let (result, body) = match random.below(12) {
        0..3 => (width, format!("%r = {binary} {ty} {a}, {b}")),
        3 => (1, format!("%r = icmp {} {ty} {a}, {b}", random.pick(IntPred::ALL).name())),
        4 if other < width => (other, format!("%r = trunc {ty} {a} to i{other}")),
        4 if other > width => (other, format!("%r = {} {ty} {a} to i{other}", random.pick(&["zext", "sext"]))),
        5 => (1, format!("%r = fcmp {} {float} {x}, {y}", random.pick(FloatPred::ALL).name())),
        6 => (width, format!("%r = {} {float} {x} to {ty}", random.pick(&["fptosi", "fptoui"]))),
        7 => {
            let (cast, op) =
                (random.pick(&["sitofp", "uitofp"]), random.pick(&BinOp::ALL[BinOp::FAdd as usize..]).name());
            let first = random.pick(&[format!("{cast} {ty} {a} to {float}"), format!("{op} {float} {x}, {y}")]);
            let no_nan = format!("%nan = fcmp uno {float} %x, 0.0\n%y = select i1 %nan, {float} 7.0, {float} %x");
            (bits, format!("%x = {first}\n{no_nan}\n%r = bitcast {float} %y to i{bits}"))
        }
        8 => {
            let [a, b, c] = [(); 3].map(|()| random.int(16));
            let vector = format!("{binary} <2 x i16> <i16 {a}, i16 {b}>, <i16 {c}, i16 3>");
            (32, format!("%x = {vector}\n%r = bitcast <2 x i16> %x to i32"))
        }
        _ => {
            let intrinsic = random.pick(&Intrinsic::ALL[..Intrinsic::FAbs as usize]);
            let intrinsic =
                if intrinsic == Intrinsic::Bswap && !width.is_multiple_of(16) { Intrinsic::Ctpop } else { intrinsic };
            let mut operands = [a, b, c].map(|int| format!("{ty} {int}")).to_vec();
            operands.truncate(intrinsic.operand_count());
            operands.extend(intrinsic.has_edge_poison_argument().then(|| "i1 0".into()));
            let types: Vec<_> = operands.iter().filter_map(|operand| operand.split(' ').next()).collect();
            let returned = if intrinsic.checked_op().is_some() { format!("{{{ty}, i1}}") } else { ty.clone() };
            let callee = format!("{returned} @llvm.{}.{ty}", intrinsic.name());
            declaration = format!("declare {callee}({})", types.join(", "));
            let (call, field) = (format!("call {callee}({})", operands.join(", ")), random.below(2));
            match intrinsic.checked_op() {
                Some(_) => ([width, 1][field], format!("%x = {call}\n%r = extractvalue {returned} %x, {field}")),
                None => (width, format!("%r = {call}")),
            }
        }
    };
    format!("{declaration}\ndefine i{result} @f() {{\n{body}\nret i{result} %r\n}}\n")
}

#[test]
fn folding_agrees_with_the_interpreter() {
    fn property(seed: u64) -> TestResult {
        let source = operation(seed);
        let mut func = read("test", &source).unwrap().functions.remove(0);
        let insts: Vec<_> = func.all_insts().collect();
        for &inst in &insts[..insts.len() - 1] {
            let operands = func.operands(inst).iter().map(|&it| (func[it].ty, func.as_constant(it).unwrap()));
            let (data, operands) = (&func[inst], operands.collect::<Vec<_>>());
            let Some(folded) = semantics::fold(&func.ctx, data.op, data.ty, &data.detail, &operands) else {
                return TestResult::discard();
            };
            let folded = func.constant(data.ty, folded);
            func.replace_uses(inst, folded);
        }
        let Some(Constant::Int(folded)) = func.as_constant(func.operand(insts[insts.len() - 1], 0)) else { panic!() };
        if run(&source, "f").end == Ok(Val::Bits(folded.clone())) {
            TestResult::passed()
        } else {
            TestResult::error(source)
        }
    }
    let mut check = QuickCheck::new().rng(Gen::from_size_and_seed(100, 1)).tests(3000).min_tests_passed(3000);
    check.quickcheck(property as fn(u64) -> TestResult);
}

/// Runs `main` both ways, and compares the integers that it shows. False if the run is not defined.
fn sees_the_same_under_lli(source: &str) -> bool {
    let run = run(source, "main");
    if run.end.is_err() || run.freedom != 0 {
        return false;
    }
    let mut printing = String::new();
    for (at, line) in source.lines().enumerate() {
        printing += &match line.trim().strip_prefix("call void (...) @see(").and_then(|rest| rest.split_once(')')) {
            Some((value, _)) if value.starts_with('i') => format!(
                "%wide.{at} = {} {value} to i128\n%top.{at} = lshr i128 %wide.{at}, 64
                %high.{at} = trunc i128 %top.{at} to i64\n%low.{at} = trunc i128 %wide.{at} to i64
                %printed.{at} = call i32 (ptr, ...) @printf(ptr @format, i64 %high.{at}, i64 %low.{at})\n",
                if value.starts_with("i128") { "bitcast" } else { "zext" }
            ),
            Some(_) => format!("%printed.{at} = call i32 (ptr, ...) @printf(ptr @format, i64 -1, i64 -2)\n"),
            None => format!("{line}\n"),
        };
    }
    printing += "@format = constant [15 x i8] c\"%016lx%016lx\\0A\\00\\00\"\ndeclare i32 @printf(ptr, ...)\n";
    let mut lli = Command::new(toolchain::find("lli").unwrap());
    let printed = toolchain::output(lli.arg("-O0"), printing.as_bytes(), Duration::from_secs(120)).unwrap();
    let printed = String::from_utf8(printed).unwrap();
    let seen: Vec<&Val> = run.events.iter().filter(|event| event.name == "see").map(|event| &event.args[0]).collect();
    assert_eq!(printed.lines().count(), seen.len(), "{source}");
    for (at, (line, val)) in printed.lines().zip(seen).enumerate() {
        if let (Val::Bits(bits), false) = (val, line == "fffffffffffffffffffffffffffffffe") {
            assert_eq!(line, format!("{:032x}", bits.to_unsigned()), "value {at} of\n{source}");
        }
    }
    true
}

#[test]
fn operations_agree_with_lli() {
    let (mut lines, mut main) = (indexmap::IndexSet::from([SEE.to_string()]), String::new());
    for seed in 0..1500 {
        let source = operation(seed);
        if let Ok(Val::Bits(bits)) = run(&source, "f").end {
            let (declaration, definition) = source.split_once('\n').unwrap();
            lines.extend([declaration.into(), definition.replace("@f(", &format!("@f{seed}("))]);
            main += &format!("%r{seed} = call i{0} @f{seed}()\ncall void (...) @see(i{0} %r{seed})\n", bits.width());
        }
    }
    assert!(lines.len() > 1000);
    lines.insert(format!("define i32 @main() {{\n{main}ret i32 0\n}}"));
    assert!(sees_the_same_under_lli(&Vec::from_iter(lines).join("\n")));
}

#[test]
fn generated_programs_agree_with_lli() {
    let agrees = |&seed: &u64| {
        let source = generate(seed);
        let module = read("test", &source).unwrap();
        let (program, func) = (Program::new(&module), module.functions.last().unwrap());
        let args = sample_arguments(&program, func, &mut Random(seed));
        let written = |(at, (&ty, val)): (usize, (&Type, &Val))| match ty {
            Type::PTR => format!("ptr @buffer{}", at % 2),
            _ => {
                let constant = text::constant_text(&module.ctx, ty, &val.literal(&module.ctx, ty));
                format!("{} {constant}", text::type_name(&module.ctx, ty))
            }
        };
        let args: Vec<_> = func.signature().params.iter().zip(&args).enumerate().map(written).collect();
        let result = text::type_name(&module.ctx, func.signature().result);
        let main = format!(
            "@buffer0 = global [32 x i64] zeroinitializer\n@buffer1 = global [32 x i64] zeroinitializer
            define i32 @main() {{\n%r = call {result} @f({})\nret i32 0\n}}",
            args.join(", ")
        );
        // Only the BPF back end knows that intrinsic.
        !source.contains("llvm.preserve") && sees_the_same_under_lli(&(source + &main))
    };
    assert!((0..60).into_par_iter().filter(agrees).count() > 20);
}

#[test]
fn refinement_goes_one_way() {
    let verdict_with = |choices: u64, source: &str, target: &str, arg: &str| {
        let module =
            |body| read("test", &format!("{SEE}\n@g = global i8 0\ndefine i8 @f(i8 %x) {{\n{body}\n}}")).unwrap();
        let (source, target, args) = (module(source), module(target), [Val::parse(arg, Type::BYTE).unwrap()]);
        let options = Options { choices, ..Options::default() };
        compare(&Program::new(&source), &Program::new(&target), "f", &args, options).unwrap().verdict
    };
    let verdict = |source: &str, target: &str, arg: &str| verdict_with(0, source, target, arg);
    for (loose, tight, arg) in [
        ("%y = add nsw i8 %x, 1\nret i8 %y", "%y = add i8 %x, 1\nret i8 %y", "127"),
        ("ret i8 poison", "ret i8 undef", "0"),
        ("ret i8 undef", "ret i8 5", "0"),
        ("ret i8 %x", "%y = freeze i8 %x\nret i8 %y", "poison"),
        ("%y = freeze i8 %x\nret i8 %y", "%y = freeze i8 %x\n%z = or i8 %y, 1\nret i8 %z", "poison"),
        ("store i8 %x, ptr @g\nret i8 0", "ret i8 0", "poison"),
        ("call void (...) @see(i8 %x)\nret i8 0", "call void (...) @see(i8 1)\nret i8 0", "poison"),
    ] {
        assert_eq!(verdict(loose, tight, arg), Verdict::Refines, "{loose}");
        assert!(matches!(verdict(tight, loose, arg), Verdict::Wrong(_)), "{tight}");
    }
    for (loose, tight) in [("fadd nsz", "fadd"), ("fadd reassoc", "fadd"), ("fdiv arcp", "fdiv"), ("fdiv nnan", "fdiv")]
    {
        let [loose, tight] =
            [loose, tight].map(|op| format!("%y = {op} float 0.0, 0.0\ncall void (...) @see(float %y)\nret i8 0"));
        assert_eq!(verdict_with(1, &loose, &tight, "0"), Verdict::Refines, "{loose}");
        assert!(matches!(verdict_with(1, &tight, &loose, "0"), Verdict::Wrong(_)), "{loose}");
    }
    let (traps, spins, returns) = ("%y = udiv i8 1, %x\nret i8 0", "br label %l\nl:\nbr label %l", "ret i8 0");
    assert_eq!(verdict(traps, returns, "0"), Verdict::Unknown);
    for (source, target) in [(returns, traps), (spins, returns), (returns, spins)] {
        assert!(matches!(verdict(source, target, "0"), Verdict::Wrong(_)), "{source}");
    }
}

#[test]
fn programs_fit_in_one_module() {
    let module = read("batch", &super::generate::generate_batch(&Vec::from_iter(0..200))).unwrap();
    assert!(module.functions.len() >= 200);
}
