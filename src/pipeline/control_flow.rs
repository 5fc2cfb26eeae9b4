//! The passes that change control flow, made from their options.

use super::table::Row;

pub(super) const PASSES: &[Row] = &[];
