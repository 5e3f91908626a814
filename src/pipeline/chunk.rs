//! A decoded chunk's position in its input, and access to its cases by number.

use std::ops::Range;

use crate::buffer::Buffer;
use crate::chess::Case;
use crate::error::{Error, create_modified_error};
use crate::format::{
    Chunk, ChunkStart, Collector, DecodedChunk, Grammar, ScalarParser, normalize_text,
    retain_normalized_cases,
};
use crate::sys::VectorLevel;

/// The start of a chunk, and the number of valid cases at its beginning.
#[derive(Clone, Copy)]
pub(super) struct ChunkPosition {
    start: ChunkStart,
    case_count: u64,
    /// Whether the chunk has no parse error and is consistent with T. If not, `case_count` is 0
    /// until `find_parse_error` computes it.
    is_valid: bool,
}

impl ChunkPosition {
    /// Returns the position of `chunk`, which starts at `next`. Advances `next` past it if it is
    /// valid.
    pub(super) fn assign_position(
        next: &mut ChunkStart,
        chunk: Chunk,
        decoded: Option<DecodedChunk>,
    ) -> Self {
        let start = *next;
        let remaining = start.total_cases - start.preceding_cases;
        match decoded {
            Some(DecodedChunk { case_count: cases, extent })
                if cases == remaining || cases < remaining && !chunk.is_last =>
            {
                next.preceding_cases += cases;
                next.position += extent;
                Self { start, case_count: cases, is_valid: true }
            }
            _ => Self { start, case_count: 0, is_valid: false },
        }
    }

    /// Reparses an invalid `chunk` with the scalar parser to build its error, and refills
    /// `collector` with the cases before that error. Returns `None` for a valid chunk.
    pub(super) fn find_parse_error(
        &mut self,
        chunk: Chunk,
        grammar: Grammar,
        collector: &mut impl Collector,
    ) -> Option<Error> {
        if self.is_valid {
            return None;
        }
        let mut reader = ScalarParser::new(chunk, grammar, self.start);
        let mut case = Case::default();
        collector.clear();
        loop {
            match reader.parse_case(&mut case) {
                Ok(Some(board)) => collector.add_boards(board.to_bitboards(), 1),
                Ok(None) => return Some(Error::Read(create_modified_error())),
                Err(error) => return Some(error.into()),
            }
            self.case_count += 1;
        }
    }
}

impl Default for ChunkPosition {
    fn default() -> Self {
        Self { start: ChunkStart::UNKNOWN, case_count: 0, is_valid: true }
    }
}

/// The valid cases of one chunk, with their case numbers.
pub(crate) struct NumberedChunk<'a, C> {
    chunk: Chunk<'a>,
    position: ChunkPosition,
    /// The data that the operation collected from the cases.
    pub(crate) collected: &'a C,
}

impl<'a, C> NumberedChunk<'a, C> {
    pub(super) fn new(chunk: Chunk<'a>, position: ChunkPosition, collected: &'a C) -> Self {
        Self { chunk, position, collected }
    }

    pub(super) fn text_len(&self) -> usize {
        self.chunk.text.len()
    }

    /// Returns the number of the first case.
    pub(crate) fn get_first_case_number(&self) -> u64 {
        self.position.start.preceding_cases + 1
    }

    /// Returns the number of the last case, or of the preceding case if the chunk has none.
    pub(crate) fn get_last_case_number(&self) -> u64 {
        self.position.start.preceding_cases + self.position.case_count
    }

    /// Appends the cases in `ranges` to `text`, in the problem's strict format. `ranges` must be
    /// sorted, and contain zero-based indices relative to the chunk's first case.
    pub(crate) fn copy_cases(
        &self,
        level: VectorLevel,
        ranges: impl IntoIterator<Item = Range<u64>>,
        text: &mut Buffer,
    ) {
        let mut ranges = ranges.into_iter().peekable();
        let Some(first_range) = ranges.peek() else { return };
        let offset = text.len();
        normalize_text(level.token(), self.chunk.text, text);
        if *first_range != (0..self.position.case_count) || !self.position.is_valid {
            retain_normalized_cases(text, offset, ranges);
        }
    }

    /// Reparses case `number`, preserving the order of its pieces. Returns `None` if it is not in
    /// this chunk.
    pub(crate) fn parse_case(&self, number: u64) -> Option<Case> {
        if !(self.get_first_case_number()..=self.get_last_case_number()).contains(&number) {
            return None;
        }
        let mut reader = ScalarParser::new(self.chunk, Grammar::Lenient, self.position.start);
        let mut case = Case::default();
        for _ in self.get_first_case_number()..=number {
            reader.parse_case(&mut case).ok()??;
        }
        Some(case)
    }
}
