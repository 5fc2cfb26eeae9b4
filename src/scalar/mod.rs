//! The passes that need no numbering and leave the shape of the control flow as it is. Some put a
//! block on an edge, to have a place for code.

pub mod addresses;
pub mod dse;
pub mod indvars;
pub mod mem2reg;
pub mod promote;
pub mod sink;
