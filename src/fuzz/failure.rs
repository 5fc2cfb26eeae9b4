//! The ways in which a pipeline fails, and what tells the causes of two failures apart.

use std::collections::BTreeSet;
use std::fmt;

use rustc_hash::FxHashSet;

use super::check::read;
use crate::Error;
use crate::analysis::order::Order;
use crate::ir::{Constant, Function, Module, Op};

/// A line of a crash's messages that has one of these names the fault.
const TELLING: &[&str] = &["Assertion", "LLVM ERROR", "UNREACHABLE"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    BadInput,
    Panic,
    Crash,
    Hang,
    BadOutput,
    Miscompile,
    /// Alive2 finds what the interpreter does not.
    Disproved,
    FalsePromise,
    LongerPath,
    DebugRecords,
    FalseClaim,
    MissedEquality,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: Kind,
    /// One line.
    pub detail: String,
    /// What the passes made of the module, or all that they said as they failed.
    pub output: Option<String>,
    /// The passes that failed, if it was not those under test but their rival.
    pub rival: Option<String>,
}

impl Kind {
    pub fn because(self, cause: impl fmt::Display) -> Failure {
        let text = cause.to_string();
        let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
        let telling = rest.lines().find(|line| self == Kind::Panic || TELLING.iter().any(|mark| line.contains(mark)));
        let detail = telling.map_or(first.into(), |line| format!("{first} {line}"));
        Failure { kind: self, detail, output: (!rest.is_empty()).then_some(text), rival: None }
    }

    /// As a saved finding names it.
    pub fn label(self) -> &'static str {
        match self {
            Kind::Panic | Kind::Crash => "crash",
            Kind::Hang => "hang",
            Kind::BadInput | Kind::BadOutput => "invalid",
            Kind::Miscompile | Kind::Disproved | Kind::FalsePromise | Kind::FalseClaim | Kind::DebugRecords => {
                "wrong-result"
            }
            Kind::MissedEquality | Kind::LongerPath => "miss",
        }
    }
}

impl Failure {
    /// Why a pipeline gave no module. `opt` aborts when its own verifier refuses the output.
    pub(super) fn of_error(error: Error) -> Failure {
        let message = error.to_string();
        let kind = if message.contains("` timed out after") {
            Kind::Hang
        } else if message.contains("` failed with") && !message.contains("Broken module") {
            Kind::Crash
        } else {
            Kind::BadOutput
        };
        kind.because(message)
    }

    /// Whether a smaller module that fails in this way still shows what `first` did.
    pub fn is_like(&self, first: &Failure) -> bool {
        self.kind == first.kind && self.rival == first.rival && self.complaint() == first.complaint()
    }

    /// What a program said as it failed, without the numbers and names that differ each time.
    fn complaint(&self) -> Option<String> {
        let words = self.detail.split_whitespace().filter(|word| !word.contains(['%', '@']));
        let words: Vec<String> = words.map(|word| word.replace(|it: char| it.is_ascii_digit(), "")).collect();
        matches!(self.kind, Kind::Panic | Kind::Crash | Kind::BadOutput).then(|| words.join(" "))
    }

    /// A guess at the cause, from the reduced `source`: what went, and what else it took.
    pub fn likely_cause(&self, source: &str) -> String {
        if let Some(complaint) = self.complaint() {
            return complaint;
        }
        let Ok(input) = read("input", source) else { return "an input that does not verify".into() };
        let output = self.output.as_ref().and_then(|text| read("output", text).ok());
        let gone = output.map(|output| removed(&input, &output)).filter(|gone| !gone.is_empty());
        let needs: BTreeSet<&str> = input.functions.iter().flat_map(ingredients).collect();
        let list = |words: BTreeSet<&str>| Vec::from_iter(words).join(", ");
        let setting = if needs.is_empty() { "plain code".into() } else { format!("code with {}", list(needs)) };
        gone.map_or(setting.clone(), |gone| format!("removes {} from {setting}", list(gone)))
    }
}

/// The kinds of instruction that `input` has under a name that `output` lacks.
fn removed(input: &Module, output: &Module) -> BTreeSet<&'static str> {
    let named = |module: &Module| -> Vec<(String, Op)> {
        let insts = module.functions.iter().flat_map(|func| func.all_insts().map(move |inst| (func, inst)));
        insts.map(|(func, inst)| (func.show(inst).to_string(), func[inst].op)).collect()
    };
    let kept: FxHashSet<String> = named(output).into_iter().map(|(name, _)| name).collect();
    let gone = named(input).into_iter().filter(|(name, op)| !kept.contains(name) && !op.is_terminator());
    gone.map(|(_, op)| if op.is_pure() && op != Op::Select { "arithmetic" } else { op.name() }).collect()
}

/// What is unusual about a function. In a reduced one, the failure needs each of these.
fn ingredients(func: &Function) -> Vec<&'static str> {
    let constants = || func.all_insts().flat_map(|inst| func.operands(inst)).filter_map(|&it| func.as_constant(it));
    let found = [
        ("a loop", Order::new(func).has_cycle(func)),
        ("undef or poison", constants().any(|it| it.any(&Constant::is_undefined))),
        ("flags", func.all_insts().any(|inst| !func[inst].flags.is_empty())),
        ("metadata", func.all_insts().any(|inst| !func[inst].metadata.is_empty())),
        ("stores", func.all_insts().any(|inst| func[inst].op == Op::Store)),
        ("vectors", func.all_insts().any(|inst| func.ctx.types.is_vector(func[inst].ty))),
    ];
    found.into_iter().filter_map(|(name, is_there)| is_there.then_some(name)).collect()
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headline = match self.kind {
            Kind::BadInput => "the input is not valid",
            Kind::Panic => "eggvn crashes",
            Kind::Crash => "a pass crashes",
            Kind::Hang => "a pass does not finish",
            Kind::BadOutput => "there is no valid output",
            Kind::Miscompile | Kind::Disproved => "the output does not refine the input",
            Kind::FalsePromise => "the output misleads later passes",
            Kind::LongerPath => "a path gets longer",
            Kind::DebugRecords => "debug records change the code",
            Kind::FalseClaim => "the numbering is false",
            Kind::MissedEquality => "an equality is missed",
        };
        write!(out, "{headline}: {}", self.detail)
    }
}
