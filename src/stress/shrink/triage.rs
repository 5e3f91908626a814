//! Triage of a failing run: shrinking, followed by diagnostic reruns.

use super::boards::{BoardTester, MAX_SMALL_PIECE_COUNT, WrongBoard};
use super::shrinker::{RunFilter, Shrinker};
use crate::chess::Kind;
use crate::stress::batch::{Batch, Origin};
use crate::stress::evaluator::{Evaluator, Timeout};
use crate::stress::formatting::NeededFormatting;
use crate::stress::report::{
    Build, Finding, Run, Shrinking, Verdict, is_stack_overflow, parse_crash_signature,
};
use crate::stress::sequence::CaseSequence;
use crate::stress::timer::Deadline;

#[derive(Clone, Copy)]
pub(crate) struct Triage<'a> {
    pub(crate) evaluator: &'a Evaluator<'a>,
    pub(crate) sequence: &'a CaseSequence,
    /// The end of shrinking.
    pub(crate) deadline: Deadline<'a>,
}

impl<'a> Triage<'a> {
    /// Runs `build` on `batch`. Ignores errors, so that the original failure is still reported.
    pub(super) fn try_run(&self, batch: &Batch, build: Build) -> Option<Run> {
        self.evaluator.run_batch(batch, build, Timeout::Full).ok()
    }

    /// Returns a tester whose runs are valid files of the optimised build.
    pub(super) fn create_tester(&self) -> BoardTester<'a> {
        let Self { evaluator, sequence, deadline } = *self;
        let run_size = evaluator.config.batch.get();
        BoardTester {
            evaluator,
            recipe: sequence.recipe(),
            build: Build::Optimised,
            run_size,
            deadline,
        }
    }

    /// Shrinks the failing run `original` to a run that `filter` accepts, and reruns the minimal input
    /// to collect diagnostics.
    pub(crate) fn triage_failure(&self, original: Run, filter: Option<RunFilter>) -> Finding {
        // A board that is saved from a corpus is a subset of one of its cases.
        let is_from_corpus = matches!(original.batch.origin, Origin::Input(_));
        let substitutes = if is_from_corpus { &[] } else { self.sequence.get_edge_cases() };
        let shrink_run = |run: Run| {
            let mut shrinker =
                Shrinker::new(self.create_tester(), substitutes, filter, run.clone());
            match shrinker.shrink_failure() {
                Shrinking::Unsteady => (run, Shrinking::Unsteady, NeededFormatting::default()),
                status => (shrinker.best, status, shrinker.needed_formatting),
            }
        };
        let (mut minimal, mut shrinking, mut needed_formatting) = shrink_run(original.clone());
        // The sanitizer build fills uninitialised variables with a pattern, so it may fail
        // deterministically where the optimised build is flaky.
        if shrinking == Shrinking::Unsteady
            && original.build == Build::Optimised
            && self.evaluator.builds.get_sanitizer().is_some()
            && let Some(run) = self.try_run(&original.batch, Build::Checked)
            && !run.has_passed()
            && run.find_exceeded_sanitizer_limit().is_none()
        {
            (minimal, shrinking, needed_formatting) = shrink_run(run);
        }

        let checked_crash = match minimal.verdict {
            Verdict::TimeLimit | Verdict::OutputLimit => None,
            _ => self.evaluator.run_diagnostic_build(&minimal.batch),
        };
        let is_complete = shrinking == Shrinking::Complete;
        Finding {
            checked_crash: checked_crash.filter(|run| explains_failure(run, &minimal)),
            is_only_checked: minimal.build == Build::Checked
                && self
                    .try_run(&minimal.batch, Build::Optimised)
                    .is_some_and(|run| run.has_passed()),
            passes_alone: is_complete.then(|| self.find_dependent_case(&minimal)).flatten(),
            failing_kinds: is_complete.then(|| self.find_failing_kinds(&minimal)).flatten(),
            original,
            minimal,
            shrinking,
            needed_formatting,
        }
    }

    /// Returns the label of the failing case of `minimal`, if it fails only after earlier cases.
    fn find_dependent_case(&self, minimal: &Run) -> Option<u64> {
        let label = minimal.find_first_wrong_label().unwrap_or(minimal.batch.cases.len() as u64);
        // A single case has no blank line before it, which may be why it passes.
        let may_need_earlier_case = label > 1
            && matches!(minimal.verdict, Verdict::WrongAnswer | Verdict::Crash)
            && minimal.batch.blank_line_count == 0;
        (may_need_earlier_case && self.evaluator.passes_alone(minimal, label as usize - 1))
            .then_some(label)
    }

    /// Returns the kinds that each piece of `minimal` may have, if that is one small board with a
    /// wrong answer. The inner `None` stands for every kind of the recipe.
    fn find_failing_kinds(&self, minimal: &Run) -> Option<Vec<Option<Vec<Kind>>>> {
        let ([(_, case)], [answer]) = (&minimal.batch.cases[..], &minimal.answer_errors[..]) else {
            return None;
        };
        let kind_count = self.sequence.recipe().kinds.len();
        if kind_count == 1 || !(1..=MAX_SMALL_PIECE_COUNT).contains(&case.pieces().len()) {
            return None;
        }
        let deadline = Deadline::default();
        let tester = BoardTester { build: minimal.build, deadline, ..self.create_tester() };
        let board = WrongBoard { case: case.clone(), error: answer.error };
        let result = tester.substitute_kinds(&[board]).ok()?.pop()?;
        let is_valid = !result.is_inconsistent && !result.failing_kinds.iter().any(Vec::is_empty);
        let kinds = result.failing_kinds.into_iter();
        is_valid.then(|| kinds.map(|kinds| (kinds.len() < kind_count).then_some(kinds)).collect())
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
