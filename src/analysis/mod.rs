//! Read-only facts about one function. Each is a snapshot, to be made again after an edit.

pub mod accesses;
pub mod alias;
pub mod contents;
pub mod dom;
pub mod frequency;
pub mod hints;
pub mod loops;
pub mod memory;
pub mod order;
#[cfg(test)]
mod tests;
pub mod trips;
pub mod verify;
