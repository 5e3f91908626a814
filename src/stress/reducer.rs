//! The *reducer* removes items from a list while a predicate holds, and keeps the order of the rest.
//!
//! A *sweep* tries to remove each range of one width, from the end of the list to its start. The
//! width halves after each sweep. The narrowest sweep repeats until it removes nothing, so no range
//! of that width can be removed from the result.
//!
//! Several lists can be reduced in *lockstep*: each round tests candidates of all lists together,
//! so that they can share runs.

use std::ops::{Range, RangeInclusive};

/// The candidates that the reducer tries.
#[derive(Clone)]
pub(super) struct Reducer {
    /// The numbers of parts into which the first and the last sweep divide a list.
    pub(super) part_counts: RangeInclusive<usize>,
    /// The minimum length of a candidate.
    pub(super) min_len: usize,
    /// The maximum number of candidates of one list in one round. It does not affect the result.
    pub(super) lookahead: usize,
}

/// A list without one range of its items.
pub(super) struct Candidate<T> {
    pub(super) list_index: usize,
    pub(super) items: Vec<T>,
}

/// The state of one list's current sweep.
#[derive(Clone, Copy)]
struct Sweep {
    width: usize,
    /// The end of the next range.
    end: usize,
    has_removed_items: bool,
}

impl Reducer {
    /// The `part_counts` that start with halves and end with single items.
    pub(super) const ALL_PART_COUNTS: RangeInclusive<usize> = 2..=usize::MAX;

    /// Reduces `lists` in lockstep. `test_candidates` returns whether the predicate holds for each
    /// candidate of a round. Each list is replaced by its first such candidate.
    pub(super) fn reduce_lists<T: Clone, E>(
        &self,
        lists: &mut [Vec<T>],
        mut test_candidates: impl FnMut(&[Candidate<T>]) -> Result<Vec<bool>, E>,
    ) -> Result<(), E> {
        let mut sweeps = Vec::from_iter(lists.iter().map(|list| self.start_sweep(list.len())));
        loop {
            let mut candidates = Vec::new();
            // For each candidate, the state in which its sweep continues if it is accepted.
            let mut next_sweeps = Vec::new();
            for (list_index, (list, sweep)) in lists.iter().zip(&mut sweeps).enumerate() {
                for _ in 0..self.lookahead {
                    let Some(range) = self.take_range(sweep, list.len()) else { break };
                    let items = [&list[..range.start], &list[range.end..]].concat();
                    next_sweeps.push(self.continue_sweep(*sweep, items.len()));
                    candidates.push(Candidate { list_index, items });
                }
            }
            if candidates.is_empty() {
                return Ok(());
            }

            let results = test_candidates(&candidates)?;
            // Iterate backwards, so that the first accepted candidate of a list is applied last.
            for (index, Candidate { list_index, items }) in candidates.into_iter().enumerate().rev()
            {
                if results[index] {
                    lists[list_index] = items;
                    sweeps[list_index] = next_sweeps[index];
                }
            }
        }
    }

    fn start_sweep(&self, len: usize) -> Sweep {
        let width = (len / self.part_counts.start()).max(1);
        Sweep { width, end: len, has_removed_items: false }
    }

    /// Returns the state of `sweep` after a removal has left `len` items.
    fn continue_sweep(&self, sweep: Sweep, len: usize) -> Sweep {
        let new_sweep = self.start_sweep(len);
        if new_sweep.width < sweep.width {
            new_sweep
        } else {
            Sweep { has_removed_items: true, ..sweep }
        }
    }

    /// Advances `sweep`, and returns the next range to remove from a list of `len` items.
    fn take_range(&self, sweep: &mut Sweep, len: usize) -> Option<Range<usize>> {
        if len <= self.min_len {
            return None;
        }
        if sweep.end == 0 {
            let min_width = (len / self.part_counts.end()).max(1);
            if sweep.width <= min_width && !sweep.has_removed_items {
                return None;
            }
            let width = (sweep.width / 2).max(min_width);
            *sweep = Sweep { width, end: len, has_removed_items: false };
        }
        // The last range of a sweep also has the remainder.
        let start = if sweep.end < 2 * sweep.width { 0 } else { sweep.end - sweep.width };
        let end = sweep.end.min(start + len - self.min_len);
        sweep.end = start;
        Some(start..end)
    }
}

#[cfg(test)]
mod tests;
