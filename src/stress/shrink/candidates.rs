//! Builds the candidate inputs for shrinking. The remaining cases and pieces keep their order.

use crate::chess::Case;
use crate::stress::batch::Batch;

/// What the items of a list that is being reduced stand for.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    Case,
    /// One of the concatenated pieces of all cases.
    Piece,
    /// The pieces at one index in every case. If a failure needs similar boards, they must lose the
    /// same pieces together.
    PieceIndex,
}

impl Unit {
    pub(super) fn count_items(self, batch: &Batch) -> usize {
        match self {
            Self::Case => batch.cases.len(),
            Self::Piece => batch.pieces(),
            Self::PieceIndex => batch.cases().map(|case| case.pieces().len()).max().unwrap_or(0),
        }
    }

    /// Returns `batch` with only the items that have the sorted `indices`. Each case keeps at least
    /// `min_pieces`.
    pub(super) fn select_items(self, batch: &Batch, indices: &[usize], min_pieces: usize) -> Batch {
        if let Self::Case = self {
            return batch.select_cases(indices.iter().copied());
        }
        let mut offset = 0;
        batch.with_cases(batch.cases.iter().map(|(number, case)| {
            let [start, end] = [offset, offset + case.pieces().len()]
                .map(|bound| indices.partition_point(|&index| index < bound));
            let kept_mask = indices[start..end].iter().map(|index| 1 << (index - offset)).sum();
            if let Self::Piece = self {
                offset += case.pieces().len();
            }
            (*number, select_pieces(case, kept_mask, min_pieces))
        }))
    }
}

/// Returns the pieces of `case` whose index is in `kept_mask`, and as many of the first others as
/// `min_pieces` requires.
fn select_pieces(case: &Case, mut kept_mask: u64, min_pieces: usize) -> Case {
    while (kept_mask.count_ones() as usize) < min_pieces {
        kept_mask |= kept_mask + 1;
    }
    let pieces = case.pieces().iter().enumerate();
    Case::from_pieces(
        pieces.filter(|(index, _)| kept_mask >> index & 1 == 1).map(|(_, &piece)| piece),
    )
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
