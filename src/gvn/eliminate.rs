use super::*;
pub fn eliminate(
    _func: &mut crate::ir::Function,
    _dom: &crate::analysis::dom::DomTree,
    _numbering: &Numbering,
    _log: &mut crate::stats::Log,
) {
}
