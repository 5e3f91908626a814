//! Builds the candidate inputs for shrinking. The remaining cases and pieces keep their order.

use std::ops::Range;

use crate::chess::Case;
use crate::generate::Rng;
use crate::stress::batch::Batch;

pub(super) fn remove_cases(batch: &Batch, range: Range<usize>) -> Batch {
    batch.with_cases(batch.cases[..range.start].iter().chain(&batch.cases[range.end..]).cloned())
}

/// Replaces every case of `batch` with its smallest case, except the last case, which is often the
/// failing case.
pub(super) fn replace_with_smallest_case(batch: &Batch) -> Batch {
    let mut cases = batch.cases.to_vec();
    if let Some(smallest) = batch.cases().min_by_key(|case| case.pieces().len()) {
        for (_, case) in cases.iter_mut().rev().skip(1) {
            case.clone_from(smallest);
        }
    }
    batch.with_cases(cases)
}

/// Removes the pieces in `range`, which indexes the concatenated pieces of all cases. Each case
/// keeps at least `min_pieces`.
pub(super) fn remove_pieces(batch: &Batch, range: Range<usize>, min_pieces: usize) -> Batch {
    let mut offset = 0;
    batch.with_cases(batch.cases.iter().map(|(number, case)| {
        let case_range = range.start.saturating_sub(offset)..range.end.saturating_sub(offset);
        offset += case.pieces().len();
        (*number, remove_case_pieces(case, case_range, min_pieces))
    }))
}

/// Removes the pieces in `range` from every case. Each case keeps at least `min_pieces`.
pub(super) fn remove_pieces_from_each_case(
    batch: &Batch,
    range: Range<usize>,
    min_pieces: usize,
) -> Batch {
    let cases = batch.cases.iter();
    batch.with_cases(
        cases.map(|(number, case)| (*number, remove_case_pieces(case, range.clone(), min_pieces))),
    )
}

/// Removes the pieces in `range` from `case`, but keeps at least `min_pieces`.
pub(super) fn remove_case_pieces(case: &Case, range: Range<usize>, min_pieces: usize) -> Case {
    let piece_count = case.pieces().len();
    let start = range.start.min(piece_count);
    let end = range.end.min(piece_count).min(start + piece_count.saturating_sub(min_pieces));
    Case::from_pieces([&case.pieces()[..start], &case.pieces()[end..]].concat())
}

pub(super) fn get_max_piece_count(batch: &Batch) -> usize {
    batch.cases().map(|case| case.pieces().len()).max().unwrap_or(0)
}

/// Returns proper subsets of `case` with at least `min_pieces` pieces: every such subset for a
/// small case, and otherwise a random sample that is biased towards small subsets.
pub(super) fn generate_subsets(case: &Case, min_pieces: usize, rng: &mut Rng) -> Vec<Case> {
    const SAMPLE_SIZE: usize = 100;
    let piece_count = case.pieces().len();
    let masks: Vec<u64> = if piece_count <= SAMPLE_SIZE.ilog2() as usize {
        (0..(1 << piece_count) - 1)
            .filter(|mask: &u64| mask.count_ones() as usize >= min_pieces)
            .collect()
    } else {
        let mut indices: Vec<usize> = (0..piece_count).collect();
        let lens = (0..SAMPLE_SIZE).map(|i| {
            min_pieces
                + piece_count.saturating_sub(min_pieces) * i * i / (SAMPLE_SIZE * SAMPLE_SIZE)
        });
        let sample_mask = |len: usize| {
            rng.shuffle_slice(&mut indices);
            indices[..len].iter().map(|index| 1 << index).sum()
        };
        lens.filter(|&len| len < piece_count).map(sample_mask).collect()
    };
    let get_kept_indices = |mask: u64| (0..piece_count).filter(move |index| mask >> index & 1 == 1);
    masks
        .into_iter()
        .map(|mask| Case::from_pieces(get_kept_indices(mask).map(|index| case.pieces()[index])))
        .collect()
}
