use quickcheck::{Gen, QuickCheck};

use super::*;

/// Splices words of one place in a built-in file into another, or stray characters.
fn loads_or_is_refused(file: u8, line: u16, edits: Vec<(u16, u16, u8, char)>) {
    let lines: Vec<&str> = BUILTIN[usize::from(file) % BUILTIN.len()].1.lines().collect();
    let text = lines[usize::from(line) % lines.len()].replace('(', " ( ").replace(')', " ) ");
    let donors: Vec<&str> = BUILTIN.iter().flat_map(|file| file.1.split(['(', ')', ' ', '\n', '|'])).collect();
    let mut words: Vec<String> = text.split(' ').map(String::from).collect();
    for (at, from, how, stray) in edits.into_iter().take(2) {
        let (at, donor) = (usize::from(at) % words.len(), donors[usize::from(from) % donors.len()]);
        words[at] = match how % 8 {
            0 => format!("{}{stray}", words[at]),
            1 => format!("{}:{}", words[at], ["n", "w", "i1", "i16", "half"][usize::from(from) % 5]),
            2 => format!("({donor} {})", words[at]),
            _ => donor.into(),
        };
    }
    match RuleSet::empty().with("mutant", &words.join(" "), false) {
        // This runs the evaluator on what loads.
        Ok(set) => set.iter().for_each(|(_, rule)| _ = quick::check(rule)),
        Err(error) => assert!(error.to_string().starts_with("mutant:1:") || words.concat().contains('\n'), "{error}"),
    }
}

#[test]
fn the_loader_never_panics_on_mutated_rules() {
    let property: fn(_, _, _) = loads_or_is_refused;
    QuickCheck::new().rng(Gen::from_size_and_seed(20, 1)).tests(2000).max_tests(2000).quickcheck(property);
}

#[test]
fn a_rule_that_fires_without_a_late_check_was_checked_ahead() {
    for (_, rule) in RuleSet::builtin().iter().filter(|(_, rule)| rule.alternative == 0) {
        let checked = rule.widths_to_check();
        let free: Vec<Slot> = rule.free_slots().filter(|&slot| !rule.sorts[slot].is_float()).collect();
        let choices: [u32; 9] = [1, 7, 8, 16, 32, 33, 64, 65, 128];
        for number in 0..choices.len().pow(free.len() as u32) {
            let mut types: Vec<Type> =
                rule.sorts.iter().zip(&checked[0]).map(|(sort, &width)| sort.model(width)).collect();
            for (digit, &slot) in free.iter().enumerate() {
                types[slot] = Type::Int(choices[number / choices.len().pow(digit as u32) % choices.len()]);
            }
            let widths = rule.widths(&types);
            if rule.allows(&widths) && rule.is_checked_ahead(&widths) {
                assert!(checked.contains(&widths), "{} at {widths:?}", rule.name);
            }
        }
    }
}
