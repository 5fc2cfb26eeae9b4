//! The passes that move code, made from their options.

use super::table::Row;

pub(super) const PASSES: &[Row] = &[];
