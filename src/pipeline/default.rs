//! The default pipeline.

/// Whole functions are saturated twice, so no pass saturates the regions that it changes.
pub(super) const DEFAULT: &[&str] = &[
    // Everything else works on values, not on stack slots.
    "mem2reg",
    // Fewer blocks make the first numbering cheaper.
    "shrink<no-regions>",
    // Constants and equalities decide branches and trip counts.
    "egraph",
    // Threads the branches that are now known on some edges.
    "shrink<no-regions>",
    // A loop that only counts goes before it is copied.
    "exits<no-regions>",
    // A loop that tests at its end is sure to run its invariants.
    "rotate<no-regions>",
    // Copies a loop only if the copies fold.
    "unroll<priced;limit=100;no-regions>",
    // Unrolling leaves small arrays with constant indices.
    "mem2reg",
    // The second and last e-graph: it cleans up, and all motion shares it. The first has made the guesses.
    "pre<hoist;speculate;rounds=1;numbering=egraph<no-optimism>>",
    // Needs the phis that `pre` made of loads.
    "promote",
    // Forwarding has taken the readers of many stores.
    "dse",
    // It hides addresses from alias analysis, so it follows all work on memory.
    "indvars",
    // Judges loops at their final size. A higher limit costs too much code.
    "unroll<runtime;runtime-limit=48;no-regions>",
    // Removes the blocks that motion and unrolling left bare.
    "shrink<no-regions>",
    // It hides parts that other passes could share.
    "addresses",
    // Takes loads to the arm that needs them. Earlier, it would hide redundancies.
    "sink",
    // Takes the rest to rare uses and to the exits of loops.
    "place",
];
