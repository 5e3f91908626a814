//! Tokenization, and finding the next case boundary from an arbitrary offset.

use crate::chess::Piece;

/// The maximum length in bytes of the header or of one case, including trailing whitespace.
pub(crate) const MAX_SPAN: usize = 1 << 20;

/// The maximum number of bytes that are inspected or quoted from a token or the line around it.
pub(crate) const MAX_EXCERPT_LEN: usize = 40;

/// The maximum number of bytes that the scalar parser reads from the start of a case. Truncating
/// the text beyond this distance does not change the result for that case.
pub(crate) const MAX_LOOKAHEAD: usize = MAX_SPAN + 2 * MAX_EXCERPT_LEN;

/// The number of bytes, from the start of a token, that determine whether it starts a case.
pub(crate) const CASE_START_LOOKAHEAD: usize = Piece::TEXT_LEN + 1;

/// A no-break space in UTF-8. Windows-1252 encodes it as the second byte alone.
pub(crate) const NO_BREAK_SPACE: [u8; 2] = [0xc2, 0xa0];

/// Returns whether `byte` is the last or only byte of a whitespace character.
///
/// Whitespace is what `scanf` skips, including the vertical tab, plus the no-break space, which
/// occurs in text copied from web pages.
#[inline]
pub(crate) fn is_whitespace_end(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r') || byte == NO_BREAK_SPACE[1]
}

/// Returns whether `text` starts with whitespace, which separates tokens in inputs and outputs.
/// The [`normalize`](super::normalize) module has a SIMD version of this test.
#[inline]
pub(crate) fn starts_with_whitespace(text: &[u8]) -> bool {
    matches!(text, [byte, ..] if is_whitespace_end(*byte)) || text.starts_with(&NO_BREAK_SPACE)
}

/// Returns whether a token ends at the start of `remaining`.
#[inline]
pub(crate) fn is_token_end(remaining: &[u8]) -> bool {
    remaining.is_empty() || starts_with_whitespace(remaining)
}

/// Returns the leading whitespace of `text`.
#[inline]
pub(crate) fn scan_whitespace(text: &[u8]) -> &[u8] {
    let mut len = 0;
    while starts_with_whitespace(&text[len..]) {
        len += 1;
    }
    &text[..len]
}

/// Returns `text` without the trailing Ctrl-Z that DOS and the Windows `copy` command append.
pub(crate) fn trim_eof_marker(text: &[u8]) -> &[u8] {
    text.trim_suffix(b"\x1a")
}

pub(crate) fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Returns whether `bytes` contains a control character other than whitespace.
pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().any(|&byte| byte.is_ascii_control() && !is_whitespace_end(byte))
}

/// Returns the longest prefix of `text` whose bytes all satisfy `predicate`.
#[inline]
pub(crate) fn scan_prefix(text: &[u8], predicate: impl Fn(u8) -> bool) -> &[u8] {
    &text[..text.iter().position(|&byte| !predicate(byte)).unwrap_or(text.len())]
}

/// Returns the token at the start of `text`, truncated to [`MAX_EXCERPT_LEN`] bytes.
#[inline]
pub(crate) fn scan_token(text: &[u8]) -> &[u8] {
    let mut len = 0;
    while len < MAX_EXCERPT_LEN && !is_token_end(&text[len..]) {
        len += 1;
    }
    &text[..len]
}

/// Parses `digits`, which must all be ASCII digits. Returns `None` if the value overflows a `u64`.
#[inline]
pub(crate) fn parse_decimal(digits: &[u8]) -> Option<u64> {
    let append_digit =
        |value: u64, digit: &u8| value.checked_mul(10)?.checked_add(u64::from(digit - b'0'));
    digits.iter().try_fold(0, append_digit)
}

/// Returns whether `text` starts with a number. After T, every number starts a case.
///
/// At most [`Piece::TEXT_LEN`] digits are inspected, which bounds the lookahead.
pub(crate) fn starts_with_number(text: &[u8]) -> bool {
    let prefix = &text[..text.len().min(Piece::TEXT_LEN)];
    let digit_count = scan_prefix(prefix, |byte| byte.is_ascii_digit()).len();
    digit_count == Piece::TEXT_LEN || digit_count > 0 && is_token_end(&text[digit_count..])
}

/// Returns whether `text` starts with a letter and a digit, as a valid or malformed piece does.
#[inline]
pub(crate) fn starts_with_piece(text: &[u8]) -> bool {
    matches!(text, [letter, b'0'..=b'9', ..] if letter.is_ascii_alphabetic())
}

/// Returns the nonzero offsets in `text` at which a case starts. `text` may be truncated anywhere,
/// so offsets with fewer than [`LOOKAHEAD`] bytes remaining are omitted.
fn find_case_starts(text: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    let windows = text.windows(1 + CASE_START_LOOKAHEAD).enumerate();
    windows
        .filter(|(_, bytes)| is_whitespace_end(bytes[0]) && starts_with_number(&bytes[1..]))
        .map(|(offset, _)| offset + 1)
}

pub(crate) fn find_last_case_start(text: &[u8]) -> Option<usize> {
    find_case_starts(text).next_back()
}

/// Returns the length of the first chunk of `text`, which ends at the first case boundary after
/// `min_len` bytes or at the end of `text`.
pub(crate) fn find_chunk_end(text: &[u8], min_len: usize) -> usize {
    let Some(remaining) = text.get(min_len..) else { return text.len() };
    // If no case starts in a full window, the chunk contains enough of one case for the scalar
    // parser to reject it as too long.
    let window = &remaining[..remaining.len().min(MAX_LOOKAHEAD)];
    min_len + find_case_starts(window).next().unwrap_or(window.len())
}

/// Returns `text` up to and including its last whitespace, omitting a possibly truncated token.
pub(crate) fn trim_partial_token(text: &[u8]) -> &[u8] {
    let last_whitespace = text.iter().rposition(|&byte| is_whitespace_end(byte));
    &text[..last_whitespace.map_or(0, |offset| offset + 1)]
}
