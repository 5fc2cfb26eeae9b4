//! The inequalities that are known, and the search for a chain of them.
//!
//! To prove a goal, the search assumes its opposite and adds known inequalities to that, each so as
//! to cancel one unknown, until the ranges of the unknowns leave no solution. This is Fourier-Motzkin
//! elimination, depth first and with a budget.

use std::cell::RefMut;

use egg::Id;
use smallvec::{SmallVec, smallvec};

use crate::facts::{self, Facts};
use crate::gvn::egraph::walk::env::Env;
use crate::gvn::egraph::walk::scoped::{self, Scoped};
use crate::ir::{Block, Value};
use crate::rules::RuleId;

/// How many inequalities a chain may have.
const MAX_CHAIN: usize = 16;
/// How many of the nearest bounds on one side of an unknown are tried.
const MAX_BOUNDS: usize = 16;
/// How many of the unknowns that a search meets are remembered.
const MAX_MET: usize = 12;

/// The number that the bits of a class stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Atom {
    pub class: Id,
    pub signed: bool,
}

impl Atom {
    fn read_otherwise(self) -> Atom {
        Atom { signed: !self.signed, ..self }
    }

    /// The key of the rows that bound it from above, or else from below.
    fn key(self, is_upper: bool) -> usize {
        4 * usize::from(self.class) + 2 * usize::from(self.signed) + usize::from(is_upper)
    }
}

pub type Sum = facts::Sum<Atom>;

/// `sum` is at most zero.
#[derive(Clone)]
pub struct Row {
    pub sum: Sum,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// A condition that holds from this block on.
    Branch(Block),
    /// A guess about the phis of this header.
    Guess(Block),
    /// What this instruction computes.
    Definition(Value),
    Rule(RuleId),
    /// One case of this phi or `select`.
    Case(Value),
    /// It relates the two readings of one class.
    Sign,
}

/// What the orders know of one class, beside what the branch facts do.
#[derive(Clone, Copy)]
struct Note {
    facts: Facts,
    /// A member that is not poison, and whose definition has been added.
    member: Option<Value>,
}

#[derive(Default)]
pub struct Store {
    rows: Vec<Row>,
    /// Positions in `rows`, by [`Atom::key`].
    bounds: Scoped<usize>,
    notes: Scoped<Note>,
}

#[derive(Clone, Copy)]
pub struct Mark {
    rows: usize,
    bounds: scoped::Mark,
    notes: scoped::Mark,
}

impl Store {
    pub fn mark(&self) -> Mark {
        Mark { rows: self.rows.len(), bounds: self.bounds.mark(), notes: self.notes.mark() }
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.rows.truncate(mark.rows);
        self.bounds.rewind(mark.bounds);
        self.notes.rewind(mark.notes);
    }
}

/// The store as it is seen from some place in the function.
pub struct System<'e, 'a, 'r> {
    pub env: &'e Env<'a, 'r>,
    pub store: RefMut<'e, Store>,
    /// All that holds in any of these blocks is seen. New facts hold from the first one on. The
    /// others are blocks that control is assumed to have passed on its way there.
    pub places: SmallVec<[Block; 4]>,
    /// The unknowns that searches have come across, in that order.
    pub met: SmallVec<[Atom; MAX_MET]>,
    /// The rows that proofs have used, if the walk is traced.
    pub chain: Vec<Row>,
    /// The ranges that the search under way has looked up. Nothing is learnt during a search.
    ranges: SmallVec<[(Atom, (i128, i128)); 8]>,
    fuel: u32,
    is_proving_sign: bool,
}

/// Reading and adding.
impl<'e, 'a, 'r> System<'e, 'a, 'r> {
    pub fn new(env: &'e Env<'a, 'r>, at: Block, fuel: u32) -> Self {
        let (store, places) = (env.orders.store.borrow_mut(), smallvec![at]);
        System {
            env,
            store,
            places,
            met: SmallVec::new(),
            chain: Vec::new(),
            ranges: SmallVec::new(),
            fuel,
            is_proving_sign: false,
        }
    }

    /// Takes one step from the budget, if there is one.
    pub fn spend(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    pub fn refuel(&mut self, fuel: u32) {
        self.fuel = fuel;
    }

    fn note_in(&self, at: Block, class: Id) -> Option<&Note> {
        Some(&self.store.notes.get(self.env.dom, at, class.into())?.value)
    }

    pub fn facts(&self, class: Id) -> Facts {
        let root = self.env.graph.find(class);
        let mut facts = self.env.graph.data(root).facts;
        for &at in &self.places {
            if let Some(known) = self.env.branches.class(at, root) {
                facts = facts.sharpened(known.value.facts);
            }
            if let Some(note) = self.note_in(at, class) {
                facts = facts.sharpened(note.facts);
            }
        }
        facts
    }

    pub fn member(&self, class: Id) -> Option<Value> {
        self.places.iter().find_map(|&at| self.note_in(at, class)?.member)
    }

    pub fn set_member(&mut self, class: Id, member: Value) {
        self.note(class, Note { facts: self.facts(class), member: Some(member) });
    }

    /// Learns that the bits of `class` are among `facts`, and gives all that is now known of them.
    pub fn limit(&mut self, class: Id, facts: Facts) -> Facts {
        let old = self.facts(class);
        let new = old.sharpened(facts);
        if new != old {
            self.note(class, Note { facts: new, member: self.member(class) });
        }
        new
    }

    fn note(&mut self, class: Id, note: Note) {
        self.store.notes.insert(self.env.dom, self.places[0], class.into(), note);
    }

    /// The least and the greatest that `sum` can be, by the ranges of its unknowns.
    pub fn range(&self, sum: &Sum) -> (i128, i128) {
        sum.range(|atom| self.facts(atom.class).bounds(atom.signed))
    }

    /// The positions of the rows that bound `atom` from above, or else from below.
    fn bounds(&self, atom: Atom, is_upper: bool) -> SmallVec<[usize; MAX_BOUNDS]> {
        let mut found = SmallVec::new();
        for &at in &self.places {
            for &row in self.store.bounds.all(self.env.dom, at, atom.key(is_upper)).take(MAX_BOUNDS) {
                if !found.contains(&row) {
                    found.push(row);
                }
            }
        }
        found
    }

    fn is_bounded(&self, atom: Atom, is_upper: bool) -> bool {
        self.places.iter().any(|&at| self.store.bounds.get(self.env.dom, at, atom.key(is_upper)).is_some())
    }

    /// Whether any row speaks of `class`.
    pub fn mentions(&self, class: Id) -> bool {
        let has_rows = |signed| [false, true].iter().any(|&is_upper| self.is_bounded(Atom { class, signed }, is_upper));
        !self.store.rows.is_empty() && (has_rows(false) || has_rows(true))
    }

    /// Learns that `sum` is at most zero.
    pub fn assume(&mut self, sum: Sum, origin: Origin) {
        let sum = sum.tightened();
        let Some(&(first, factor)) = sum.terms().first().filter(|_| self.range(&sum).1 > 0) else { return };
        if sum.terms().len() == 1 {
            let facts = self.facts(first.class);
            let (low, high) = facts.bounds(first.signed);
            let (low, high) = if factor > 0 { (low, -sum.constant()) } else { (sum.constant(), high) };
            let (least, most) = self.limit(first.class, Facts::within(facts.width(), low, high)).bounds(first.signed);
            // A range that goes round through zero cannot hold a bound in its middle. That takes a row.
            if low <= least && most <= high {
                return;
            }
        }
        let is_as_strong = |&row: &usize| {
            let known = &self.store.rows[row].sum;
            known.terms() == sum.terms() && known.constant() >= sum.constant()
        };
        if self.bounds(first, factor > 0).iter().any(is_as_strong) {
            return;
        }
        let row = self.store.rows.len();
        for &(atom, factor) in sum.terms() {
            self.store.bounds.insert(self.env.dom, self.places[0], atom.key(factor > 0), row);
        }
        self.store.rows.push(Row { sum, origin });
    }

    /// Learns that `sum` lies between these two numbers.
    pub fn confine(&mut self, sum: &Sum, (least, most): (i128, i128), origin: Origin) {
        self.assume(sum.clone().negated().plus(least), origin);
        self.assume(sum.clone().plus(-most), origin);
    }
}

/// What has an unknown with the other sign than a claim has.
struct Cancellers {
    /// Positions in the store.
    rows: SmallVec<[usize; MAX_BOUNDS]>,
    /// Whether its [`sign_row`] is one too.
    by_sign: bool,
}

/// The row that bounds `atom` by the other reading of its class, from above or else from below.
fn sign_row(atom: Atom, is_upper: bool) -> Option<Row> {
    let (lesser, greater) = if is_upper { (atom, atom.read_otherwise()) } else { (atom.read_otherwise(), atom) };
    Some(Row { sum: Sum::unknown(lesser).minus(&Sum::unknown(greater))?, origin: Origin::Sign })
}

/// The search.
impl System<'_, '_, '_> {
    /// Whether `goal` is sure to be at most zero.
    pub fn implies(&mut self, goal: Sum) -> bool {
        self.ranges.clear();
        self.refute(goal.negated().plus(1), &mut Vec::new())
    }

    /// The range of one unknown, during a search.
    fn range_of(&mut self, atom: Atom) -> (i128, i128) {
        if let Some(&(_, range)) = self.ranges.iter().find(|known| known.0 == atom) {
            return range;
        }
        let range = self.facts(atom.class).bounds(atom.signed);
        self.ranges.push((atom, range));
        range
    }

    /// Whether `claim` cannot be at most zero. `path` has the claims that led to this one.
    fn refute(&mut self, claim: Sum, path: &mut Vec<Sum>) -> bool {
        let mut claim = claim.tightened();
        if claim.range(|atom| self.range_of(atom)).0 > 0 {
            return true;
        }
        if path.len() == MAX_CHAIN || path.iter().any(|earlier| earlier.terms() == claim.terms()) || !self.spend() {
            return false;
        }
        // Every unknown has to go, so only one is tried: that with the fewest ways to go. A quotient
        // goes before all others, as a later step would need a fraction of its row.
        let (whole, mut best) = (claim.clone(), None::<((bool, usize), Atom, Cancellers)>);
        for &(atom, _) in whole.terms() {
            if self.met.len() < MAX_MET && !self.met.contains(&atom) {
                self.met.push(atom);
            }
            let found = self.cancellers(atom, &whole);
            let is_whole = found.rows.iter().all(|&row| self.store.rows[row].sum.factor(atom).abs() == 1);
            let rank = (is_whole, found.rows.len() + usize::from(found.by_sign));
            if rank.1 == 0 {
                claim = self.at_its_least(claim, atom);
            } else if best.as_ref().is_none_or(|best| rank <= best.0) {
                best = Some((rank, atom, found));
            }
        }
        let Some((_, atom, found)) = best else { return false };
        // A claim that holds whatever its unknowns are could be refuted only in code that never runs.
        if claim.range(|atom| self.range_of(atom)).1 <= 0 {
            return false;
        }
        let by_sign = found.by_sign.then(|| sign_row(atom, claim.factor(atom) < 0)).flatten();
        let cancel = |row: &Row| {
            let (own, other) = (claim.factor(atom).abs(), row.sum.factor(atom).abs());
            let rest = claim.times(other.into())?.plus_times(&row.sum, own.into())?.tightened();
            Some((rest, self.env.findings.is_traced.then(|| Box::new(row.clone()))))
        };
        let rows = found.rows.iter().map(|&row| &self.store.rows[row]).chain(&by_sign);
        let mut next: Vec<(Sum, Option<Box<Row>>)> = rows.filter_map(cancel).collect();
        // A row that ends the search at once goes first, and then those that leave the fewest unknowns.
        next.sort_by_cached_key(|(sum, _)| (sum.range(|atom| self.range_of(atom)).0 <= 0, sum.terms().len()));
        next.push((self.at_its_least(claim, atom), None));
        path.push(whole);
        let found = next.into_iter().find_map(|(sum, row)| self.refute(sum, path).then_some(row));
        path.pop();
        let Some(row) = found else { return false };
        self.chain.extend(row.map(|row| *row));
        true
    }

    /// `claim` with `atom` at the end of its range that makes it least.
    fn at_its_least(&mut self, claim: Sum, atom: Atom) -> Sum {
        let (low, high) = self.range_of(atom);
        let value = if claim.factor(atom) > 0 { low } else { high };
        claim.with(atom, value)
    }

    fn cancellers(&mut self, atom: Atom, claim: &Sum) -> Cancellers {
        let is_upper = claim.factor(atom) < 0;
        // The signed reading is never above the unsigned one, and below it only if it is negative.
        let other = atom.read_otherwise();
        let may_help = self.is_bounded(other, is_upper) || claim.factor(other).signum() == -claim.factor(atom).signum();
        let by_sign = may_help && (is_upper == atom.signed || self.is_natural(atom.class));
        Cancellers { rows: self.bounds(atom, is_upper), by_sign }
    }

    /// Whether the sign bit of `class` is sure to be clear.
    fn is_natural(&mut self, class: Id) -> bool {
        let facts = self.facts(class);
        if facts.is_natural() {
            return true;
        }
        if std::mem::replace(&mut self.is_proving_sign, true) {
            return false;
        }
        let [unsigned, signed] = [false, true].map(|signed| Sum::unknown(Atom { class, signed }));
        let greatest = Facts::unknown(facts.width()).bounds(true).1;
        let holds = self.implies(signed.negated()) || self.implies(unsigned.plus(-greatest));
        self.is_proving_sign = false;
        holds
    }
}
