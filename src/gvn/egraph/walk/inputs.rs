//! What the phis of a block get along the edges that may be taken.

use egg::Id;
use smallvec::{SmallVec, smallvec};

use super::Val;
use super::conditions::on_edge;
use super::env::Env;
use super::findings::Finding;
use crate::facts::Facts;
use crate::gvn::Known;
use crate::ir::{Attr, Block, Inst, Op, Use, Value};

/// A table with a row for each of `preds` and a column for each of `phis`.
pub struct Inputs {
    pub phis: SmallVec<[Inst; 8]>,
    pub preds: SmallVec<[Block; 4]>,
    cells: Vec<Input>,
}

#[derive(Clone, Copy)]
pub struct Input {
    pub value: Value,
    /// What it is where it is defined.
    pub defined: Val,
    /// What it is on the edge.
    pub val: Val,
}

impl Inputs {
    /// `preds` must be in the order of the walk.
    pub fn read(env: &mut Env, block: Block, preds: &[Block]) -> Inputs {
        let func = env.func;
        let phis: SmallVec<[Inst; 8]> = func.phis(block).collect();
        let mut cells = Vec::with_capacity(phis.len() * preds.len());
        if phis.is_empty() {
            return Inputs { phis, preds: preds.into(), cells };
        }
        let positions = operand_positions(env, &phis, preds);
        let fillings: SmallVec<[_; 8]> = phis.iter().map(|&phi| fill_gaps(env, phi, block)).collect();
        for (&pred, row) in preds.iter().zip(positions.chunks(phis.len())) {
            let uses = || phis.iter().zip(row).map(|(&user, &index)| Use { user, index });
            let mut read_row = |env: &mut Env| {
                cells.extend(uses().zip(&fillings).map(|(used, &filling)| Input::read(env, pred, used, filling)));
            };
            if uses().all(|used| func[func.operand(used.user, used.index)].op == Op::Const) {
                read_row(env);
            } else {
                on_edge(env, pred, block, read_row);
            }
        }
        Inputs { phis, preds: preds.into(), cells }
    }

    pub fn get(&self, phi: usize, edge: usize) -> Input {
        self.cells[edge * self.phis.len() + phi]
    }

    pub fn of(&self, phi: usize) -> impl Iterator<Item = Input> {
        (0..self.preds.len()).map(move |edge| self.get(phi, edge))
    }

    /// Facts that cover what every edge brings.
    pub fn facts(&self, phi: usize) -> Facts {
        self.of(phi).map(|input| input.val.facts).reduce(Facts::join).expect("inputs are read for at least one edge")
    }
}

impl Input {
    fn read(env: &mut Env, pred: Block, used: Use, filling: Option<Val>) -> Input {
        let func = env.func;
        let value = func.operand(used.user, used.index);
        let val = env.read(pred, used);
        // A phi's entries for several edges from one block must stay alike, so each gets the known use.
        let is_one_edge = matches!(func.succs(pred), [_]) || matches!(func.succs(pred), [a, b] if a != b);
        if !is_one_edge && !env.graph.same(val.sharp, env.bindings[value].val.sharp) {
            for (index, _) in
                func.targets(used.user).iter().enumerate().filter(|&(at, &from)| from == pred && at != used.index)
            {
                env.read(pred, Use { index, ..used });
            }
        }
        match filling {
            Some(filling) if func.is_undefined(value) => Input { value, defined: filling, val: filling },
            _ => Input { value, defined: env.bindings[value].val, val },
        }
    }
}

/// For each cell of the table, which operand of its phi it is. Each phi lists the edges in an order of its own.
fn operand_positions(env: &Env, phis: &[Inst], preds: &[Block]) -> SmallVec<[usize; 16]> {
    let mut positions = smallvec![0; phis.len() * preds.len()];
    for (column, &phi) in phis.iter().enumerate() {
        for (index, &pred) in env.func.targets(phi).iter().enumerate() {
            if let Ok(row) = preds.binary_search_by_key(&env.loops.position(pred), |&it| env.loops.position(it))
                && preds[row] == pred
            {
                positions[row * phis.len() + column] = index;
            }
        }
    }
    positions
}

/// Puts a value in the place of a phi's `undef` and poison inputs, if its others agree on one that
/// is at hand on every edge and never poison: a constant, or a `noundef` argument.
fn fill_gaps(env: &mut Env, phi: Inst, block: Block) -> Option<Val> {
    let func = env.func;
    if !func.operands(phi).iter().any(|&input| func.is_undefined(input)) {
        return None;
    }
    let mut others = SmallVec::<[Val; 4]>::new();
    for (pred, input) in func.incoming(phi).filter(|&(_, input)| !func.is_undefined(input)) {
        let is_back_edge = env.dom.order.is_reachable(pred) && env.dom.order.is_back_edge(pred, block);
        let is_live = env.edges.is_live_edge(pred, block);
        if is_back_edge && func[input].is_inst() {
            // What a back edge computes is not known on entry. A constant is kept for the next round.
            if let Some(class) = is_live.then(|| env.value(pred, input).sharp).filter(|&it| env.is_constant(it)) {
                env.fillings.entry(phi).or_insert(class);
            }
        } else if is_back_edge || is_live {
            others.push(env.value(pred, input));
        }
    }
    if others.is_empty() {
        others.extend(env.fillings.get(&phi).map(|&class| env.val_of(class)));
    }
    // If only gaps can arrive, what a dead edge would bring does as well as anything.
    if others.is_empty() {
        let settled = func.operands(phi).iter().find(|&&input| !func[input].is_inst() && !func.is_undefined(input));
        others.extend(settled.map(|&input| env.defined(input)));
    }
    let first = *others.first()?;
    let sharp = others.iter().all(|val| env.graph.same(val.sharp, first.sharp)).then_some(first.sharp);
    let plain = others.iter().all(|val| env.graph.same(val.plain, first.plain)).then_some(first.plain);
    let (class, known) = sharp.into_iter().chain(plain).find_map(|class| Some((class, never_poison(env, class)?)))?;
    for index in (0..func.operands(phi).len()).filter(|&index| func.is_undefined(func.operand(phi, index))) {
        env.findings.push(Finding::KnownUse(Use { user: phi, index }, known.clone()));
    }
    Some(env.val_of(env.graph.find(class)))
}

/// The constant or the `noundef` argument in `class`.
fn never_poison(env: &Env, class: Id) -> Option<Known> {
    let is_it = |&&arg: &&Value| {
        env.func.arg_attrs(arg).is_some_and(|it| it.has(Attr::NOUNDEF))
            && env.graph.same(env.bindings[arg].val.plain, class)
    };
    match env.graph.constant_of(class) {
        Some(constant) => Some(Known::Constant(constant.clone())),
        None => env.func.args.iter().find(is_it).map(|&arg| Known::Value(arg)),
    }
}
