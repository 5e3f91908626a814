//! Collectors, which store the data that an operation needs from each decoded board.

use std::ops::Deref;

use super::parser::Grammar;
use crate::chess::{Bitboards, Board, Lanes};

/// Receives the boards of a chunk in input order, one SIMD vector at a time.
pub(crate) trait Collector: Default + Send {
    fn clear(&mut self);

    /// Adds the first `board_count` lanes of `boards`. Any other lanes are empty boards.
    ///
    /// Implementations must be `#[inline(always)]` to be compiled with the caller's SIMD features.
    fn add_boards<L: Lanes>(&mut self, boards: Bitboards<L>, board_count: usize);

    /// Returns whether the boards violate a limit of `grammar` that the SIMD decoders do not check.
    fn violates_limits(&self, _grammar: Grammar) -> bool {
        false
    }
}

/// Discards the boards.
impl Collector for () {
    fn clear(&mut self) {}

    #[inline(always)]
    fn add_boards<L: Lanes>(&mut self, _: Bitboards<L>, _: usize) {}
}

/// Stores each board.
impl Collector for Vec<Board> {
    fn clear(&mut self) {
        Vec::clear(self);
    }

    #[inline(always)]
    fn add_boards<L: Lanes>(&mut self, boards: Bitboards<L>, board_count: usize) {
        self.extend((0..board_count).map(|lane| Board::from_bitboards(boards.get_lane(lane))));
    }
}

/// Stores each board's answer, which is its number of captures.
#[derive(Default)]
pub(crate) struct CaptureCounts(Vec<u16>);

impl Collector for CaptureCounts {
    fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    fn add_boards<L: Lanes>(&mut self, boards: Bitboards<L>, board_count: usize) {
        self.0.extend(
            boards.count_captures().as_lanes()[..board_count].iter().map(|&count| count as u16),
        );
    }
}

impl Deref for CaptureCounts {
    type Target = [u16];

    fn deref(&self) -> &[u16] {
        &self.0
    }
}
