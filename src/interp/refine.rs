//! Whether one run does nothing that another could not.

use super::memory::Kind;
use super::{Event, Options, Program, Run, Stop, Val, list};

/// If `freeze` chose no more bits than this, every choice is tried before a run is called wrong.
const MAX_FREEDOM: u32 = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Refines,
    /// The source is undefined here, does not end, cannot be run, or has too many behaviours.
    Unknown,
    /// With a sentence on what the target does.
    Wrong(String),
}

pub struct Comparison {
    pub verdict: Verdict,
    pub source: Run,
    /// Not run if the source gave nothing to compare with.
    pub target: Option<Run>,
}

/// Runs the function `name` of two versions of a module. The target gets many times the steps that
/// the source took, and is wrong if they are not enough.
pub fn compare(source: &Program, target: &Program, name: &str, args: &[Val], options: Options) -> Option<Comparison> {
    let (source_func, target_func) = (source.function(name)?, target.function(name)?);
    let before = source.run(source_func, args, options);
    if !before.is_complete() {
        return Some(Comparison { verdict: Verdict::Unknown, source: before, target: None });
    }
    let after =
        target.run(target_func, args, Options { steps: 16 * before.steps + 10_000, exact_signs: true, ..options });
    let verdict = match after.departure(source, &before) {
        None => Verdict::Refines,
        Some(_)
            if before.freedom > MAX_FREEDOM || matches!(after.end, Err(Stop::Unsupported(_) | Stop::OutOfMemory)) =>
        {
            Verdict::Unknown
        }
        Some(how) => {
            let tapes = if before.freedom == 0 { 0 } else { 1 << MAX_FREEDOM };
            let mut others = (0..tapes).map(|choices| source.run(source_func, args, Options { choices, ..options }));
            let excuse = others.find_map(|other| match other.is_complete() && other.freedom <= MAX_FREEDOM {
                true => after.departure(source, &other).is_none().then_some(Verdict::Refines),
                false => Some(Verdict::Unknown),
            });
            excuse.unwrap_or(Verdict::Wrong(how))
        }
    };
    Some(Comparison { verdict, source: before, target: Some(after) })
}

impl Run {
    /// Whether it ended, or settled for ever, in a way that the program defines.
    pub fn is_complete(&self) -> bool {
        matches!(self.end, Ok(_) | Err(Stop::Exit(_) | Stop::Abort | Stop::Endless))
    }

    /// The first way in which this run fails to refine a complete run of `program`.
    fn departure(&self, program: &Program, source: &Run) -> Option<String> {
        let same_event = |(new, old): &(&Event, &Event)| {
            new.name == old.name
                && new.args.len() == old.args.len()
                && new.args.iter().zip(&old.args).all(|(new, old)| new.refines(old))
        };
        let agreed = self.events.iter().zip(&source.events).take_while(same_event).count();
        if agreed < self.events.len() || agreed < source.events.len() && self.is_complete() {
            let show = |run: &Run| {
                run.events.get(agreed).map_or("nothing".into(), |it| format!("{}({})", it.name, list(&it.args)))
            };
            return Some(format!("event {} is {}, not {}", agreed + 1, show(self), show(source)));
        }
        let same_end = match (&self.end, &source.end) {
            (Ok(new), Ok(old)) => new.refines(old),
            (Err(Stop::OutOfSteps), Err(Stop::Endless)) => true,
            (new, old) => new == old,
        };
        if !same_end {
            let show = |run: &Run| run.end.as_ref().map_or_else(Stop::to_string, |val| format!("returns {val}"));
            return Some(format!("it {}, where the input {}", show(self), show(source)));
        }
        if (&self.stdout, &self.stderr) != (&source.stdout, &source.stderr) {
            return Some("it prints something else".into());
        }
        // Nothing can look at memory once the process is over.
        self.end.as_ref().ok()?;
        let objects = self.memory.lasting.iter().zip(&source.memory.lasting);
        objects.filter(|(new, old)| old.kind == Kind::Variable && new.base == old.base).find_map(|(new, old)| {
            let offset = new.bytes.iter().zip(&*old.bytes).position(|(new, &old)| !new.refines(old))?;
            let global = program.addresses.iter().find(|(_, address)| **address == Some(old.base));
            let name =
                global.map_or("an argument's buffer".into(), |(id, _)| format!("@{}", program.ctx.globals[id].name));
            Some(format!("it leaves another byte at offset {offset} of {name}"))
        })
    }
}
