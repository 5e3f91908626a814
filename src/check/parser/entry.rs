//! The scalar parser for outputs, which is the only definition of a well-formed answer.

use arrayvec::ArrayVec;

use crate::format::token::{
    MAX_EXCERPT_LEN, is_binary, is_line_end, is_token_end, parse_decimal, scan_prefix,
    starts_with_whitespace,
};

/// A token or line, truncated to [`MAX_EXCERPT_LEN`] bytes.
type Excerpt = ArrayVec<u8, MAX_EXCERPT_LEN>;

fn to_excerpt(text: &[u8]) -> Excerpt {
    Excerpt::try_from(&text[..text.len().min(MAX_EXCERPT_LEN)]).unwrap_or_default()
}

/// One answer, or one line that is not an answer.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// The 1-based line number.
    pub(crate) line: u64,
    pub(crate) excerpt: Excerpt,
    pub(crate) kind: EntryKind,
}

impl Entry {
    /// Creates an entry with an empty excerpt.
    pub(super) fn new(line: u64, kind: EntryKind) -> Self {
        Self { line, excerpt: Excerpt::new(), kind }
    }

    /// Returns the case number if the entry is an answer.
    pub(crate) fn get_case_number(&self) -> Option<u64> {
        if let EntryKind::Answer { case, .. } = self.kind { Some(case) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    Answer {
        case: u64,
        value: Excerpt,
        layout: LineLayout,
    },
    /// Text that starts with `Case`, but is not a well-formed answer.
    MalformedAnswer,
    OtherText,
    Binary,
    /// More than `MAX_SPAN` bytes were read without an answer to a case.
    LimitExceeded,
    End,
}

/// A well-formed answer: the tokens `Case`, `#x:` and an integer.
pub(super) struct Answer<'a> {
    pub(super) case: u64,
    pub(super) value: &'a [u8],
    pub(super) layout: LineLayout,
}

/// The distribution of an answer's tokens over lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineLayout {
    OwnLine,
    /// The next answer starts on the same line.
    SharedLine,
    MultipleLines,
}

/// A position in a block of an output.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub(super) remaining: &'a [u8],
    pub(super) line: u64,
}

impl<'a> Cursor<'a> {
    /// Parses and consumes the entry at the cursor.
    pub(super) fn parse_entry(&mut self) -> Entry {
        let Self { remaining: text, line } = *self;
        let prefix = &text[..text.len().min(MAX_EXCERPT_LEN)];
        let excerpt = to_excerpt(scan_prefix(prefix, |byte| !is_line_end(byte)));
        let kind = match self.parse_answer_or_skip_line() {
            Some(Answer { case, value, layout }) => {
                EntryKind::Answer { case, value: to_excerpt(value), layout }
            }
            None if text.is_empty() => EntryKind::End,
            // An incomplete UTF-8 sequence at the end is valid, since the excerpt may be truncated.
            None if is_binary(&excerpt)
                || str::from_utf8(&excerpt).is_err_and(|error| error.error_len().is_some()) =>
            {
                EntryKind::Binary
            }
            None if strip_case_keyword(text).is_some() => EntryKind::MalformedAnswer,
            None => EntryKind::OtherText,
        };
        Entry { line, excerpt, kind }
    }

    /// Parses the answer at the cursor. On failure, skips the rest of the line, unless parsing has
    /// already advanced to a later line.
    #[inline]
    pub(super) fn parse_answer_or_skip_line(&mut self) -> Option<Answer<'a>> {
        let line = self.line;
        let answer = self.parse_answer();
        if answer.is_none() && self.line == line {
            self.take_while(|byte| !is_line_end(byte));
        }
        answer
    }

    /// Parses the tokens of an answer. On failure, the cursor is at the first invalid token.
    #[inline]
    fn parse_answer(&mut self) -> Option<Answer<'a>> {
        let line = self.line;
        self.parse_token(|cursor| {
            cursor.remaining = strip_case_keyword(cursor.remaining)?;
            Some(())
        })?;
        self.skip_whitespace();
        let case = self.parse_token(Self::parse_case_number)?;
        self.skip_whitespace();
        let value = self.parse_token(Self::parse_integer)?;

        while starts_with_whitespace(self.remaining) && !is_line_end(self.remaining[0]) {
            self.remaining = &self.remaining[1..];
        }
        let layout = if self.line != line {
            LineLayout::MultipleLines
        } else if strip_case_keyword(self.remaining).is_some_and(is_token_end) {
            LineLayout::SharedLine
        } else {
            LineLayout::OwnLine
        };
        Some(Answer { case, value, layout })
    }

    /// Applies `parse` to the next token. Advances the cursor only if it accepts the whole token.
    #[inline]
    fn parse_token<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut lookahead = *self;
        let value = parse(&mut lookahead).filter(|_| is_token_end(lookahead.remaining))?;
        *self = lookahead;
        Some(value)
    }

    /// Parses `#x:` and returns `x`, which must not have a leading zero.
    #[inline]
    fn parse_case_number(&mut self) -> Option<u64> {
        self.remaining = self.remaining.strip_prefix(b"#")?;
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        self.remaining = self.remaining.strip_prefix(b":")?;
        match digits {
            [] | [b'0', _, ..] => None,
            _ => parse_decimal(digits),
        }
    }

    /// Parses an optional minus sign and one or more digits, and returns their text.
    #[inline]
    fn parse_integer(&mut self) -> Option<&'a [u8]> {
        let text = self.remaining;
        self.remaining = text.trim_prefix(b"-");
        if self.take_while(|byte| byte.is_ascii_digit()).is_empty() {
            return None;
        }
        Some(&text[..text.len() - self.remaining.len()])
    }

    #[inline]
    pub(super) fn skip_whitespace(&mut self) {
        while starts_with_whitespace(self.remaining) {
            let ends_line = is_line_end(self.remaining[0]) && !self.remaining.starts_with(b"\r\n");
            self.line += u64::from(ends_line);
            self.remaining = &self.remaining[1..];
        }
    }

    #[inline]
    fn take_while(&mut self, predicate: impl Fn(u8) -> bool) -> &'a [u8] {
        let prefix = scan_prefix(self.remaining, predicate);
        self.remaining = &self.remaining[prefix.len()..];
        prefix
    }
}

/// Returns `text` without the case-insensitive prefix `Case`, or `None` if it lacks that prefix.
#[inline]
pub(super) fn strip_case_keyword(text: &[u8]) -> Option<&[u8]> {
    let (keyword, remaining) = text.split_first_chunk::<4>()?;
    // Uppercase and lowercase ASCII letters differ only in the bit 0x20.
    (keyword.map(|letter| letter | 0x20) == *b"case").then_some(remaining)
}
