//! The syntax of a pass list: `name<option;option=value>,name`.

use super::table::{self, Make};
use super::{Action, Step, Strategy};
use crate::params::Params;

pub(super) fn parse(list: &str) -> Result<Vec<Step>, String> {
    let mut steps = Vec::new();
    for item in split(list, ',')? {
        match item {
            "none" => {}
            "default" => steps.extend(parse(&table::DEFAULT.join(","))?),
            _ => steps.push(step(item)?),
        }
    }
    Ok(steps)
}

/// The strategy that an option such as `numbering=newgvn<original>` names.
pub(super) fn strategy(params: &mut Params) -> Result<Strategy, String> {
    let text = params.text("numbering").unwrap_or("egraph");
    let name = text.split('<').next().unwrap_or(text);
    if matches!(table::find(name), Some((_, Make::Strategy(_))))
        && let Step { action: Action::Strategy(strategy), uses_egraph, .. } = step(text)?
    {
        params.uses_egraph |= uses_egraph;
        return Ok(strategy);
    }
    Err(format!("`{text}` is not one of the strategies {}", table::strategy_names()))
}

fn step(item: &str) -> Result<Step, String> {
    let (name, mut params) = match item.split_once('<') {
        None => (item, Params::default()),
        Some((name, rest)) => {
            let options = rest.strip_suffix('>').ok_or_else(|| format!("`{item}` should end with `>`"))?;
            (name.trim(), Params::new(split(options, ';')?.into_iter().filter(|word| !word.is_empty()).collect()))
        }
    };
    let (name, make) =
        table::find(name).ok_or_else(|| format!("unknown pass `{name}`; the passes are {}", table::names()))?;
    let action = match make {
        Make::Pass(make) => make(&mut params).map(Action::Pass),
        Make::Strategy(make) => make(&mut params).map(Action::Strategy),
    };
    let uses_egraph = params.uses_egraph;
    let action = action.and_then(|action| params.finish().map(|()| action));
    Ok(Step { name, uses_egraph, action: action.map_err(|cause| format!("{name}: {cause}"))? })
}

/// Splits at each `separator` that is not between angle brackets.
fn split(text: &str, separator: char) -> Result<Vec<&str>, String> {
    let mut depth = 0;
    let parts = text.split(|c| {
        depth += i64::from(c == '<') - i64::from(c == '>');
        c == separator && depth == 0
    });
    let parts = parts.map(str::trim).collect();
    if depth == 0 { Ok(parts) } else { Err("the angle brackets do not match".into()) }
}
