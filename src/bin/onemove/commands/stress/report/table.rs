//! Formats the results for multiple solvers as a table, one row at a time.

use std::path::Path;

use onemove::__private::{escape_path, get_shrinking_advice};

use super::groups::format_minimal_input;
use super::layout::ColumnKind::{Number, Prose, Text};
use super::layout::{Column, EMPTY_CELL, TableLayout};
use super::record::{SolverRecord, SolverResult};
use super::text::{collect_notes, format_milliseconds};

/// The width at which a reason is truncated, because it can quote a line of any length.
const MAX_REASON_WIDTH: usize = 300;

pub struct Table {
    layout: TableLayout<6>,
    /// Hints and replay commands, which are printed below the table.
    footer: String,
}

impl Table {
    pub fn new<'a>(solvers: impl Iterator<Item = &'a Path>) -> Self {
        // Rows are printed before the later ones are known, so these are typical widest cells.
        let layout = TableLayout::new([
            Column::new("solver", Text, solvers.map(escape_path)),
            Column::new("verdict", Text, ["malformed_output"]),
            Column::new("minimal input", Text, ["99 cases, 99 pieces"]),
            Column::new("slowest run", Number, ["10,000 ms"]),
            Column::new("peak memory", Number, ["1000.0 MB"]),
            Column::new("reason", Prose, [""]),
        ]);
        Self { layout, footer: String::new() }
    }

    pub fn format_header(&self) -> String {
        self.layout.format_header()
    }

    pub fn format_row(&mut self, record: &SolverRecord) -> String {
        let name = escape_path(&record.solver);
        let mut input = None;
        let mut time = None;
        let mut memory = None;
        if let SolverResult::Completed(test) = &record.result {
            input = test.get_failure().map(|failure| format_minimal_input(failure, 3));
            time = test.outcome.slowest_run_cpu.map(format_milliseconds);
            memory = test.outcome.peak_memory.map(|peak| peak.to_string());
            let advice = test.get_failure().and_then(get_shrinking_advice);
            for note in advice.into_iter().chain(collect_notes(test)) {
                self.footer += &self.layout.format_note(&format!("{name}: {note}"));
            }
            self.footer
                .extend(test.saved.iter().map(|saved| format!("Replay: {}\n", saved.replay)));
            self.footer.extend(test.resume.iter().map(|command| format!("Resume: {command}\n")));
        }
        let [input, time, memory] =
            [input, time, memory].map(|cell| cell.unwrap_or(EMPTY_CELL.into()));
        let reason = record.format_reason().unwrap_or_default();
        let reason = reason.lines().next().unwrap_or_default();
        let reason = console::truncate_str(reason, MAX_REASON_WIDTH, "...");
        self.layout.format_row([&name, record.get_verdict_name(), &input, &time, &memory, &reason])
    }

    /// Formats the notes below the table. `seed` is `None` if the cases were not generated.
    pub fn format_footer(&self, seed: Option<u64>) -> String {
        let text = seed.map(|seed| format!("Seed: {seed}\n")).unwrap_or_default() + &self.footer;
        if text.is_empty() { text } else { format!("\n{text}") }
    }
}
