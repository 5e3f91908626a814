//! Segments of well-formed answers to consecutive cases. They contain only answers that the scalar
//! parser accepts, and let the judge compare values in bulk instead of one entry at a time.

use std::ops::Range;

use super::entry::{Answer, Cursor, LineLayout, strip_case_keyword};
use super::template::{AnswerTemplate, INVALID_ANSWER};
use crate::format::token::parse_decimal;

/// The segments of a block, in order.
#[derive(Default)]
pub(super) struct Segments {
    segments: Vec<Segment>,
    /// The answer values of all segments, concatenated.
    values: Vec<u16>,
}

/// Consecutively numbered answers, each on its own line. A segment ends before the next multiple of
/// 100, which bounds the text to reparse when it contains an error to report.
pub(super) struct Segment {
    /// The offset of the first token in the block.
    start: usize,
    /// The offset of the end of the segment's text in the block.
    pub(super) end: usize,
    pub(super) newline_count: u64,
    pub(super) first_case: u64,
    /// The segment's range in [`Segments::values`].
    value_range: Range<usize>,
}

impl Segments {
    pub(super) fn from_text(text: &[u8]) -> Self {
        let mut segments = Vec::new();
        let mut values = Vec::new();
        let mut cursor = Cursor { remaining: text, line: 0 };
        cursor.skip_whitespace();
        while !cursor.remaining.is_empty() {
            let start = cursor;
            if let Some(Answer { case: first_case, value, layout: LineLayout::OwnLine }) =
                cursor.parse_answer_or_skip_line()
            {
                let first_index = values.len();
                values.push(parse_value(value));
                cursor.skip_whitespace();
                let answer = &start.remaining[..start.remaining.len() - cursor.remaining.len()];
                let mut match_count = 0;
                // Testing for the keyword first is fast, and avoids building a template for every
                // answer in an output that alternates answers with debug output.
                if strip_case_keyword(cursor.remaining).is_some()
                    && let Some(template) = AnswerTemplate::from_answer(answer)
                {
                    match_count =
                        template.match_answers(&mut cursor.remaining, first_case, &mut values);
                }
                cursor.line += match_count * (cursor.line - start.line);
                parse_consecutive_answers(&mut cursor, first_case + match_count, &mut values);
                segments.push(Segment {
                    start: text.len() - start.remaining.len(),
                    end: text.len() - cursor.remaining.len(),
                    newline_count: cursor.line - start.line,
                    first_case,
                    value_range: first_index..values.len(),
                });
            }
            cursor.skip_whitespace();
        }
        Self { segments, values }
    }

    /// Returns the segment that starts at `offset`, and its values.
    ///
    /// The search resumes at `index` and advances it, so `offset` must not decrease between calls.
    pub(super) fn find_segment(
        &self,
        offset: usize,
        index: &mut usize,
    ) -> Option<(&Segment, &[u16])> {
        while self.segments.get(*index)?.start < offset {
            *index += 1;
        }
        let segment = &self.segments[*index];
        (segment.start == offset).then(|| (segment, &self.values[segment.value_range.clone()]))
    }

    /// Returns the case number of the last answer in the last segment.
    pub(super) fn get_last_case(&self) -> Option<u64> {
        let segment = self.segments.last()?;
        Some(segment.first_case + (segment.value_range.len() as u64 - 1))
    }
}

/// Parses the answers that consecutively follow `last_case` at `cursor`, and appends them to
/// `values`. Stops before the next multiple of 100.
fn parse_consecutive_answers(cursor: &mut Cursor, mut last_case: u64, values: &mut Vec<u16>) {
    while last_case % 100 != 99 {
        let mut lookahead = *cursor;
        lookahead.skip_whitespace();
        match lookahead.parse_answer_or_skip_line() {
            Some(Answer { case, value, layout: LineLayout::OwnLine })
                if last_case.checked_add(1) == Some(case) =>
            {
                values.push(parse_value(value));
            }
            _ => return,
        }
        *cursor = lookahead;
        last_case += 1;
    }
}

/// Returns the value of `integer`, or [`INVALID_ANSWER`] if it is negative, has a leading zero, or
/// has more than three digits.
fn parse_value(integer: &[u8]) -> u16 {
    match integer {
        [b'-', ..] | [b'0', _, ..] | [_, _, _, _, ..] => INVALID_ANSWER,
        digits => parse_decimal(digits).map_or(INVALID_ANSWER, |value| value as u16),
    }
}
