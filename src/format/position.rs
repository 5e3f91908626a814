//! Line and column positions.

use std::ops::AddAssign;

/// A zero-based position in a text, relative to the start of the text or to an earlier position.
///
/// LF, CRLF and CR each end a line. Text is only split next to a token, so never inside a CRLF.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) line: u64,
    /// The byte offset within the line.
    pub(crate) column: u64,
}

impl Position {
    /// Returns the position of the end of `text`, relative to its start.
    #[inline(always)]
    pub(crate) fn from_text(text: &[u8]) -> Self {
        let Some(last_newline) = memchr::memrchr2(b'\n', b'\r', text) else {
            return Self { line: 0, column: text.len() as u64 };
        };
        // Every other line terminator precedes `last_newline`, and so has a next byte. The sum of
        // a 128-byte block fits in a `u8`, which lets the compiler vectorize at full width.
        let blocks = text[..last_newline].chunks(128).zip(text[1..].chunks(128));
        let mut line = 1;
        for (bytes, next_bytes) in blocks {
            let terminators = bytes.iter().zip(next_bytes).map(|(&byte, &next)| {
                u8::from((byte == b'\n') | (byte == b'\r') & (next != b'\n'))
            });
            line += u64::from(terminators.sum::<u8>());
        }
        Self { line, column: (text.len() - last_newline - 1) as u64 }
    }
}

impl AddAssign for Position {
    fn add_assign(&mut self, distance: Self) {
        self.column = distance.column + if distance.line == 0 { self.column } else { 0 };
        self.line += distance.line;
    }
}
