//! The result for one solver, which the text, table and JSON formats all render.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use onemove::__private::format_error_chain;
use onemove::stress::{
    BuildError, CaseLocation, CheckedBuild, Finding, Outcome, Program, Share, Verdict,
};

use crate::files::inputs::format_input_name;
use crate::status::Status;
use crate::terminal::messages::format_count;

pub struct SolverRecord {
    /// The source file, or the executable of the command.
    pub solver: PathBuf,
    /// The command and its arguments, or `None` for a source file or a skipped path.
    pub command: Option<Vec<OsString>>,
    pub seed: u64,
    pub result: SolverResult,
}

pub enum SolverResult {
    Completed(Box<CompletedTest>),
    /// The stress test could not run, for example because the solver did not build or start.
    Error(anyhow::Error),
    Skipped {
        reason: String,
        status: Status,
    },
}

pub struct CompletedTest {
    pub outcome: Outcome,
    pub program: Program,
    pub elapsed: Duration,
    /// The `--input` files.
    pub inputs: Vec<PathBuf>,
    /// The saved failures: one, or one for each group. Entries are missing if saving failed.
    pub saved: Vec<SavedFailure>,
    /// The shell command that replays every failure in the `--save-dir` directory.
    pub replay_all: Option<String>,
    /// The value of `--skip`.
    pub skip_count: u64,
    /// The shell command that continues a search of `--input` that ended early.
    pub resume: Option<String>,
    /// The file for the cases of `--save-wrong`.
    pub wrong_cases_path: Option<PathBuf>,
}

/// A failure that has been saved to disk.
pub struct SavedFailure {
    pub directory: PathBuf,
    /// The shell command that reproduces the failure.
    pub replay: String,
}

impl SolverRecord {
    pub fn get_status(&self) -> Status {
        match &self.result {
            SolverResult::Completed(test) if test.get_failure().is_some() => Status::Failure,
            SolverResult::Completed(test) if !test.outcome.was_interrupted => Status::Success,
            SolverResult::Completed(_) | SolverResult::Error(_) => Status::Error,
            SolverResult::Skipped { status, .. } => *status,
        }
    }

    /// Returns the verdict as it appears in JSON and in the table.
    pub fn get_verdict_name(&self) -> &'static str {
        match &self.result {
            SolverResult::Completed(test) => match test.get_failure() {
                Some(failure) => failure.minimal.verdict.name(),
                None if test.outcome.was_interrupted => "interrupted",
                None => Verdict::Passed.name(),
            },
            SolverResult::Error(error) => match error.downcast_ref() {
                Some(
                    BuildError::Refused { .. } | BuildError::NoEntryPoint | BuildError::TimedOut(_),
                ) => "compile_error",
                _ => "error",
            },
            SolverResult::Skipped { .. } => "not_judged",
        }
    }

    /// Returns one line on why the solver failed or was skipped, or on which cases a passing test
    /// did not cover.
    pub fn format_reason(&self) -> Option<String> {
        match &self.result {
            SolverResult::Completed(test) => test.format_reason(),
            SolverResult::Error(error) => match error.downcast_ref::<BuildError>() {
                Some(build_error) => Some(build_error.reason()),
                None => Some(format_error_chain(error.as_ref())),
            },
            SolverResult::Skipped { reason, .. } => Some(reason.clone()),
        }
    }
}

impl CompletedTest {
    pub fn get_failure(&self) -> Option<&Finding> {
        self.outcome.finding.as_ref()
    }

    /// Returns the `--input` file with `input_index`.
    pub fn get_input(&self, input_index: Option<usize>) -> Option<&Path> {
        Some(&self.inputs[input_index?])
    }

    /// Formats `location`, for example as `case 7 of a.in`. Returns `None` if it has no number.
    pub fn format_location(&self, location: CaseLocation) -> Option<String> {
        let case = format!("case {}", location.number?);
        Some(match self.get_input(location.input_index) {
            Some(input) => format!("{case} of {}", format_input_name(input)),
            None => case,
        })
    }

    /// Returns where an interrupt stopped the search, unless it had judged no case or every case.
    pub fn format_interruption(&self) -> Option<String> {
        let has_finished = !self.inputs.is_empty() && self.format_partial_coverage().is_none();
        let location = self.outcome.last_judged_case.filter(|_| !has_finished)?;
        Some(format!("interrupted after {}", self.format_location(location)?))
    }

    /// Returns whether the search has covered all of `--input`, or used all of its budget.
    pub fn is_search_complete(&self) -> bool {
        if !self.inputs.is_empty() {
            return self.resume.is_none() && self.skip_count == 0;
        }
        let Outcome { failures, was_interrupted, .. } = &self.outcome;
        !was_interrupted && failures.as_ref().is_none_or(|failures| failures.early_stop.is_none())
    }

    /// Returns the number of cases of `--input`, after `--skip`, that some build did not judge.
    pub fn count_unjudged_cases(&self) -> u64 {
        let Outcome { corpus_cases, cases, coverage, .. } = &self.outcome;
        let judged_count = coverage.checked_cases.unwrap_or(*cases);
        corpus_cases.unwrap_or(0).saturating_sub(self.skip_count).saturating_sub(judged_count)
    }

    /// Describes how much of `--input` was tested. Returns `None` if every file was tested
    /// completely.
    pub fn format_partial_coverage(&self) -> Option<String> {
        let complete_count = self.outcome.coverage.whole_inputs;
        match self.inputs.len() as u64 {
            input_count if input_count == complete_count => None,
            1 => Some("only part of the input".into()),
            input_count => Some(format!("only {complete_count} of {input_count} inputs in full")),
        }
    }

    fn format_reason(&self) -> Option<String> {
        if let Some(failure) = self.get_failure() {
            return Some(failure.reason());
        }
        let Outcome { coverage, was_interrupted, unexplained_run, .. } = &self.outcome;
        let Share { sent, of } = coverage.directed;
        let mut reasons = Vec::from_iter(unexplained_run.map(|run| run.to_string()));
        if *was_interrupted {
            reasons.extend(self.format_interruption());
        } else if sent < of {
            reasons.push(format!("--cases ended the search after {sent} of {of} edge cases"));
        } else {
            reasons.extend(
                self.format_partial_coverage().map(|coverage| format!("tested {coverage}")),
            );
        }
        if self.skip_count > 0 {
            reasons.push(format!("skipped {}", format_count(self.skip_count, "case")));
        }
        if let (CheckedBuild::Unavailable(reason), Some(_)) =
            (&coverage.checked_build, coverage.checked_cases)
        {
            reasons.push(reason.clone());
        }
        (!reasons.is_empty()).then(|| reasons.join("; "))
    }
}
