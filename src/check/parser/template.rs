//! The fast path for parsing answers. A program formats all its answers identically, so one answer
//! that the scalar parser has accepted serves as a template for the answers that follow:
//!
//! ```text
//! case  #1234:  56 \r\n
//! ^^^^^^^^^             the prefix
//!          34           two digits, which increment
//!            ^^^        the separator
//!               56      any digits
//!                 ^^^^^ the suffix
//! ```
//!
//! Like the SIMD decoders, this either accepts an answer or falls back to the scalar parser.

use crate::format::label::DIGIT_PAIRS;
use crate::format::token::{scan_token, scan_whitespace};

/// The sentinel for an integer that is never a correct answer, such as `-1`, `07` or `1000`.
pub(super) const INVALID_ANSWER: u16 = u16::MAX;

/// The maximum number of bytes that are read to match one answer.
const WINDOW_LEN: usize = 40;

/// The maximum number of digits in a value. The value and the suffix must fit in one `u64`.
const MAX_DIGITS: usize = 4;

pub(super) struct AnswerTemplate {
    prefix: [Pattern; 2],
    /// The separator, preceded by two zero bytes for the last digits of the case number.
    separator: Pattern,
    suffix: Pattern,
}

/// Up to eight bytes, to compare with the start of a little-endian word.
#[derive(Clone, Copy)]
struct Pattern {
    bytes: u64,
    mask: u64,
    len: usize,
}

impl Pattern {
    /// Returns `None` if `text` is longer than eight bytes.
    fn new(text: &[u8]) -> Option<Self> {
        let (mut bytes, mut mask) = ([0; 8], [0; 8]);
        bytes.get_mut(..text.len())?.copy_from_slice(text);
        mask[..text.len()].fill(u8::MAX);
        Some(Self {
            bytes: u64::from_le_bytes(bytes),
            mask: u64::from_le_bytes(mask),
            len: text.len(),
        })
    }

    /// Returns the bits of `word` that differ from the pattern, so 0 means a match.
    #[inline(always)]
    fn compare_word(self, word: u64) -> u64 {
        (word ^ self.bytes) & self.mask
    }
}

impl AnswerTemplate {
    /// Builds a template from `answer`, the text of an answer on its own line up to the next token.
    /// Returns `None` if the fast path does not support its formatting.
    pub(super) fn from_answer(answer: &[u8]) -> Option<Self> {
        let colon_offset = answer.iter().position(|&byte| byte == b':')?;
        let value_offset = colon_offset + 1 + scan_whitespace(&answer[colon_offset + 1..]).len();
        let (prefix, separator) = answer[..value_offset].split_at(colon_offset - 2);
        let suffix = &answer[value_offset + scan_token(&answer[value_offset..]).len()..];
        // After a trailing CR, the number of lines would depend on the next byte.
        let ends_line = suffix.contains(&b'\n') && !suffix.ends_with(b"\r");
        if !separator[0].is_ascii_digit()
            || !ends_line
            || suffix.len() > 8 - MAX_DIGITS
            || suffix != scan_whitespace(suffix)
        {
            return None;
        }
        let (first_word, second_word) = prefix.split_at(prefix.len().min(8));
        let mut separator = Pattern::new(separator)?;
        separator.bytes &= !u64::from(u16::MAX);
        Some(Self {
            prefix: [Pattern::new(first_word)?, Pattern::new(second_word)?],
            separator,
            suffix: Pattern::new(suffix)?,
        })
    }

    /// Consumes the answers in `text` that consecutively follow `last_case` and match the template,
    /// stopping before the next multiple of 100. Appends them to `values` and returns their count.
    #[inline(never)]
    pub(super) fn match_answers(
        &self,
        text: &mut &[u8],
        last_case: u64,
        values: &mut Vec<u16>,
    ) -> u64 {
        // Unlike the caller's variables, local copies can stay in registers.
        let (mut remaining, mut buffer, mut count) = (*text, [0; 100], 0);
        let digit_pairs = &DIGIT_PAIRS[(last_case % 100) as usize + 1..];
        for (&digit_pair, slot) in digit_pairs.iter().zip(&mut buffer) {
            let Some((len, value)) = self.match_answer(remaining, digit_pair) else { break };
            *slot = value;
            remaining = &remaining[len..];
            count += 1;
        }
        values.extend_from_slice(&buffer[..count]);
        *text = remaining;
        count as u64
    }

    /// Returns the length and the value of the answer at the start of `text`, if it matches the
    /// template and its case number ends with `digit_pair`.
    #[inline(always)]
    fn match_answer(&self, text: &[u8], digit_pair: u16) -> Option<(usize, u16)> {
        let text: &[u8; WINDOW_LEN] = text.first_chunk()?;
        // The `% 32` does not change the offset, but elides a bounds check.
        let load_word =
            |offset: usize| Some(u64::from_le_bytes(*text[offset % 32..].first_chunk()?));
        let prefix_len = self.prefix[0].len + self.prefix[1].len;
        let value_offset = prefix_len + self.separator.len;
        let word = load_word(value_offset)?;
        // The next answer's offset depends on this length, so its latency is minimized: the bit
        // 0x10 is set in digits and clear in whitespace. Digit validation is off the critical path.
        let value_bits = (!word & broadcast_byte(0x10) | 1 << 63).trailing_zeros() & !7;
        let differences = self.prefix[0].compare_word(load_word(0)?)
            | self.prefix[1].compare_word(load_word(8)?)
            | self.separator.compare_word(load_word(prefix_len)? ^ u64::from(digit_pair))
            | self.suffix.compare_word(word >> value_bits)
            | find_non_digits(word) & !(u64::MAX << value_bits);
        let digit_count = value_bits as usize / 8;
        if differences != 0 || !(1..=MAX_DIGITS).contains(&digit_count) {
            return None;
        }

        // No branch depends on the value, so incorrect outputs parse as fast as correct ones.
        let is_valid = (digit_count <= 3) & ((word as u8 != b'0') | (digit_count == 1));
        let aligned = (word as u32 & 0x0f_0f0f).wrapping_shl(24_u32.wrapping_sub(value_bits));
        let [hundreds, tens, units, _] = aligned.to_le_bytes().map(u16::from);
        let value = std::hint::select_unpredictable(
            is_valid,
            100 * hundreds + 10 * tens + units,
            INVALID_ANSWER,
        );
        Some((value_offset + digit_count + self.suffix.len, value))
    }
}

const fn broadcast_byte(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// Returns a word whose lowest nonzero byte is at the first byte of `word` that is not a digit.
#[inline(always)]
fn find_non_digits(word: u64) -> u64 {
    // After the XOR, only digits are less than 10, so only they stay less than 16 after adding 6.
    let values = word ^ broadcast_byte(b'0');
    (values | values.wrapping_add(broadcast_byte(6))) & broadcast_byte(0xf0)
}
