//! The progress display of one stress test.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use indicatif::HumanCount;
use onemove::stress::Stage;

use super::args::Args;
use crate::files::inputs::format_input_name;
use crate::progress::{BarStyle, ProgressDisplay};
use crate::terminal::messages::format_count;

pub struct StressProgress<'a> {
    args: &'a Args,
    display: ProgressDisplay,
    title: String,
    /// The number of cases that the search will send, if that is known.
    total_cases: Option<u64>,
    /// The index of the current `--input` file.
    input_index: AtomicUsize,
}

impl<'a> StressProgress<'a> {
    /// Shows a bar if `corpus_cases`, the number of cases in the regular files of `--input`, is known.
    pub fn new(args: &'a Args, title: &str, seed: u64, corpus_cases: Option<u64>) -> Self {
        let title =
            if args.input.is_empty() { format!("{title}, seed {seed}") } else { title.to_owned() };
        let total_cases = corpus_cases
            .map(|count| count.saturating_sub(args.skip).min(args.cases.unwrap_or(u64::MAX)));
        let style = if total_cases.is_some() { BarStyle::Bar } else { BarStyle::Spinner };
        let display = ProgressDisplay::new(style.hide_if(args.execution_args.quiet));
        let progress = Self { args, display, title, total_cases, input_index: 0.into() };
        progress.show_status(|| "waiting for the first run".into());
        progress
    }

    pub fn show_stage(&self, stage: Stage) {
        match stage {
            Stage::Reading { input_index } => self.input_index.store(input_index, Relaxed),
            Stage::Searching { cases, runs } => self.show_search(cases, runs),
            Stage::Grouping { grouped_cases, failed_cases } => self.show_status(|| {
                let failed_cases = format_count(failed_cases, "failing case");
                format!("grouped {} of {failed_cases}", HumanCount(grouped_cases))
            }),
            Stage::Shrinking(batch) => {
                self.show_status(|| format!("shrinking, currently {}", batch.format_size()))
            }
            Stage::Rebuilding { reason } => {
                self.display.update_message(|| format!("trying other standards: {reason:.120}"))
            }
            _ => self.show_status(|| "building".into()),
        }
    }

    fn show_search(&self, cases: u64, runs: u64) {
        // The total does not include pipes.
        let total_cases = self.total_cases.unwrap_or(0).max(cases);
        self.display.update_progress(cases, total_cases, || {
            let cases = format_count(cases, "case");
            match self.args.input.get(self.input_index.load(Relaxed)) {
                Some(path) => format!("{}: {}, {cases}", self.title, format_input_name(path)),
                None => format!("{}: judged {cases} in {}", self.title, format_count(runs, "run")),
            }
        });
    }

    /// Shows the result of `format_status` for a phase whose duration is unknown.
    fn show_status(&self, format_status: impl FnOnce() -> String) {
        self.display.update_message(|| format!("{}: {}", self.title, format_status()));
    }
}
