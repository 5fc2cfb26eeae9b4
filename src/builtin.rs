//! The rules of `rules/`, as `build.rs` has read and indexed them.

use crate::rules::RuleSet;

impl RuleSet {
    /// Unlike a user's rules, these are not proved when they are loaded. The tests prove them.
    pub fn builtin() -> RuleSet {
        postcard::from_bytes(include_bytes!(concat!(env!("OUT_DIR"), "/builtin"))).expect("the same build wrote them")
    }
}

#[test]
fn the_stored_rules_are_those_of_the_files() {
    let spelt = |set: RuleSet| set.iter().map(|(_, rule)| format!("{rule:?}")).collect::<Vec<_>>();
    assert_eq!(spelt(RuleSet::builtin()), spelt(RuleSet::read_builtin().unwrap()));
}
