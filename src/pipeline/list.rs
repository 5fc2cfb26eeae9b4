//! The syntax of a pass list: `name<option;option=value>,name`.

use std::sync::Arc;

use super::default::DEFAULT;
use super::strategy::Numberer;
use super::{Action, Registry, Step, egraph};
use crate::Error;
use crate::params::Params;

/// A list that is being read, and what its passes have said of it so far.
pub(super) struct List<'r> {
    pub registry: &'r Registry,
    /// The options of its first e-graph, which its regions and its pricing take too.
    pub egraph: Option<Arc<egraph::Settings>>,
    /// Those of the step that is being read.
    pub latest_egraph: Option<Arc<egraph::Settings>>,
    /// Whether a pass prices its changes in an e-graph.
    pub prices: bool,
}

impl<'r> List<'r> {
    pub fn new(registry: &'r Registry) -> Self {
        List { registry, egraph: None, latest_egraph: None, prices: false }
    }

    pub fn parse(&mut self, list: &str) -> Result<Vec<Step>, Error> {
        let mut steps = Vec::new();
        for item in split(list, ',')? {
            match item {
                "none" => {}
                "default" => steps.extend(self.parse(&DEFAULT.join(","))?),
                _ => steps.push(self.step(item)?),
            }
        }
        Ok(steps)
    }

    /// The strategy that an option such as `numbering=newgvn<original>` names, with its settings if it is an e-graph.
    pub fn strategy(&mut self, text: &str) -> Result<(Numberer, Option<Arc<egraph::Settings>>), Error> {
        let name = text.split('<').next().unwrap_or(text);
        if self.registry.find(name).is_some_and(|entry| entry.is_strategy)
            && let Step { action: Action::Strategy(numberer), egraph, .. } = self.step(text)?
        {
            return Ok((numberer, egraph));
        }
        Err(Error::new(format_args!("`{text}` is not one of the strategies {}", self.registry.strategy_names())))
    }

    fn step(&mut self, item: &str) -> Result<Step, Error> {
        let (name, options) = match item.split_once('<') {
            None => (item, ""),
            Some((name, rest)) => {
                let unclosed = || Error::new(format_args!("`{item}` should end with `>`"));
                (name.trim(), rest.strip_suffix('>').ok_or_else(unclosed)?)
            }
        };
        let registry = self.registry;
        if let Some(pass) = registry.opt.named(name, options) {
            return Ok(Step { name: name.into(), egraph: None, action: Action::Module(pass?) });
        }
        let unknown = || Error::new(format_args!("unknown pass `{name}`; the passes are {}", registry.names()));
        let entry = registry.find(name).ok_or_else(unknown)?;
        let mut params = Params::new(split(options, ';')?.into_iter().filter(|word| !word.is_empty()).collect());
        let action = (entry.make)(&mut params, self).and_then(|action| params.finish().map(|()| action));
        Ok(Step {
            name: name.into(),
            egraph: self.latest_egraph.take(),
            action: action.map_err(|cause| cause.within(name))?,
        })
    }
}

/// Splits at each `separator` that is not between angle brackets.
fn split(text: &str, separator: char) -> Result<Vec<&str>, Error> {
    let mut depth = 0;
    let parts = text.split(|c| {
        depth += i64::from(c == '<') - i64::from(c == '>');
        c == separator && depth == 0
    });
    let parts = parts.map(str::trim).collect();
    if depth == 0 { Ok(parts) } else { Err(Error::new("the angle brackets do not match")) }
}
