//! Faults that change no run until a later pass acts on them: a sanitizer, or one that trusts a hint.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::loops::Loops;
use crate::analysis::order::Order;
use crate::interp::Run;
use crate::ir::{Block, Function, Md, MdKind, MdOperand};

const SANITIZERS: [&str; 3] = ["sanitize_address", "sanitize_hwaddress", "sanitize_thread"];

/// A sanitizer would report an access that the source never makes.
pub(super) fn invented_access(func: &Function, before: &Run, after: &Run) -> Option<String> {
    let sanitizer = func.signature().attrs.items().find(|item| SANITIZERS.contains(item))?;
    let allowed: FxHashSet<u64> = before.touched.iter().cloned().flatten().collect();
    let address = after.touched.iter().cloned().flatten().find(|address| !allowed.contains(address))?;
    Some(format!("it touches {address:#x} under `{sanitizer}`, which the input leaves alone"))
}

/// The hints that hold of each back edge of a function, by the numbers of their nodes.
pub(super) struct Hints(FxHashMap<(Block, Block), Vec<u32>>);

impl Hints {
    /// All that the input may mean: a hint on one back edge speaks for the whole loop.
    pub fn granted(func: &Function) -> Hints {
        Hints::of(func, |latches| latches.concat())
    }

    /// All that LLVM reads in the output: the hints on which all back edges of a loop agree.
    pub fn claimed(func: &Function) -> Hints {
        Hints::of(func, |latches| {
            latches[0].iter().copied().filter(|it| latches.iter().all(|on| on.contains(it))).collect()
        })
    }

    fn of(func: &Function, combine: impl Fn(&[Vec<u32>]) -> Vec<u32>) -> Hints {
        let order = Order::new(func);
        let (loops, mut edges) = (Loops::new(func, &order), FxHashMap::default());
        for &header in order.blocks() {
            let Some(_) = loops.innermost(header).filter(|&id| loops[id].header == header) else { continue };
            let is_latch = |&pred: &Block| order.is_reachable(pred) && order.is_back_edge(pred, header);
            let latches: Vec<Block> = func.preds(header).iter().copied().filter(is_latch).collect();
            let hints = combine(&latches.iter().map(|&latch| hints_on(func, latch)).collect::<Vec<_>>());
            edges.extend(latches.iter().map(|&latch| ((latch, header), hints.clone())));
        }
        Hints(edges)
    }

    fn trips(&self, run: &Run, hint: u32) -> usize {
        run.edges.iter().filter(|edge| self.0.get(edge).is_some_and(|hints| hints.contains(&hint))).count()
    }

    /// A hint is a promise about the trips of one loop. If it covers more, it has moved to another.
    pub fn widened(&self, before: &Run, claimed: &Hints, after: &Run) -> Option<String> {
        let mut hints: Vec<u32> = self.0.values().flatten().copied().collect();
        hints.sort_unstable();
        hints.dedup();
        hints.into_iter().find_map(|hint| {
            let (old, new) = (self.trips(before, hint), claimed.trips(after, hint));
            (new > old).then(|| format!("the loop hint !{hint} covers {new} trips, not {old}"))
        })
    }
}

fn hints_on(func: &Function, latch: Block) -> Vec<u32> {
    let list = func[func.terminator(latch)].attachment(MdKind::LOOP).and_then(|node| func.node(node));
    let number = |hint: &MdOperand| match *hint {
        MdOperand::Node(Md::Numbered(number)) => Some(number),
        _ => None,
    };
    // A loop's node begins with itself.
    list.unwrap_or_default().iter().skip(1).filter_map(number).collect()
}
