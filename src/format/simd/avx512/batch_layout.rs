//! Locates the cases of a batch by following their headers.

use std::ops::Range;

use super::BATCH_SIZE;
use crate::chess::Square;
use crate::format::simd::CRLF_WIDTH;
use crate::format::simd::case_header::CaseHeader;

/// The number of bytes that the kernel may load from a case's first piece: the longest case plus
/// one vector.
const WINDOW_LEN: usize = Square::COUNT * CRLF_WIDTH + 64;

/// The locations of a batch's pieces, assuming that every piece line is `WIDTH` bytes long.
#[derive(Clone, Copy)]
pub(super) struct BatchLayout<'a, const WIDTH: usize> {
    /// For each case, the text starting at its first piece.
    pub(super) windows: [&'a [u8; WINDOW_LEN]; BATCH_SIZE],
    /// N for each case, from 1 to 64.
    pub(super) piece_counts: [u8; BATCH_SIZE],
    /// The text after the cases that have been located.
    pub(super) remaining: &'a [u8],
    pub(super) blank_line_count: u64,
}

impl<'a, const WIDTH: usize> BatchLayout<'a, WIDTH> {
    pub(super) const EMPTY: Self = Self {
        windows: [&[0; WINDOW_LEN]; BATCH_SIZE],
        piece_counts: [0; BATCH_SIZE],
        remaining: &[],
        blank_line_count: 0,
    };

    /// Locates the first half of the batch at the start of `text`. Returns `None` if a header is
    /// invalid, or if a window would extend past the end of `text`.
    #[inline(always)]
    pub(super) fn locate_first_half(&mut self, text: &'a [u8]) -> Option<()> {
        self.blank_line_count = 0;
        self.remaining = self.locate_cases(text, 0..BATCH_SIZE / 2)?;
        Some(())
    }

    /// Locates the rest of the batch, after [`Self::locate_first_half`] has succeeded.
    #[inline(always)]
    pub(super) fn locate_second_half(&mut self) -> Option<()> {
        let mut remaining = self.locate_cases(self.remaining, BATCH_SIZE / 2..BATCH_SIZE)?;
        // Accept the last case only if a header follows it, which rules out an extra piece.
        self.find_next_header(&mut remaining)?;
        self.remaining = remaining;
        Some(())
    }

    /// Locates one case in `text` for each of `lanes`, and returns the text after them.
    #[inline(always)]
    fn locate_cases(&mut self, mut text: &'a [u8], lanes: Range<usize>) -> Option<&'a [u8]> {
        for lane in lanes {
            let header = self.find_next_header(&mut text)?;
            self.windows[lane] = text[header.len()..].first_chunk()?;
            self.piece_counts[lane] = header.piece_count;
            text = text.get(usize::from(header.case_len)..)?;
        }
        Some(text)
    }

    /// Advances `text` past any blank lines, and returns the header that follows.
    #[inline(always)]
    fn find_next_header(&mut self, text: &mut &'a [u8]) -> Option<&'static CaseHeader> {
        CaseHeader::find_case_header::<WIDTH, { 8 + WINDOW_LEN }>(text, &mut self.blank_line_count)
    }
}
