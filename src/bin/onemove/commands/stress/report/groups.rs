//! Formats the failure groups of `--keep-going` as a table.

use indicatif::HumanCount;
use onemove::__private::{escape_path, get_shrinking_advice};
use onemove::stress::{FailureGroup, Failures, Finding, Verdict};

use super::record::CompletedTest;
use crate::terminal::messages::format_count;

const HEADINGS: [&str; 8] =
    ["group", "verdict", "cases", "minimal input", "expected", "got", "first case", "saved in"];

/// The indices of the columns that hold numbers, and are aligned to the right.
const NUMBER_COLUMNS: [usize; 4] = [0, 2, 4, 5];

/// Formats the number of `failures`, a row for each group, and the notes on those rows.
pub fn format_groups(test: &CompletedTest, failures: &Failures) -> String {
    let mut text = format!("Failed:  {}", format_count(failures.case_count, "case"));
    let groups = format_count(failures.groups.len() as u64, "group");
    text += &match failures.count_ungrouped_cases() {
        0 => format!(", in {groups}\n\n"),
        count => format!(", in {groups} and {} ungrouped\n\n", HumanCount(count)),
    };

    let mut rows = vec![HEADINGS.map(String::from)];
    let mut notes = String::new();
    for (index, group) in failures.groups.iter().enumerate() {
        rows.push(build_row(test, index, group));
        for note in collect_group_notes(&group.finding) {
            notes += &format!("Group {}: {note}\n", index + 1);
        }
    }
    text += &align_columns(&rows);
    if notes.is_empty() { text } else { format!("{text}\n{notes}") }
}

fn build_row(test: &CompletedTest, index: usize, group: &FailureGroup) -> [String; 8] {
    let FailureGroup { case_count, first_case, finding, .. } = group;
    let wrong_answer = finding.minimal.report.as_ref().and_then(|report| report.wrong.first());
    let [expected, actual] = match (wrong_answer, finding.minimal.batch.cases().last()) {
        (Some(answer), _) => [answer.expected.to_string(), answer.got.clone()],
        (None, last_case) => {
            [last_case.map_or(0, |case| case.board().count()).to_string(), "-".into()]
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
        test.saved.get(index).map_or("-".into(), |saved| escape_path(&saved.directory)),
    ]
}

fn collect_group_notes(finding: &Finding) -> Vec<String> {
    let mut notes = Vec::new();
    if finding.minimal.verdict != Verdict::WrongAnswer || finding.is_only_checked {
        notes.push(finding.reason());
    }
    if finding.passes_alone.is_some() {
        notes.push("The failing case passes alone, so it needs an earlier case.".into());
    }
    notes.extend(get_shrinking_advice(finding));
    notes
}

fn align_columns(rows: &[[String; 8]]) -> String {
    let get_width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let mut text = String::new();
    for row in rows {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            let width = get_width(column).unwrap_or(0);
            if NUMBER_COLUMNS.contains(&column) {
                line += &format!("{cell:>width$}  ");
            } else {
                line += &format!("{cell:width$}  ");
            }
        }
        text += &format!("{}\n", line.trim_end());
    }
    text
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
