//! Diagnoses case numbering errors that can only be recognized from the whole output.
//!
//! Judged line by line, an output that is numbered from 2 has a missing first answer, wrong answers
//! after it, and an extra answer at the end. Two swapped answers appear as one extra answer and one
//! missing answer.

use super::parser::Entry;
use super::report::{Flaw, FlawKind, Report};

/// Tracks the case numbers in an output.
#[derive(Default)]
pub(super) struct Numbering {
    /// The case number and the entry of the first answer.
    first_answer: Option<(u64, Entry)>,
    answer_count: u64,
    /// Whether any case number has differed from the previous one plus 1.
    has_discontinuity: bool,
    /// For each format error in the report, the case number of its entry, if that is an answer.
    error_cases: Vec<Option<u64>>,
}

impl Numbering {
    pub(super) fn record_entry(&mut self, entry: &Entry) {
        if let Some(case) = entry.get_case_number() {
            self.first_answer.get_or_insert_with(|| (case, entry.clone()));
            self.record_answers(case, 1);
        }
    }

    /// Records `answer_count` answers that are numbered consecutively from `first_case`.
    pub(super) fn record_answers(&mut self, first_case: u64, answer_count: u64) {
        let expected_case =
            self.first_answer.as_ref().and_then(|(case, _)| case.checked_add(self.answer_count));
        self.has_discontinuity |= expected_case != Some(first_case);
        self.answer_count += answer_count;
    }

    /// Records that the report lists a format error at `entry`.
    pub(super) fn record_error(&mut self, entry: &Entry) {
        self.error_cases.push(entry.get_case_number());
    }

    /// Replaces the cascading errors in `report` with their root cause.
    pub(super) fn refine_report(self, report: &mut Report) {
        match self.detect_wrong_first_number(report.cases) {
            Some(error) => {
                *report = Report {
                    cases: report.cases,
                    unanswered_cases: report.cases,
                    flaw_count: 1,
                    flaws: vec![error],
                    ..Report::default()
                };
            }
            None => self.merge_out_of_order_errors(report),
        }
    }

    /// Returns an error if the answers are numbered consecutively, but not from 1. `case_count` is
    /// the number of cases in the input.
    fn detect_wrong_first_number(&self, case_count: u64) -> Option<Flaw> {
        let &(first, ref entry) = self.first_answer.as_ref()?;
        let is_unambiguous = self.answer_count == case_count || first == 0 && self.answer_count > 1;
        if first == 1 || self.has_discontinuity || !is_unambiguous {
            return None;
        }
        let excerpt = entry.excerpt.escape_ascii().to_string();
        Some(Flaw { line: entry.line, kind: FlawKind::NumberedFrom { first }, excerpt })
    }

    /// Reclassifies an extra or misnumbered answer in `report` as out of order, if the same case is
    /// also reported as missing or if two answers are swapped.
    fn merge_out_of_order_errors(&self, report: &mut Report) {
        let kinds = report.flaws.iter().map(|error| error.kind);
        let original_errors: Vec<(FlawKind, Option<u64>)> =
            kinds.zip(self.error_cases.iter().copied()).collect();
        let mut superseded = Vec::new();
        for (error, &(kind, actual_case)) in report.flaws.iter_mut().zip(&original_errors) {
            let Some(case) = actual_case else { continue };
            let missing = FlawKind::Missing { first: case, last: case };
            let is_missing = original_errors.iter().any(|&(kind, _)| kind == missing);
            let is_out_of_order = match kind {
                FlawKind::Extra => is_missing,
                FlawKind::Misnumbered { case: expected_case } => {
                    let swapped = (FlawKind::Misnumbered { case }, Some(expected_case));
                    is_missing || original_errors.contains(&swapped)
                }
                _ => false,
            };
            if is_out_of_order {
                error.kind = FlawKind::OutOfOrder { case };
                superseded.push(missing);
            }
        }
        report.unanswered_cases = report.unanswered_cases.saturating_sub(superseded.len() as u64);
        report.flaws.retain(|error| !superseded.contains(&error.kind));
        report.flaw_count -= (original_errors.len() - report.flaws.len()) as u64;
    }
}
