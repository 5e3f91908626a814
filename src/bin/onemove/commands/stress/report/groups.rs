//! Formats the failure groups of `--keep-going` as a table.

use std::array;

use indicatif::HumanCount;
use onemove::__private::{escape_path, get_shrinking_advice};
use onemove::stress::{FailureGroup, Failures, Finding, Verdict};

use super::layout::{Column, ColumnKind, EMPTY_CELL, TableLayout};
use super::record::CompletedTest;
use crate::terminal::messages::format_count;

const COLUMNS: [(&str, ColumnKind); 8] = [
    ("group", ColumnKind::Number),
    ("verdict", ColumnKind::Text),
    ("cases", ColumnKind::Number),
    ("minimal input", ColumnKind::Text),
    ("expected", ColumnKind::Number),
    ("got", ColumnKind::Number),
    ("first case", ColumnKind::Text),
    ("saved in", ColumnKind::Text),
];

/// Formats the number of `failures`, a row for each group, and the notes on those rows.
pub fn format_groups(test: &CompletedTest, failures: &Failures) -> String {
    let mut text = format!("Failed:  {}", format_count(failures.case_count, "case"));
    let groups = format_count(failures.groups.len() as u64, "group");
    text += &match failures.count_ungrouped_cases() {
        0 => format!(", in {groups}\n\n"),
        count => format!(", in {groups} and {} ungrouped\n\n", HumanCount(count)),
    };

    let groups = failures.groups.iter().enumerate();
    let rows: Vec<_> = groups.clone().map(|(index, group)| build_row(test, index, group)).collect();
    let layout = TableLayout::<{ COLUMNS.len() }>::new(array::from_fn(|index| {
        let (heading, kind) = COLUMNS[index];
        Column::new(heading, kind, rows.iter().map(|row| &row[index]))
    }));
    text += &layout.format_header();
    text.extend(rows.iter().map(|row| layout.format_row(row.each_ref().map(String::as_str))));

    let mut notes = String::new();
    for (index, group) in groups {
        for note in collect_group_notes(&group.finding) {
            notes += &layout.format_note(&format!("Group {}: {note}", index + 1));
        }
    }
    if notes.is_empty() { text } else { format!("{text}\n{notes}") }
}

fn build_row(test: &CompletedTest, index: usize, group: &FailureGroup) -> [String; COLUMNS.len()] {
    let FailureGroup { case_count, first_case, finding, .. } = group;
    let wrong_answer = finding.minimal.report.as_ref().and_then(|report| report.wrong.first());
    let [expected, actual] = match (wrong_answer, finding.minimal.batch.cases().last()) {
        (Some(answer), _) => [answer.expected.to_string(), answer.got.clone()],
        (None, last_case) => {
            [last_case.map_or(0, |case| case.board().count()).to_string(), EMPTY_CELL.into()]
        }
    };
    [
        (index + 1).to_string(),
        finding.minimal.verdict.name().into(),
        HumanCount(*case_count).to_string(),
        format_minimal_input(finding, 4),
        expected,
        actual,
        test.format_location(*first_case).unwrap_or(finding.original.batch.describe_source()),
        test.saved.get(index).map_or(EMPTY_CELL.into(), |saved| escape_path(&saved.directory)),
    ]
}

fn collect_group_notes(finding: &Finding) -> Vec<String> {
    let mut notes = Vec::from_iter(finding.format_failing_kinds());
    if finding.minimal.verdict != Verdict::WrongAnswer || finding.is_only_checked {
        notes.push(finding.reason());
    }
    if finding.passes_alone.is_some() {
        notes.push("The failing case passes alone, so it needs an earlier case.".into());
    }
    notes.extend(get_shrinking_advice(finding));
    notes
}

/// Formats the minimal input of `failure` as its pieces, or as its size if it has more than
/// `max_pieces`.
pub fn format_minimal_input(failure: &Finding, max_pieces: usize) -> String {
    let batch = &failure.minimal.batch;
    if failure.needs_blank_lines() {
        "with blank lines".to_owned()
    } else if batch.pieces() > max_pieces || batch.cases().any(|case| case.pieces().is_empty()) {
        batch.format_size()
    } else {
        batch.cases().map(ToString::to_string).collect::<Vec<_>>().join(" / ")
    }
}
