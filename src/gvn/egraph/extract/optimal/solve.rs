//! Picks a form for each item that is needed, at the least total cost.
//!
//! Items are decided from the last to the first, so that it is known by its turn whether an item is
//! needed. Partial answers that still need the same items have the same future, and only the cheapest
//! of them is kept. That is exact unless more are left than the budget allows.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::survey::Problem;
use crate::gvn::egraph::EGraph;
use crate::ir::Block;

pub struct Regions {
    /// Whether each item is needed whatever is chosen.
    is_sure: Vec<bool>,
    /// Sets of items, the last first, such that no choice in one bears on another.
    pub regions: Vec<Vec<usize>>,
}

pub struct Answer {
    /// Each item that has a choice, and its form.
    pub forms: Vec<(usize, usize)>,
    pub is_proved: bool,
}

pub fn regions(problem: &Problem) -> Regions {
    let count = problem.items.len();
    let (mut is_sure, mut is_possible) = (vec![false; count], vec![false; count]);
    problem.roots.iter().for_each(|&root| is_sure[root] = true);
    let mut neighbours = vec![Vec::new(); count];
    // All the users of an item come after it, so it is known to be sure before it has its turn.
    for (index, item) in problem.items.iter().enumerate().rev() {
        is_possible[index] |= is_sure[index];
        if is_possible[index] {
            for &need in item.forms.iter().flat_map(|form| &form.needs) {
                is_possible[need] = true;
                is_sure[need] |= is_sure[index] && item.forms.iter().all(|form| form.needs.contains(&need));
            }
        }
    }
    for (index, item) in problem.items.iter().enumerate().filter(|&(index, _)| is_possible[index]) {
        for &need in item.forms.iter().flat_map(|form| &form.needs).filter(|&&need| !is_sure[need]) {
            neighbours[index].push(need);
            neighbours[need].push(index);
        }
    }
    let (mut regions, mut is_placed) = (Vec::new(), vec![false; count]);
    for start in (0..count).filter(|&index| is_possible[index] && problem.items[index].forms.len() > 1) {
        let (mut region, mut waiting) = (Vec::new(), vec![start]);
        while let Some(item) = waiting.pop() {
            if !std::mem::replace(&mut is_placed[item], true) {
                region.push(item);
                waiting.extend(&neighbours[item]);
            }
        }
        if !region.is_empty() {
            region.sort_unstable_by(|a, b| b.cmp(a));
            regions.push(region);
        }
    }
    Regions { is_sure, regions }
}

pub fn solve(problem: &Problem, regions: &Regions, region: &[usize], graph: &EGraph, states: usize) -> Answer {
    let solver = Solver { problem, is_sure: &regions.is_sure, region };
    let before = solver.costs_by_block(&vec![0; region.len()]);
    let spares_every_path = |forms: &[usize]| no_path_grows(graph, &before, &solver.costs_by_block(forms));
    // The cheapest of all is nearly always fit. Only if not is it worth telling apart where answers spend.
    for by_block in [false, true] {
        let (answers, is_proved) = solver.answers(by_block, states);
        if let Some(forms) = answers.into_iter().find(|forms| spares_every_path(forms)) {
            return Answer { forms: region.iter().copied().zip(forms).collect(), is_proved };
        }
    }
    Answer { forms: Vec::new(), is_proved: false }
}

struct Solver<'a> {
    problem: &'a Problem,
    is_sure: &'a [bool],
    region: &'a [usize],
}

type Costs = BTreeMap<Block, i64>;

/// What the rest of an answer depends on.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    /// The items to come that are needed, though not sure. They are sorted.
    needed: SmallVec<[usize; 4]>,
    costs: Costs,
}

#[derive(Clone, Copy, Default)]
struct Partial {
    /// Its cost, and then how many instructions it changes.
    score: (u64, usize),
    /// The position of the partial answer that it extends, and the form that it adds.
    previous: usize,
    form: usize,
}

impl Solver<'_> {
    /// The forms for the region's items in each complete answer, best first, and whether none was lost.
    fn answers(&self, by_block: bool, states: usize) -> (Vec<Vec<usize>>, bool) {
        let (mut current, mut history, mut is_exact) = (vec![(State::default(), Partial::default())], Vec::new(), true);
        for &index in self.region {
            let item = &self.problem.items[index];
            let mut next = BTreeMap::<State, Partial>::new();
            let mut offer = |state: State, partial: Partial| {
                let best = next.entry(state).or_insert(partial);
                if partial.score < best.score {
                    *best = partial;
                }
            };
            for (previous, (mut state, Partial { score, .. })) in current.into_iter().enumerate() {
                if state.needed.last() == Some(&index) {
                    state.needed.pop();
                } else if !self.is_sure[index] {
                    offer(state, Partial { score, previous, form: 0 });
                    continue;
                }
                for (number, form) in item.forms.iter().enumerate() {
                    let mut state = state.clone();
                    state.needed.extend(form.needs.iter().copied().filter(|&need| !self.is_sure[need]));
                    state.needed.sort_unstable();
                    state.needed.dedup();
                    if by_block {
                        *state.costs.entry(item.block).or_default() += i64::from(form.cost);
                    }
                    let score = (score.0 + u64::from(form.cost), score.1 + usize::from(number > 0));
                    offer(state, Partial { score, previous, form: number });
                }
            }
            current = next.into_iter().collect();
            current.sort_by_key(|(_, partial)| partial.score);
            is_exact &= current.len() <= states;
            current.truncate(states);
            history.push(current.iter().map(|&(_, partial)| partial).collect::<Vec<_>>());
        }
        let trace = |mut at: usize| {
            let mut forms = vec![0; history.len()];
            for (form, partials) in forms.iter_mut().zip(&history).rev() {
                (*form, at) = (partials[at].form, partials[at].previous);
            }
            forms
        };
        ((0..current.len()).map(trace).collect(), is_exact)
    }

    fn costs_by_block(&self, forms: &[usize]) -> Costs {
        let (mut costs, mut needed) = (Costs::new(), rustc_hash::FxHashSet::default());
        for (&index, &form) in self.region.iter().zip(forms) {
            let item = &self.problem.items[index];
            let cost = costs.entry(item.block).or_default();
            if self.is_sure[index] || needed.contains(&index) {
                *cost += i64::from(item.forms[form].cost);
                needed.extend(item.forms[form].needs.iter().copied());
            }
        }
        costs
    }
}

/// A block runs at most once for each run of one that dominates it in the same loop. So what a block
/// gains in cost has to be saved in those.
fn no_path_grows(graph: &EGraph, before: &Costs, after: &Costs) -> bool {
    let loops = graph.dom.loops(graph.func);
    let mut growth: Vec<(Block, i64)> = after.iter().map(|(&block, cost)| (block, cost - before[&block])).collect();
    growth.retain(|&(_, growth)| growth != 0);
    growth.sort_by_key(|&(block, _)| loops.position(block));
    while let Some((block, own)) = growth.pop() {
        if own > 0 {
            let own_loop = loops.innermost(block);
            let pays = |above: Block| {
                graph.dom.dominates(above, block)
                    && loops.innermost(above) == own_loop
                    && own_loop.is_none_or(|id| loops[id].reducible)
            };
            let Some((_, nearest)) = growth.iter_mut().rfind(|(above, _)| pays(*above)) else { return false };
            *nearest += own;
        }
    }
    true
}
