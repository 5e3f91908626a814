//! Parse errors and strict-format violations.

use std::fmt;
use std::ops::Range;

use super::confusables::describe_character;
use super::token::{
    MAX_EXCERPT_LEN, is_line_end, is_whitespace_end, scan_token, starts_with_number,
};
use crate::chess::{Kind, PieceError, Square};

/// The first parse error in an input. It does not depend on the thread count or the SIMD level.
///
/// ```
/// use onemove::{Cause, Error, Options, PieceError};
///
/// let result = onemove::solve("1\n2\nA1-K\nB9-Q\n", Vec::new(), &Options::default());
/// let Err(Error::Fault(error)) = result else { panic!("expected a parse error at B9") };
/// assert_eq!((error.line, error.column, error.case), (4, 1, Some(1)));
/// assert_eq!(error.cause, Cause::BadPiece(PieceError::Square));
/// assert_eq!(&error.excerpt[error.highlight], "B9-Q");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[doc(alias = "ParseError")]
#[non_exhaustive]
pub struct Fault {
    /// The input's [name](crate::Input::named), if it has one.
    pub input: Option<String>,
    /// The 1-based line number.
    pub line: u64,
    /// The 1-based column, in bytes.
    pub column: u64,
    /// The 1-based case number, or `None` if the error is in the header.
    pub case: Option<u64>,
    /// The kind of error.
    pub cause: Cause,
    /// The text around the error. Bytes other than printable ASCII are escaped.
    pub excerpt: String,
    /// The byte range of the invalid token in `excerpt`.
    pub highlight: Range<usize>,
}

impl fmt::Display for Fault {
    /// Formats the location as `name:line:column`, which editors recognize, if the input is named.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, column, cause, .. } = self;
        match (&self.input, self.case) {
            (Some(name), Some(case)) => write!(f, "{name}:{line}:{column}: case {case}: {cause}"),
            (Some(name), None) => write!(f, "{name}:{line}:{column}: {cause}"),
            (None, Some(case)) => write!(f, "line {line}, column {column}, case {case}: {cause}"),
            (None, None) => write!(f, "line {line}, column {column}: {cause}"),
        }
    }
}

/// The kind of a parse error. T is the number of cases, and N is the number of pieces in a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[doc(alias = "ParseErrorKind")]
#[non_exhaustive]
pub enum Cause {
    /// The input is empty or contains only whitespace.
    #[error("the input is empty")]
    Empty,
    /// The input contains control characters other than whitespace.
    #[error("expected text, found binary data (UTF-16 requires a byte order mark)")]
    Binary,
    /// The input contains a Ctrl-Z byte. It is allowed only as the last byte, and never by
    /// [`validate`](crate::validate()).
    #[doc(alias = "EofMarker")]
    #[error("unexpected Ctrl-Z byte (the DOS end-of-file marker)")]
    EndMark,
    /// The input contains answers instead of cases.
    #[error("expected cases, found answers (\"Case #x: y\")")]
    Answers,
    /// A token contains a non-ASCII character, such as an en dash instead of a hyphen.
    #[doc(alias = "Confusable")]
    #[error("expected ASCII, as in A1-K, found {}", describe_character(*.0))]
    LookAlike(char),
    /// The input does not start with T.
    #[doc(alias = "MissingCaseCount")]
    #[error("T is missing: the input must start with the number of cases, before the first N")]
    MissingTotal,
    /// T is 2^64 or greater.
    #[doc(alias = "CaseCountOverflow")]
    #[error("T, the number of cases, is too large: it must be less than 2^64")]
    HugeTotal,
    /// A case does not start with N.
    #[doc(alias = "MissingPieceCount")]
    #[error("expected N, the number of pieces")]
    MissingSize,
    /// N is greater than 64.
    #[doc(alias = "PieceCountTooLarge")]
    #[error("N, the number of pieces, is too large: it must be at most 64")]
    HugeSize,
    /// A piece is malformed.
    #[doc(alias = "InvalidPiece")]
    #[error(transparent)]
    BadPiece(PieceError),
    /// Two pieces in a case are on the same square.
    #[doc(alias = "DuplicateSquare")]
    #[error("square {square} is used twice, on lines {first_line} and {line}")]
    RepeatedSquare {
        /// The duplicate square.
        square: Square,
        /// The line number of the first piece.
        first_line: u64,
        /// The line number of the second piece.
        line: u64,
    },
    /// The next case starts before this one has N pieces.
    #[error("fewer pieces than N: expected {size}, found {found} before the number on line {line}")]
    MissingPieces {
        /// N, the expected number of pieces.
        size: usize,
        /// The actual number of pieces.
        found: usize,
        /// The line number at which the next case starts.
        line: u64,
    },
    /// The input ends before this case has N pieces.
    #[doc(alias = "Truncated")]
    #[error("fewer pieces than N: expected {size}, but the input ends after {found} (truncated?)")]
    CutOff {
        /// N, the expected number of pieces.
        size: usize,
        /// The number of complete pieces.
        found: usize,
    },
    /// A case has more than N pieces.
    #[error("more pieces than N, which is {size}")]
    ExtraPiece {
        /// N, the expected number of pieces.
        size: usize,
    },
    /// The input ends before it has T cases.
    #[error("fewer cases than T: expected {total}, but the input ends after {found} (truncated?)")]
    MissingCases {
        /// T, the expected number of cases.
        total: u64,
        /// The actual number of cases.
        found: u64,
    },
    /// The input continues after T cases.
    #[error("more cases than T, which is {total}, or trailing text (concatenated files?)")]
    ExtraCases {
        /// T, the expected number of cases.
        total: u64,
    },
    /// The header, which is everything before the first case, exceeds 1 MiB.
    #[error("the header (the text before the first case) exceeds the limit of 1 MiB")]
    LongHeader,
    /// A case exceeds 1 MiB, including trailing whitespace.
    #[error("the case exceeds the limit of 1 MiB, including trailing whitespace")]
    LongCase,
    /// The input can be parsed, but violates the problem statement's strict format or limits. Only
    /// [`validate`](crate::validate()) reports this.
    #[doc(alias = "StrictFormatViolation")]
    #[error(transparent)]
    Deviation(Deviation),
}

/// A violation of the problem statement's strict format or limits, in an input that can be parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[doc(alias = "StrictFormatViolation")]
#[non_exhaustive]
pub enum Deviation {
    /// The input starts with a byte order mark.
    #[error("unexpected byte order mark: the input must be ASCII")]
    ByteOrderMark,
    /// A title line precedes T.
    #[error("unexpected title line: the first line must be T, the number of cases")]
    Title,
    /// T is 0 or exceeds the limit.
    #[doc(alias = "CaseCount")]
    #[error("T must be from 1 to {max_cases}")]
    Total {
        /// The maximum value of T.
        max_cases: u64,
    },
    /// N is 0.
    #[error("N must be from 1 to 64")]
    NoPieces,
    /// N is outside the subtask's limits.
    #[doc(alias = "PieceCount")]
    #[error("N must be from {fewest} to {most}")]
    Size {
        /// The minimum value of N.
        #[doc(alias = "min")]
        fewest: usize,
        /// The maximum value of N.
        #[doc(alias = "max")]
        most: usize,
    },
    /// The subtask does not allow a piece's kind.
    #[error("a {} is not one of the allowed piece kinds", .0.name())]
    Kind(Kind),
    /// A number has a leading zero.
    #[error("a leading zero")]
    LeadingZero,
    /// A piece contains a lowercase letter.
    #[error("unexpected lowercase letter: a piece must be uppercase, as in A1-K")]
    LowerCase,
    /// A line ends with CR or CRLF.
    #[error("unexpected carriage return: lines must end with LF only")]
    CarriageReturn,
    /// A line contains whitespace.
    #[error("unexpected whitespace: a line must contain exactly one token")]
    StraySpace,
    /// A blank line is not between two cases.
    #[error("unexpected blank line: blank lines are allowed only between cases")]
    BlankLine,
    /// The last line has no line terminator.
    #[error("no newline at the end of the last line")]
    NoFinalNewline,
}

/// Returns the escaped line around `offset` in `text`, and the range within it of the token at
/// `offset`.
///
/// `text` must start at the start of the case. The excerpt does not extend beyond the case, so it
/// is independent of chunk boundaries.
pub(super) fn build_excerpt(text: &[u8], offset: usize) -> (String, Range<usize>) {
    let preceding = text[..offset].iter().rev().take(MAX_EXCERPT_LEN);
    let start = offset - preceding.take_while(|&&byte| !is_line_end(byte)).count();
    let limit = text.len().min(offset + MAX_EXCERPT_LEN);
    let token_end = limit.min(offset + scan_token(&text[offset..]).len().max(1));
    let is_case_start = |i: usize| is_whitespace_end(text[i - 1]) && starts_with_number(&text[i..]);
    let end = (offset..limit).find(|&i| is_line_end(text[i]) || i > offset && is_case_start(i));

    let escape_range = |range: Range<usize>| text[range].escape_ascii().to_string();
    let highlight = escape_range(start..offset).len()..escape_range(start..token_end).len();
    (escape_range(start..end.unwrap_or(limit).max(token_end)), highlight)
}
