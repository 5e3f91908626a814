//! The result of checking an output.

use std::fmt;

use crate::chess::Board;

/// The wrong answers and format errors in an output.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The number of cases in the input.
    pub cases: u64,
    /// The number of cases with a wrong answer.
    pub wrong_cases: u64,
    /// The number of cases to which no answer could be matched.
    pub unanswered_cases: u64,
    /// The first ten wrong answers.
    pub wrong: Vec<WrongAnswer>,
    /// The board of the first wrong answer.
    pub first_wrong_board: Option<Board>,
    /// The number of output format errors.
    #[doc(alias = "format_error_count")]
    pub flaw_count: u64,
    /// The first ten output format errors, followed by any later [`FlawKind::Flood`].
    #[doc(alias = "format_errors")]
    pub flaws: Vec<Flaw>,
}

impl Report {
    /// Returns whether the output contains every correct answer and nothing else.
    #[doc(alias = "is_correct")]
    pub fn is_right(&self) -> bool {
        self.wrong_cases == 0 && !self.is_malformed()
    }

    /// Returns whether the output has a format error, which takes precedence over wrong answers.
    pub fn is_malformed(&self) -> bool {
        self.flaw_count > 0
    }

    /// Returns the first output format error, or else the first wrong answer, as one line.
    /// Returns `None` if the output is correct.
    pub fn summary(&self) -> Option<String> {
        match self.flaws.first() {
            Some(error) => Some(error.to_string()),
            None => self.wrong.first().map(WrongAnswer::to_string),
        }
    }

    /// Returns the first answer in [`wrong`](Self::wrong) that has the minimum piece count.
    pub fn smallest_wrong(&self) -> Option<&WrongAnswer> {
        self.wrong.iter().min_by_key(|answer| answer.board.pieces().count())
    }
}

impl fmt::Display for Report {
    /// Writes one line for each listed format error and wrong answer, and counts the omitted ones.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_list(f, &self.flaws, self.flaw_count)?;
        write_list(f, &self.wrong, self.wrong_cases)
    }
}

/// Writes one line for each of `items`, and one more if they are fewer than `total_count`.
fn write_list(
    f: &mut fmt::Formatter<'_>,
    items: &[impl fmt::Display],
    total_count: u64,
) -> fmt::Result {
    for item in items {
        writeln!(f, "{item}")?;
    }
    match total_count - items.len() as u64 {
        0 => Ok(()),
        omitted_count => writeln!(f, "... and {omitted_count} more"),
    }
}

/// A well-formed answer with an incorrect value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WrongAnswer {
    /// The 1-based case number.
    pub case: u64,
    /// The 1-based line number in the output.
    pub line: u64,
    /// The correct answer.
    pub expected: u32,
    /// The integer in the output, truncated to 40 characters.
    #[doc(alias = "actual")]
    pub got: String,
    /// The case's board.
    pub board: Board,
}

/// An output format error: a location where the output is not `Case #x: y` for the next case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "OutputFormatError")]
#[non_exhaustive]
pub struct Flaw {
    /// The 1-based line number in the output.
    pub line: u64,
    /// The kind of error.
    pub kind: FlawKind,
    /// The start of the text at the error. Bytes other than printable ASCII are escaped.
    pub excerpt: String,
}

/// The kind of an output format error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "OutputFormatErrorKind")]
#[non_exhaustive]
pub enum FlawKind {
    /// One or more consecutive cases have no answer.
    Missing {
        /// The number of the first missing case.
        first: u64,
        /// The number of the last missing case.
        last: u64,
    },
    /// An answer is a duplicate, or follows the answer to the last case.
    Extra,
    /// An answer has an incorrect case number.
    Misnumbered {
        /// The expected case number.
        case: u64,
    },
    /// A line starts with `Case`, but is not a well-formed answer.
    #[doc(alias = "MalformedAnswer")]
    Garbled {
        /// The expected case number.
        case: u64,
    },
    /// Multiple answers are on one line.
    SharedLine,
    /// An answer is split across multiple lines.
    SplitLine,
    /// A solver printed a byte order mark, as in UTF-16 output. Only a stress test reports this,
    /// because a shell may have added the mark to a file.
    ByteOrderMark,
    /// A solver printed a no-break space or a Ctrl-Z. Only a stress test reports this.
    NotAscii,
    /// The answers are numbered consecutively, but not from 1.
    NumberedFrom {
        /// The case number of the first answer.
        first: u64,
    },
    /// An answer is missing from its expected position, and appears at another.
    OutOfOrder {
        /// The case number of the answer.
        case: u64,
    },
    /// A line contains text other than an answer, such as debug output.
    #[doc(alias = "UnexpectedText")]
    Stray,
    /// A line contains binary data.
    Binary,
    /// More than 1 MiB of consecutive output contains no answer to a case. The rest is not read.
    #[doc(alias = "OutputLimitExceeded")]
    Flood,
}

impl FlawKind {
    /// Returns a machine-readable identifier in snake case, such as `shared_line`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Missing { .. } => "missing",
            Self::Extra => "extra",
            Self::Misnumbered { .. } | Self::NumberedFrom { .. } => "misnumbered",
            Self::OutOfOrder { .. } => "out_of_order",
            Self::NotAscii => "not_ascii",
            Self::Garbled { .. } => "garbled",
            Self::SharedLine => "shared_line",
            Self::SplitLine => "split_line",
            Self::ByteOrderMark => "byte_order_mark",
            Self::Stray => "stray",
            Self::Binary => "binary",
            Self::Flood => "flood",
        }
    }
}

impl fmt::Display for WrongAnswer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Case #{}: expected {}, got {}", self.case, self.expected, self.got)
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: ", self.line)?;
        match self.kind {
            FlawKind::Missing { first, last } if first == last => {
                return write!(f, "Case #{first} is missing");
            }
            FlawKind::Missing { first, last } => {
                return write!(f, "Case #{first} to Case #{last} are missing");
            }
            FlawKind::Flood => {
                return write!(f, "over 1 MiB without an answer; the rest was not read");
            }
            FlawKind::Extra => write!(f, "extra answer"),
            FlawKind::Misnumbered { case } => write!(f, "wrong case number, expected Case #{case}"),
            FlawKind::Garbled { case } => {
                write!(f, "malformed answer, expected \"Case #{case}: y\"")
            }
            FlawKind::SharedLine => write!(f, "multiple answers on one line"),
            FlawKind::SplitLine => write!(f, "answer split across multiple lines"),
            FlawKind::ByteOrderMark => write!(f, "byte order mark or UTF-16, which judges reject"),
            FlawKind::NotAscii => write!(f, "no-break space or Ctrl-Z, which judges reject"),
            FlawKind::NumberedFrom { first } => {
                write!(f, "the cases are numbered from {first}, not from 1")
            }
            FlawKind::OutOfOrder { case } => write!(f, "Case #{case} is out of order"),
            FlawKind::Stray => {
                write!(f, "expected \"Case #x: y\", found other text (debug output?)")
            }
            FlawKind::Binary => write!(f, "binary output"),
        }?;
        write!(f, ": {}", self.excerpt)
    }
}
