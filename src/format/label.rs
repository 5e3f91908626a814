//! Precomputed fragments of `Case #x: y`, for writing up to 100 consecutive answers at a time.

use std::fmt::NumBuffer;
use std::num::NonZeroU64;

use crate::chess::Board;

/// For each capture count, the end of its answer line (such as `: 420\n`) as a little-endian word,
/// and its length. Both include two leading zero bytes for the last two digits of the case number.
pub(super) const ANSWER_SUFFIXES: [(u64, usize); Board::MAX_CAPTURES + 1] = {
    let mut suffixes = [(0, 0); Board::MAX_CAPTURES + 1];
    let mut count = 0;
    while count < suffixes.len() {
        let mut text = *b"\0\0: \0\0\0\0";
        let newline_index = 5 + (count >= 10) as usize + (count >= 100) as usize;
        text[newline_index] = b'\n';
        let mut index = newline_index;
        let mut quotient = count;
        while index > 4 {
            index -= 1;
            text[index] = b'0' + (quotient % 10) as u8;
            quotient /= 10;
        }
        suffixes[count] = (u64::from_le_bytes(text), newline_index + 1);
        count += 1;
    }
    suffixes
};

/// The ASCII digits of `00` to `99`, in little-endian order.
pub(crate) const DIGIT_PAIRS: [u16; 100] = {
    let mut pairs = [0; 100];
    let mut i = 0;
    while i < pairs.len() {
        pairs[i] = u16::from_le_bytes([b'0' + i as u8 / 10, b'0' + i as u8 % 10]);
        i += 1;
    }
    pairs
};

/// The labels (`Case #x`) from one case number up to, but excluding, the next multiple of 100.
pub(super) struct LabelRange {
    /// `Case #` and all but the last two digits, padded with zero bytes.
    pub(super) prefix: [u8; Self::MAX_PREFIX_LEN],
    pub(super) prefix_len: usize,
    /// The last two digits of each case number.
    pub(super) digit_pairs: &'static [u16],
}

impl LabelRange {
    pub(super) const MAX_PREFIX_LEN: usize = 16;

    /// Returns the range that starts at `first_case`, or `None` if `first_case` is less than 100 or
    /// has too many digits for `prefix`.
    pub(super) fn new(first_case: u64) -> Option<Self> {
        let mut digits = NumBuffer::new();
        let hundreds = NonZeroU64::new(first_case / 100)?.get().format_into(&mut digits).as_bytes();
        let mut prefix = *b"Case #\0\0\0\0\0\0\0\0\0\0";
        let prefix_len = "Case #".len() + hundreds.len();
        prefix.get_mut("Case #".len()..prefix_len)?.copy_from_slice(hundreds);
        Some(Self { prefix, prefix_len, digit_pairs: &DIGIT_PAIRS[(first_case % 100) as usize..] })
    }
}
