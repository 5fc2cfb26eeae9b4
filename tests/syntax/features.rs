//! Unwinding, trait objects, niches, wide integers and atomics, as rustc writes them.

use std::fmt::Debug;
use std::sync::atomic::{AtomicU64, Ordering};

pub static CALLS: AtomicU64 = AtomicU64::new(0);

pub fn größe(items: Vec<Box<dyn Debug>>, scale: u128) -> Option<u128> {
    CALLS.fetch_add(1, Ordering::Relaxed);
    let length: usize = items.iter().map(|item| format!("{item:?}").len()).sum();
    scale.checked_mul(std::hint::black_box(length) as u128)
}
