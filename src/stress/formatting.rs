//! The formatting features of a solver's input that a failure can depend on.

use std::fmt;

use bstr::ByteSlice;

/// The maximum number of blank lines between two generated cases.
pub(super) const MAX_BLANK_LINES: usize = 3;

/// A property of an input's text that does not change its cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FormattingFeature {
    CrlfLineEndings,
    MissingFinalNewline,
    Spaces,
    BlankLines,
}

impl FormattingFeature {
    pub(super) const ALL: [Self; 4] =
        [Self::CrlfLineEndings, Self::MissingFinalNewline, Self::Spaces, Self::BlankLines];

    /// Returns `text` without this feature. No line of `text` may have more than one token.
    pub(super) fn remove_from_text(self, text: &[u8]) -> Vec<u8> {
        match self {
            Self::CrlfLineEndings => text.replace("\r", ""),
            Self::MissingFinalNewline if text.ends_with(b"\n") => text.to_vec(),
            Self::MissingFinalNewline => [text, b"\n"].concat(),
            Self::Spaces => {
                text.iter().copied().filter(|byte| !b" \t\x0c".contains(byte)).collect()
            }
            Self::BlankLines => {
                bstr::concat(text.lines_with_terminator().filter(|line| !is_blank_line(line)))
            }
        }
    }
}

impl fmt::Display for FormattingFeature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CrlfLineEndings => "CRLF line endings",
            Self::MissingFinalNewline => "missing final newline",
            Self::Spaces => "spaces or tabs",
            Self::BlankLines => "blank lines in their original positions",
        })
    }
}

/// The formatting that a failure has been shown to need.
#[derive(Clone, Debug, Default)]
pub(crate) struct NeededFormatting {
    /// The number of blank lines between cases, or 0 if the failure also occurs with the recipe's
    /// blank line count.
    pub(super) blank_line_count: usize,
    /// The features of a verbatim input that normalized text does not have.
    pub(super) features: Vec<FormattingFeature>,
}

/// Returns the largest number of consecutive blank lines between two tokens of `text`.
pub(super) fn count_consecutive_blank_lines(text: &[u8]) -> usize {
    let lines: Vec<&[u8]> = text.trim_ascii().lines().collect();
    lines.split(|line| !is_blank_line(line)).map(<[_]>::len).max().unwrap_or(0)
}

fn is_blank_line(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
}
