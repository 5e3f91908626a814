//! Matches the entries of an output to the cases, and resynchronizes after a format error.

use std::collections::VecDeque;
use std::fmt::NumBuffer;
use std::io;

use super::numbering::Numbering;
use super::parser::{AnswerBlocks, Entry, EntryKind, LineLayout, OutputParser};
use super::report::{Flaw, FlawKind, Report, WrongAnswer};
use crate::chess::Board;

/// The maximum number of wrong answers, and separately of format errors, that a report lists.
const MAX_LISTED: usize = 10;

/// Judges one output incrementally, a range of cases at a time.
pub(crate) struct Judge<'o, 'a> {
    parser: OutputParser<'o, 'a>,
    /// Entries that have been parsed but not judged. There are at most two.
    lookahead: VecDeque<Entry>,
    /// The last case that has been judged or is known to be missing, or 0 at the start.
    last_judged_case: u64,
    /// The last case whose answer had the expected case number.
    last_matched_case: Option<u64>,
    /// Whether the output has ended or has exceeded the limit on text without an answer.
    is_finished: bool,
    numbering: Numbering,
    /// If this is `Some`, the number of every case with a wrong answer is appended to it.
    pub(crate) wrong_cases: Option<Vec<u64>>,
    report: Report,
}

impl<'o, 'a> Judge<'o, 'a> {
    pub(crate) fn new(output: &'o AnswerBlocks<'a>, case_count: u64) -> Self {
        Self {
            parser: OutputParser::new(output),
            lookahead: VecDeque::new(),
            last_judged_case: 0,
            last_matched_case: None,
            is_finished: false,
            numbering: Numbering::default(),
            wrong_cases: None,
            report: Report { cases: case_count, ..Report::default() },
        }
    }

    /// Judges the next cases, which start at `first_case` and have the answers in `expected`.
    /// `get_board` returns the board of a case number, for reporting a wrong answer.
    pub(crate) fn judge_cases(
        &mut self,
        first_case: u64,
        expected: &[u16],
        get_board: impl Fn(u64) -> Option<Board>,
    ) -> io::Result<()> {
        let last_case = first_case + expected.len() as u64 - 1;
        while self.last_judged_case < last_case {
            let expected = &expected[(self.last_judged_case + 1 - first_case) as usize..];
            if !self.judge_segment(expected)? {
                self.judge_entry(expected[0])?;
            }
        }
        for answer in self.report.wrong.iter_mut().filter(|answer| answer.case >= first_case) {
            answer.board = get_board(answer.case).unwrap_or_default();
        }
        self.report.first_wrong_board = self.report.wrong.first().map(|answer| answer.board);
        Ok(())
    }

    /// Judges any output after the last case, and returns the report.
    pub(crate) fn finish_report(mut self) -> io::Result<Report> {
        while !self.is_finished {
            let entry = self.read_entry()?;
            self.record_unmatched_entry(&entry);
        }
        self.numbering.refine_report(&mut self.report);
        Ok(self.report)
    }

    /// Compares a segment of answers to the next cases with the start of `expected`.
    ///
    /// Returns `false` if no such segment follows, or if it has a wrong answer that the report must
    /// list. The caller must then judge one entry instead.
    fn judge_segment(&mut self, expected: &[u16]) -> io::Result<bool> {
        // The first answer is always parsed as an entry, because the report may quote it.
        if !self.lookahead.is_empty() || self.last_judged_case == 0 {
            return Ok(false);
        }
        let first_case = self.last_judged_case + 1;
        let accept_values = |values: &[u16]| {
            let mismatches = values.iter().zip(expected).map(|(value, count)| value != count);
            let wrong_count = mismatches.clone().map(u16::from).sum::<u16>();
            if wrong_count > 0 && self.report.wrong.len() < MAX_LISTED {
                return false;
            }
            self.report.wrong_cases += u64::from(wrong_count);
            if wrong_count > 0
                && let Some(cases) = &mut self.wrong_cases
            {
                let numbered = (first_case..).zip(mismatches);
                cases.extend(numbered.filter_map(|(case, is_wrong)| is_wrong.then_some(case)));
            }
            true
        };
        let Some(answer_count) =
            self.parser.consume_segment(first_case, expected.len(), accept_values)?
        else {
            return Ok(false);
        };
        self.numbering.record_answers(first_case, answer_count as u64);
        self.last_judged_case += answer_count as u64;
        self.last_matched_case = Some(self.last_judged_case);
        Ok(true)
    }

    /// Judges one entry against `expected`, the answer to the next case. One entry of lookahead
    /// distinguishes an extra or missing answer from a misnumbered or malformed one.
    fn judge_entry(&mut self, expected: u16) -> io::Result<()> {
        let case = self.last_judged_case + 1;
        let entry = self.read_entry()?;
        match entry.kind {
            EntryKind::Answer { case: actual_case, ref value, layout } if actual_case == case => {
                match layout {
                    LineLayout::OwnLine => {}
                    LineLayout::SharedLine => self.record_error(FlawKind::SharedLine, &entry),
                    LineLayout::MultipleLines => self.record_error(FlawKind::SplitLine, &entry),
                }
                if value[..] != *expected.format_into(&mut NumBuffer::new()).as_bytes() {
                    self.record_wrong_answer(case, expected, entry.line, value);
                }
                self.last_matched_case = Some(case);
                self.mark_cases_judged(case);
            }
            EntryKind::Answer { case: actual_case, .. } => {
                let next_case = self.peek_case_number()?;
                let is_zero_based = actual_case == self.last_judged_case
                    && self.last_matched_case != Some(actual_case);
                if next_case == Some(case) && !is_zero_based {
                    self.record_unmatched_entry(&entry);
                } else if (case..=self.report.cases).contains(&actual_case)
                    && next_case != Some(case + 1)
                {
                    let last = actual_case - 1;
                    let kind = FlawKind::Missing { first: case, last };
                    self.record_unanswered_cases(last, kind, &entry);
                    self.lookahead.push_front(entry);
                } else {
                    self.record_unanswered_cases(case, FlawKind::Misnumbered { case }, &entry);
                }
            }
            EntryKind::MalformedAnswer if self.peek_case_number()? != Some(case) => {
                self.record_unanswered_cases(case, FlawKind::Garbled { case }, &entry);
            }
            _ => {
                self.record_unmatched_entry(&entry);
                if self.is_finished {
                    let last = self.report.cases;
                    let kind = FlawKind::Missing { first: case, last };
                    self.record_unanswered_cases(last, kind, &entry);
                }
            }
        }
        Ok(())
    }

    /// Records `entry` as not matching any case.
    fn record_unmatched_entry(&mut self, entry: &Entry) {
        self.is_finished = matches!(entry.kind, EntryKind::LimitExceeded | EntryKind::End);
        let kind = match entry.kind {
            EntryKind::Answer { .. } => FlawKind::Extra,
            EntryKind::MalformedAnswer | EntryKind::OtherText => FlawKind::Stray,
            EntryKind::Binary => FlawKind::Binary,
            EntryKind::LimitExceeded => FlawKind::Flood,
            EntryKind::End => return,
        };
        self.record_error(kind, entry);
    }

    /// Records an error of `kind` at `entry`, and counts the unjudged cases through `last_case` as
    /// unanswered.
    fn record_unanswered_cases(&mut self, last_case: u64, kind: FlawKind, entry: &Entry) {
        self.record_error(kind, entry);
        self.report.unanswered_cases += last_case - self.last_judged_case;
        self.mark_cases_judged(last_case);
    }

    fn mark_cases_judged(&mut self, last_case: u64) {
        self.last_judged_case = last_case;
        self.parser.record_progress();
    }

    fn record_wrong_answer(&mut self, case: u64, expected: u16, line: u64, actual: &[u8]) {
        self.report.wrong_cases += 1;
        if let Some(cases) = &mut self.wrong_cases {
            cases.push(case);
        }
        if self.report.wrong.len() < MAX_LISTED {
            self.report.wrong.push(WrongAnswer {
                case,
                line,
                expected: expected.into(),
                got: actual.escape_ascii().to_string(),
                board: Board::default(),
            });
        }
    }

    /// Records an output format error of `kind` at `entry`.
    fn record_error(&mut self, kind: FlawKind, entry: &Entry) {
        self.report.flaw_count += 1;
        if self.report.flaws.len() < MAX_LISTED || kind == FlawKind::Flood {
            let excerpt = entry.excerpt.escape_ascii().to_string();
            self.numbering.record_error(entry);
            self.report.flaws.push(Flaw { line: entry.line, kind, excerpt });
        }
    }

    fn read_entry(&mut self) -> io::Result<Entry> {
        if let Some(entry) = self.lookahead.pop_front() {
            return Ok(entry);
        }
        let entry = self.parser.read_entry()?;
        self.numbering.record_entry(&entry);
        Ok(entry)
    }

    /// Returns the case number of the next entry if it is an answer, without consuming the entry.
    fn peek_case_number(&mut self) -> io::Result<Option<u64>> {
        let entry = self.read_entry()?;
        let case = entry.get_case_number();
        self.lookahead.push_front(entry);
        Ok(case)
    }
}
