//! Parses a case header, the line that contains N. In `3\nB2-K\nA1-P\nH8-Q\n`, the header implies
//! that the case is 17 bytes long, and so locates the next header.
//!
//! Each header's offset depends on the previous header, so the loop is latency-bound: one load from
//! the text, one load from a table, and one addition. All other work is off that critical path.

use super::get_line_terminator;
use crate::chess::Square;

/// The maximum number of blank lines that are accepted in one batch.
const MAX_BLANK_LINES: u64 = 128;

/// The properties of a case that follow from its first line.
#[derive(Clone, Copy)]
pub(super) struct CaseHeader {
    /// The length of the case in bytes, including the header.
    pub(super) case_len: u16,
    pub(super) piece_count: u8,
    /// The number of bits in a four-byte load that are past the end of the line.
    excess_bits: u8,
    /// The line as a little-endian word, shifted left by `excess_bits`.
    shifted_line: u32,
}

impl CaseHeader {
    /// Parses the header at the start of `text`.
    #[inline(always)]
    pub(super) fn parse_line<const WIDTH: usize>(text: &[u8]) -> Option<&'static Self> {
        let line = u32::from_le_bytes(*text.first_chunk()?);
        let header = &const { &build_header_table(WIDTH) }[hash_line(line)];
        (line.wrapping_shl(header.excess_bits.into()) == header.shifted_line).then_some(header)
    }

    /// Advances `text` past any blank lines, adds their number to `blank_line_count`, and parses
    /// the header that follows without consuming it.
    ///
    /// Returns `None` if there is no valid header, if fewer than `MIN_LEN` bytes remain, or if
    /// `blank_line_count` exceeds [`MAX_BLANK_LINES`].
    #[inline(always)]
    pub(super) fn find_case_header<const WIDTH: usize, const MIN_LEN: usize>(
        text: &mut &[u8],
        blank_line_count: &mut u64,
    ) -> Option<&'static Self> {
        loop {
            if let Some(header) = Self::parse_line::<WIDTH>(text.first_chunk::<MIN_LEN>()?) {
                return Some(header);
            }
            std::hint::cold_path();
            *text = text.strip_prefix(get_line_terminator(WIDTH))?;
            *blank_line_count += 1;
            if *blank_line_count > MAX_BLANK_LINES {
                return None;
            }
        }
    }

    /// Returns the length of the header in bytes, including its line terminator.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        // The `% 4` does not change the value, but elides a bounds check in the caller.
        4 - usize::from(self.excess_bits / 8 % 4)
    }
}

const TABLE_LEN: usize = 0x0f0f + 1;

/// Returns the table index of `line`, from the low four bits of its first two bytes. Those bits are
/// distinct for all digits, LF and CR.
#[inline(always)]
const fn hash_line(line: u32) -> usize {
    line as usize & (TABLE_LEN - 1)
}

/// Builds the header for each N, indexed by [`hash_line`], for piece lines of `width` bytes. Unused
/// entries never match, because their `shifted_line` has a bit set that the shift always clears.
const fn build_header_table(width: usize) -> [CaseHeader; TABLE_LEN] {
    let unused = CaseHeader { case_len: 0, piece_count: 0, shifted_line: 1, excess_bits: 8 };
    let mut headers = [unused; TABLE_LEN];
    let terminator = get_line_terminator(width);
    let mut piece_count = 1;
    while piece_count <= Square::COUNT as u8 {
        let (mut line, digit_count) = match piece_count {
            ..10 => ([b'0' + piece_count, 0, 0, 0], 1),
            _ => ([b'0' + piece_count / 10, b'0' + piece_count % 10, 0, 0], 2),
        };
        let line_len = digit_count + terminator.len();
        line.split_at_mut(line_len).0.split_at_mut(digit_count).1.copy_from_slice(terminator);
        let line = u32::from_le_bytes(line);
        let excess_bits = 32 - 8 * line_len as u8;
        headers[hash_line(line)] = CaseHeader {
            case_len: (line_len + piece_count as usize * width) as u16,
            piece_count,
            shifted_line: line << excess_bits,
            excess_bits,
        };
        piece_count += 1;
    }
    headers
}
