//! From a file to its rules, one for each alternative of each form.

use std::path::Path;
use std::sync::Arc;

use super::forms::{self, Fault, Form};
use super::reader::{Parts, Reader};
use super::rule::{Kind, Rule, Term};
use super::{guards, reals};
use crate::Error;
use crate::facts::loose::LICENCES;
use crate::ir::Op;

/// The combinations of widths to check grow exponentially with this.
const MAX_FREE_TYPES: usize = 4;
pub const MAX_ALTERNATIVES: usize = 32;
/// A file with more is hardly a rule file.
const MAX_FAULTS: usize = 100;

/// The error lists the first fault of each form.
pub fn parse(origin: &str, source: &str) -> Result<Vec<Rule>, Error> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    let mut file = File { origin: origin.into(), source, line: 1, column: 1, counted: 0, rules: Vec::new() };
    let faults = forms::split(source).filter_map(|form| form.and_then(|(form, text)| file.add(&form, text)).err());
    let located = |fault: Fault| Error::at(origin, source, fault.offset, fault.message).to_string();
    let messages: Vec<String> = faults.take(MAX_FAULTS).map(located).collect();
    if messages.is_empty() { Ok(file.rules) } else { Err(Error::new(messages.join("\n"))) }
}

struct File<'a> {
    origin: Arc<str>,
    source: &'a str,
    /// The place of the byte `counted`.
    line: usize,
    column: usize,
    counted: usize,
    rules: Vec<Rule>,
}

impl File<'_> {
    fn add(&mut self, form: &Form, text: String) -> Result<(), Fault> {
        if let Some([word, version]) = form.list()
            && word.atom() == Some("version")
        {
            return if version.atom() == Some("1") { Ok(()) } else { version.fault("only version 1 is known") };
        }
        for char in self.source[self.counted..form.offset].chars() {
            (self.line, self.column) = if char == '\n' { (self.line + 1, 1) } else { (self.line, self.column + 1) };
        }
        self.counted = form.offset;
        let (parts, text): (_, Arc<str>) = (Parts::of(form)?, text.into());
        let topic = Path::new(&*self.origin).file_stem().unwrap_or_default().to_string_lossy();
        for alternative in 0..count_alternatives(form, 1)? {
            for conditions in guards::cases(parts.guard, alternative)? {
                let mut reader = Reader::of(alternative);
                let (left, right, guard, sorts) = reader.read(&parts, &conditions)?;
                let rule = Rule {
                    name: parts.name.into(),
                    topic: topic.as_ref().into(),
                    kind: parts.kind,
                    origin: self.origin.clone(),
                    line: self.line,
                    column: self.column,
                    text: text.clone(),
                    alternative,
                    left,
                    right,
                    guard,
                    variables: reader.variables,
                    sorts,
                    limits: reader.limits,
                    unchecked: false,
                    instance_of: None,
                };
                validate(&rule).or_else(|message| form.fault(message))?;
                self.rules.push(rule);
            }
        }
        Ok(())
    }
}

/// What only the whole of a rule can show to be wrong with it.
fn validate(rule: &Rule) -> Result<(), String> {
    let is_new_call = |term: &Term| term.as_call().is_some() && !rule.left.any(&|matched| matched == term);
    match rule.kind {
        Kind::Assume if rule.left.has(Op::Call) || rule.right.has(Op::Call) => Ok(()),
        Kind::Assume => Err("`assume` is for the laws of functions; a rule without a `call` can be checked".into()),
        _ if rule.free_slots().count() > MAX_FREE_TYPES => {
            Err(format!("the rule leaves more than {MAX_FREE_TYPES} types open"))
        }
        Kind::Refine | Kind::Relax if !rule.asks_only_of_strict_operands() => Err(format!(
            "in a `{}` rule, `known` cannot ask about what stands only in an arm of `select`",
            rule.kind.name()
        )),
        // The proof that the sides are equal then shows that the left one makes the same call.
        _ if rule.right.operands.iter().any(|operand| operand.any(&is_new_call)) => {
            Err("outside `assume`, a call that is not on the left side must be the whole right side".into())
        }
        Kind::Relax if !rule.left.any(&|term| term.flags().intersects(LICENCES)) => {
            Err("a `relax` rule names `reassoc`, `nsz`, `arcp`, `contract` or `afn`; otherwise use `refine`".into())
        }
        Kind::Relax if rule.is_over_the_reals() => match reals::foreign_term(rule) {
            Some(term) => Err(format!("`{}` means nothing over the reals, where this is checked", rule.spell(term))),
            None => Ok(()),
        },
        _ => Ok(()),
    }
}

impl<'a> Parts<'a> {
    fn of(form: &'a Form) -> Result<Self, Fault> {
        const SHAPE: &str =
            "a rule is `(equal NAME LEFT RIGHT [:when GUARD])`, or the same with `refine`, `relax` or `assume`";
        let Some([kind, name, left, right, rest @ ..]) = form.list() else { return form.fault(SHAPE) };
        let Some(kind) = Kind::ALL.into_iter().find(|it| kind.atom() == Some(it.name())) else {
            return kind.fault(SHAPE);
        };
        let Some(name) = name.atom() else { return name.fault("expected the rule's name") };
        let guard = match rest {
            [] => None,
            [word, guard] if word.atom() == Some(":when") => Some(guard),
            [other, ..] => return other.fault("expected `)`, or `:when` and one guard"),
        };
        Ok(Parts { kind, name, left, right, guard })
    }
}

/// How many rules `form` stands for, given that what came before it stands for `count`.
fn count_alternatives(form: &Form, count: usize) -> Result<usize, Fault> {
    let Some(atom) = form.atom() else {
        return form.list().into_iter().flatten().try_fold(count, |count, item| count_alternatives(item, count));
    };
    atom.splitn(2, ':').try_fold(count, |count, word| match word.split('|').count() {
        1 => Ok(count),
        here if here > MAX_ALTERNATIVES => form.fault(format!("more than {MAX_ALTERNATIVES} alternatives")),
        here if count == 1 || here == count => Ok(here),
        here => form.fault(format!("{here} alternatives here, but {count} earlier in the rule")),
    })
}
