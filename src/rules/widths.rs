//! The widths at which a rule is checked ahead of time.
//!
//! A rule with one free width is checked at 1 to 64 and 128. With several, that would be thousands
//! of combinations. It is then checked at all those of the common widths and of the smallest, and at
//! enough others that each of its types takes each width that it can.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::rule::{FLOATS, Kind, Rule, Slot, Sort, Widths};
use crate::ir::Type;

const COMMON: [u32; 6] = [1, 8, 16, 32, 64, 128];
const SMALLEST: [u32; 4] = [1, 2, 3, 4];

impl Rule {
    /// The types whose width the rule leaves open.
    pub fn free_slots(&self) -> impl Iterator<Item = Slot> {
        (0..self.sorts.len()).filter(|&slot| !matches!(self.sorts[slot], Sort::Exactly(_) | Sort::Pointer(_)))
    }

    /// Narrowest first.
    pub fn widths_to_check(&self) -> Vec<Widths> {
        if self.kind == Kind::Assume {
            return Vec::new();
        }
        let mut chosen: IndexSet<Widths> = self.combinations(&COMMON).chain(self.combinations(&SMALLEST)).collect();
        let mut taken: FxHashSet<_> = chosen.iter().flat_map(|widths| widths.clone().into_iter().enumerate()).collect();
        for width in 1..=64 {
            let neighbours: Vec<u32> = (width..=64).take(self.free_slots().count()).collect();
            for widths in self.combinations(&neighbours) {
                let before = taken.len();
                taken.extend(widths.iter().copied().enumerate());
                if taken.len() > before {
                    chosen.insert(widths);
                }
            }
        }
        chosen.sort_by_key(|widths| (self.widest(widths), widths.iter().sum::<u32>()));
        chosen.into_iter().collect()
    }

    pub(super) fn small_widths(&self) -> impl Iterator<Item = Widths> {
        self.combinations(&SMALLEST)
    }

    pub(super) fn has_widths(&self) -> bool {
        self.combinations(&COMMON).next().is_some() || !self.widths_to_check().is_empty()
    }

    /// If so, they are among [`Self::widths_to_check`].
    pub fn is_checked_ahead(&self, widths: &[u32]) -> bool {
        self.free_slots().all(|slot| COMMON.contains(&widths[slot]))
            || self.free_slots().count() == 1 && self.widest(widths) <= 64
    }

    /// The greatest free width, or if there is none, the greatest width on the left side.
    pub fn widest(&self, widths: &[u32]) -> u32 {
        self.free_slots().map(|slot| widths[slot]).max().unwrap_or_else(|| {
            let mut widest = 0;
            self.left.walk(&mut |term| widest = widest.max(widths[term.ty]));
            widest
        })
    }

    /// As in `32` or `8 and 32`.
    pub fn spell_widths(&self, widths: &[u32]) -> String {
        let free: Vec<_> = self.free_slots().map(|slot| widths[slot].to_string()).collect();
        if free.is_empty() { self.widest(widths).to_string() } else { free.join(" and ") }
    }

    /// Every well-formed way to give the free integer types these widths, and the floats any format.
    fn combinations(&self, choices: &[u32]) -> impl Iterator<Item = Widths> {
        let mut all = vec![Vec::new()];
        for sort in &self.sorts {
            let types: Vec<Type> = match *sort {
                Sort::Exactly(ty) => vec![ty],
                Sort::Pointer(_) => vec![Type::PTR],
                Sort::Float => FLOATS.map(Type::Float).into(),
                Sort::Any | Sort::Comparable | Sort::Int => choices.iter().copied().map(Type::Int).collect(),
            };
            all = all.iter().flat_map(|before| types.iter().map(|&ty| [before, &[ty][..]].concat())).collect();
        }
        all.into_iter().map(|types| self.widths(&types)).filter(|widths| self.allows(widths))
    }
}
