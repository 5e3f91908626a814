//! Triage of a failing run: shrinking, followed by diagnostic reruns.

use std::time::Duration;

use super::shrinker::{RunFilter, ShrinkBounds, ShrunkFailure, shrink_failure};
use crate::stress::batch::{Batch, Origin};
use crate::stress::config::Hunt;
use crate::stress::report::{
    Build, Finding, Run, Shrinking, Verdict, is_stack_overflow, parse_crash_signature,
};
use crate::stress::search::{CaseSequence, find_exceeded_limit};
use crate::stress::solver::{Builds, Solver};

#[derive(Clone, Copy)]
pub(crate) struct Triage<'a> {
    pub(crate) config: &'a Hunt<'a>,
    pub(crate) builds: &'a Builds<&'a dyn Solver>,
    pub(crate) sequence: &'a CaseSequence,
    /// The time of the slowest passing run so far.
    pub(crate) max_pass_time: Option<Duration>,
    /// The time budget for shrinking one failure.
    pub(crate) shrink_time: Duration,
}

impl Triage<'_> {
    /// Runs `solver` on `batch`. Ignores I/O errors, so that the original failure is still reported.
    pub(super) fn try_run(&self, solver: &dyn Solver, batch: Batch) -> Option<Run> {
        solver.judge_batch(batch, &|| self.config.is_interrupted()).ok().flatten()
    }

    /// Shrinks the failing run `original` to a run that `filter` accepts, and reruns the minimal input
    /// to collect diagnostics.
    pub(crate) fn triage_failure(&self, original: Run, filter: Option<RunFilter>) -> Finding {
        let Self { config, builds, sequence, max_pass_time, shrink_time } = *self;
        let origin = original.batch.origin;
        let bounds = ShrinkBounds {
            min_blank_lines: sequence.get_blank_line_count(),
            min_pieces: *sequence.recipe().pieces.start(),
            substitutes: if matches!(origin, Origin::Input(_)) {
                &[]
            } else {
                sequence.get_edge_cases()
            },
            filter,
            time_budget: shrink_time,
        };
        let get_solver = |run: &Run| match (run.build, builds.get_sanitizer()) {
            (Build::Checked, Some(sanitizer)) => sanitizer,
            _ => builds.optimised,
        };
        let passes_batch =
            |solver, batch| self.try_run(solver, batch).is_some_and(|run| run.has_passed());

        let mut shrunk =
            shrink_failure(config, get_solver(&original), &original, bounds, max_pass_time);
        // The sanitizer build fills uninitialised variables with a pattern, so it may fail
        // deterministically where the optimised build is flaky.
        if shrunk.status == Shrinking::Unsteady
            && original.build == Build::Optimised
            && let Some(sanitizer) = builds.get_sanitizer()
            && let Some(run) = self.try_run(sanitizer, original.batch.clone())
            && !run.has_passed()
            && find_exceeded_limit(&run).is_none()
        {
            shrunk = shrink_failure(config, sanitizer, &run, bounds, max_pass_time);
        }
        let ShrunkFailure { minimal, status: shrinking, needed_formatting } = shrunk;

        let checked_crash = match (builds.diagnostic, minimal.verdict) {
            (None, _) | (_, Verdict::TimeLimit | Verdict::OutputLimit) => None,
            (Some(solver), _) => self
                .try_run(solver, minimal.batch.clone())
                .filter(|run| explains_failure(run, &minimal)),
        };
        let is_only_checked = minimal.build == Build::Checked
            && passes_batch(builds.optimised, minimal.batch.clone());
        let failing_label =
            minimal.find_first_wrong_label().unwrap_or(minimal.batch.cases.len() as u64);
        let isolated =
            minimal.batch.with_cases([minimal.batch.get_case_by_label(failing_label).clone()]);
        let case_passes_alone = shrinking == Shrinking::Complete
        && failing_label > 1
        && matches!(minimal.verdict, Verdict::WrongAnswer | Verdict::Crash)
        // A single case has no blank line before it, which may be why it passes.
        && minimal.batch.blank_line_count == 0
        && passes_batch(get_solver(&minimal), isolated);
        Finding {
            original,
            minimal,
            shrinking,
            checked_crash,
            is_only_checked,
            passes_alone: case_passes_alone.then_some(failing_label),
            needed_formatting,
        }
    }
}

/// Returns whether `run`, a run of the diagnostic build, crashed in a way that explains `failure`.
fn explains_failure(run: &Run, failure: &Run) -> bool {
    if run.verdict != Verdict::Crash {
        false
    } else if is_stack_overflow(&run.stderr) {
        // Infinite recursion can explain an exceeded memory limit, but not a wrong answer.
        failure.report.is_none()
    } else {
        parse_crash_signature(&run.stderr).is_some()
    }
}
