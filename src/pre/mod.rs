//! Code motion over any numbering.
