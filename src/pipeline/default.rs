//! The default pipeline, with the reason for each pass's place.

/// `pre` saturates each function whole. The passes before it need no regions, and those after
/// it saturate what they change.
pub(super) const DEFAULT: &[&str] = &[
    // Everything else works on values, not on stack slots.
    "mem2reg",
    // Fewer blocks make the numbering cheaper.
    "shrink<no-regions>",
    // The passes on loops gain from simpler ones, and a small function costs little to saturate twice.
    "egraph<small-loops=128>",
    // A loop that only counts goes before it is copied. Two bounds merge only before rotation parts them.
    "exits<no-regions>",
    // A loop that tests at its end is sure to run its invariants.
    "rotate<no-regions>",
    // Copies a loop only if the copies fold.
    "unroll<priced;limit=100;no-regions>",
    // Unrolling leaves small arrays with constant indices.
    "mem2reg",
    // The e-graph of the whole function. Elimination, extraction and all motion share it.
    "pre<hoist;speculate;rounds=1>",
    // Takes out the branches that the e-graph has decided, and what only they needed.
    "dce",
    // Threads the branches that are now known on some edges.
    "shrink",
    // These two take the loops whose bounds only the e-graph has made plain.
    "exits",
    "unroll<priced;limit=100>",
    // Copies a join only if the copy folds. What folds on every path has gone by now.
    "taildup<priced>",
    // Needs the phis that `pre` made of loads.
    "promote",
    // Forwarding has taken the readers of many stores.
    "dse",
    // It hides addresses from alias analysis, so it follows all work on memory.
    "indvars",
    // Judges loops at their final size. A higher limit costs too much code.
    "unroll<runtime;runtime-limit=48>",
    // Removes the blocks that motion and unrolling left bare, which exposes nothing.
    "shrink<no-regions>",
    // It hides parts that other passes could share.
    "addresses",
    // Takes loads to the arm that needs them. Earlier, it would hide redundancies.
    "sink",
    // Takes the rest to rare uses and to the exits of loops.
    "place",
];
