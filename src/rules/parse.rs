//! From a file to its rules, one for each alternative of each form.

use std::path::Path;
use std::sync::Arc;

use super::forms::{self, Fault, Form};
use super::reader::{Parts, Reader};
use super::rule::{Kind, Rule};
use crate::Error;

/// The combinations of widths to check grow exponentially with this.
const MAX_FREE_TYPES: usize = 4;
const MAX_ALTERNATIVES: usize = 32;

pub fn parse(origin: &str, source: &str) -> Result<Vec<Rule>, Error> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    read_rules(origin, source).map_err(|fault| Error::at(origin, source, fault.offset, fault.message))
}

fn read_rules(origin: &str, source: &str) -> Result<Vec<Rule>, Fault> {
    let topic = Path::new(origin).file_stem().unwrap_or_default().to_string_lossy();
    let origin: Arc<str> = origin.into();
    let mut rules = Vec::new();
    let (mut line, mut column, mut counted) = (1, 1, 0);
    for (form, text) in forms::split(source)? {
        match form.list() {
            Some([word, version]) if word.atom() == Some("version") && version.atom() == Some("1") => continue,
            Some([word, version]) if word.atom() == Some("version") => return version.fault("only version 1 is known"),
            _ => {}
        }
        for char in source[counted..form.offset].chars() {
            (line, column) = if char == '\n' { (line + 1, 1) } else { (line, column + 1) };
        }
        counted = form.offset;
        let parts = Parts::of(&form)?;
        let text: Arc<str> = text.into();
        for alternative in 0..count_alternatives(&form, 1)? {
            let mut reader = Reader::of(alternative);
            let (left, right, guard, sorts) = reader.read(&parts)?;
            let rule = Rule {
                name: parts.name.into(),
                topic: topic.as_ref().into(),
                kind: parts.kind,
                origin: origin.clone(),
                line,
                column,
                text: text.clone(),
                alternative,
                left,
                right,
                guard,
                variables: reader.variables,
                sorts,
                limits: reader.limits,
                unchecked: false,
            };
            if rule.free_slots().count() > MAX_FREE_TYPES {
                return form.fault(format!("the rule leaves more than {MAX_FREE_TYPES} types open"));
            }
            if rule.kind == Kind::Refine && !rule.asks_only_of_strict_operands() {
                return form
                    .fault("in a `refine` rule, `known` cannot ask about what stands only in an arm of `select`");
            }
            rules.push(rule);
        }
    }
    Ok(rules)
}

impl<'a> Parts<'a> {
    fn of(form: &'a Form) -> Result<Self, Fault> {
        const SHAPE: &str = "a rule is `(equal NAME LEFT RIGHT [:when GUARD])`, or the same with `refine`";
        let Some([kind, name, left, right, rest @ ..]) = form.list() else { return form.fault(SHAPE) };
        let Some(kind) = [Kind::Equal, Kind::Refine].into_iter().find(|it| kind.atom() == Some(it.name())) else {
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
