//! Formats the results for multiple solvers as a table, one row at a time.

use std::path::Path;

use onemove::__private::{escape_path, get_shrinking_advice};

use super::groups::format_minimal_input;
use super::record::{SolverRecord, SolverResult};
use super::text::{collect_notes, format_milliseconds};

/// The maximum width of the reason column, in characters.
const MAX_REASON_WIDTH: usize = 100;

pub struct Table {
    name_width: usize,
    /// Hints and replay commands, which are printed below the table.
    notes: Vec<String>,
}

impl Table {
    pub fn new<'a>(solvers: impl Iterator<Item = &'a Path>) -> Self {
        let widths = solvers.map(|solver| escape_path(solver).chars().count());
        Self { name_width: widths.fold("solver".len(), usize::max), notes: Vec::new() }
    }

    pub fn format_header(&self) -> String {
        self.format_line([
            "solver",
            "verdict",
            "minimal input",
            "slowest run",
            "peak memory",
            "reason",
        ])
    }

    pub fn format_row(&mut self, record: &SolverRecord) -> String {
        let name = escape_path(&record.solver);
        let mut input = None;
        let mut time = None;
        let mut memory = None;
        if let SolverResult::Completed(test) = &record.result {
            input = test.get_failure().map(|failure| format_minimal_input(failure, 3));
            time = Some(format_milliseconds(test.outcome.slowest_run));
            memory = test.outcome.peak_memory.map(|peak| peak.to_string());
            let advice = test.get_failure().and_then(get_shrinking_advice);
            self.notes.extend(advice.map(|advice| format!("{name}: {advice}\n")));
            self.notes.extend(collect_notes(test).iter().map(|note| format!("{name}: {note}\n")));
            self.notes.extend(test.saved.iter().map(|saved| format!("Replay: {}\n", saved.replay)));
        }
        let [input, time, memory] = [input, time, memory].map(|cell| cell.unwrap_or("-".into()));
        let reason = record.format_reason().unwrap_or_default();
        let reason = reason.lines().next().unwrap_or_default();
        let reason: String = reason.chars().take(MAX_REASON_WIDTH).collect();
        self.format_line([&name, record.get_verdict_name(), &input, &time, &memory, &reason])
    }

    pub fn format_footer(&self, seed: u64) -> String {
        format!("\nSeed: {seed}\n{}", self.notes.concat())
    }

    fn format_line(&self, [name, verdict, input, time, memory, reason]: [&str; 6]) -> String {
        let width = self.name_width;
        let line =
            format!("{name:width$}  {verdict:16}  {input:19}  {time:>11}  {memory:>11}  {reason}");
        format!("{}\n", line.trim_end())
    }
}
