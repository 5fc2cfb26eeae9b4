//! Work on many functions at once, with a result that does not depend on the threads.

use std::cmp::Reverse;
use std::sync::Mutex;

use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::Error;

/// A parallel `map` that leaves no thread alone with a huge item at the end. `work` is also told
/// each item's rank: its place in the order in which they are begun.
pub fn largest_first<T: Send, R: Send>(
    items: impl Iterator<Item = T>,
    size: impl Fn(&T) -> usize,
    work: impl Fn(usize, T) -> R + Sync,
) -> Vec<R> {
    let mut queue: Vec<_> = items.enumerate().collect();
    queue.sort_by_key(|(_, item)| Reverse(size(item)));
    let ranked = queue.into_iter().enumerate().par_bridge();
    let mut done: Vec<_> = ranked.map(|(rank, (at, item))| (at, work(rank, item))).collect();
    done.sort_unstable_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}

/// The failure of the lowest rank. Later work is skipped, so a program that hangs is waited for once.
#[derive(Default)]
pub struct FirstFailure(Mutex<Option<(usize, Error)>>);

impl FirstFailure {
    pub fn unless_failed<R>(&self, rank: usize, work: impl FnOnce() -> Result<R, Error>) -> Option<R> {
        let is_behind = |first: &Option<(usize, Error)>| first.as_ref().is_some_and(|(failed, _)| *failed < rank);
        if is_behind(&self.0.lock().unwrap()) {
            return None;
        }
        let record = |error| {
            let mut first = self.0.lock().unwrap();
            if !is_behind(&first) {
                *first = Some((rank, error));
            }
        };
        work().map_err(record).ok()
    }

    pub fn into_result(self) -> Result<(), Error> {
        self.0.into_inner().unwrap().map_or(Ok(()), |(_, error)| Err(error))
    }
}
