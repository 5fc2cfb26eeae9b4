//! The `and` and `or` of a guard, multiplied out. Each case is then a rule of its own, since what
//! has to be a constant or known in one need not be so in another.

use super::forms::{Fault, Form};
use super::parse::MAX_ALTERNATIVES;

/// The ways in which a guard can hold, each as the conditions that it needs.
pub fn cases(guard: Option<&Form>, alternative: usize) -> Result<Vec<Vec<&Form>>, Fault> {
    let Some(guard) = guard else { return Ok(vec![Vec::new()]) };
    let (is_and, parts) = match guard.application(alternative) {
        Some(("and", parts)) => (true, parts),
        Some(("or", [])) => return guard.fault("`or` needs a guard"),
        Some(("or", parts)) if !is_a_term(guard, alternative) => (false, parts),
        _ => return Ok(vec![vec![guard]]),
    };
    let mut all = if is_and { vec![Vec::new()] } else { Vec::new() };
    for part in parts {
        let more = cases(Some(part), alternative)?;
        if is_and {
            all = all.iter().flat_map(|before| more.iter().map(|case| [&before[..], case].concat())).collect();
        } else {
            all.extend(more);
        }
        if all.len() > MAX_ALTERNATIVES {
            return guard.fault(format!("the guard can hold in more than {MAX_ALTERNATIVES} ways"));
        }
    }
    Ok(all)
}

/// Whether a guard is a plain `i1`, which is computed from constants.
fn is_a_term(guard: &Form, alternative: usize) -> bool {
    match guard.application(alternative) {
        Some(("known" | "constant" | "class", _)) => false,
        Some(("and" | "or" | "not", parts)) => parts.iter().all(|part| is_a_term(part, alternative)),
        _ => true,
    }
}
