//! Groups all failures of a search by their probable cause, and shrinks one failure of each group.
//!
//! The log has already grouped the runs that failed as a whole. Wrong answers are shrunk in bulk,
//! and grouped by the sign of the error and the pieces of the minimal board.

// Each module imports only from the modules below it.
mod classifier;

mod pattern;

mod lockstep;

use std::sync::Arc;

use super::triage::Triage;
use crate::error::Error;
use crate::stress::batch::Batch;
use crate::stress::deadline::Deadline;
use crate::stress::failure_log::{CaseFailure, FailureLog, LoggedCase};
use crate::stress::report::{FailureGroup, Finding, Run};
use crate::stress::search::Runner;
use classifier::{Classifier, GroupKey, WrongAnswerGroup};
use lockstep::{LockstepShrinker, MAX_SMALL_PIECE_COUNT};

/// The number of members that are tried as the example of a failure that needs an earlier case.
const MAX_CONTEXT_ATTEMPTS: usize = 20;

/// Returns the groups of the failures in `log`, in the order of their first cases. The first
/// failure is always in the first group.
pub(crate) fn group_failures(
    runner: &Runner,
    triage: &Triage,
    log: &FailureLog,
) -> Result<Vec<FailureGroup>, Error> {
    let config = runner.config;
    let Some((first_case, first_run)) = &log.first_failure else { return Ok(Vec::new()) };
    let deadline = Deadline::from_budget(Some(config.shrink_time));
    // The last quarter of the time is reserved for shrinking one example of each group.
    let bulk_deadline = Deadline::from_budget(Some(config.shrink_time - config.shrink_time / 4));
    let recipe = triage.sequence.recipe();
    let shrinker = LockstepShrinker { runner, recipe, deadline: bulk_deadline, is_isolated: false };
    let classifier = Classifier::group_wrong_answers(shrinker, log)?;

    let mut builder = GroupBuilder {
        triage: *triage,
        classifier: &classifier,
        log,
        deadline,
        remaining_count: (classifier.groups.len() + log.run_failure_groups.len()) as u32,
        groups: Vec::new(),
    };
    for group in &classifier.groups {
        builder.add_wrong_answer_group(group);
    }
    for group in &log.run_failure_groups {
        builder.add_run_group(&group.first_case, group.case_count, &group.first_run);
    }
    if builder.groups.iter().all(|&(index, _)| index != first_case.index) {
        builder.add_run_group(first_case, 1, first_run);
    }
    builder.groups.sort_by_key(|&(index, _)| index);
    Ok(builder.groups.into_iter().map(|(_, group)| group).collect())
}

/// Shrinks the example of each group.
struct GroupBuilder<'a> {
    triage: Triage<'a>,
    classifier: &'a Classifier<'a>,
    log: &'a FailureLog,
    deadline: Deadline,
    /// The number of groups that share the remaining time.
    remaining_count: u32,
    /// The finished groups, as pairs of the first case's index and the group.
    groups: Vec<(u64, FailureGroup)>,
}

impl GroupBuilder<'_> {
    /// Adds a group whose example is the failing `run`.
    fn add_run_group(&mut self, first_case: &LoggedCase, case_count: u64, run: &Arc<Run>) {
        self.allocate_time();
        let finding = self.triage.triage_failure(Run::clone(run), None);
        self.add_group(first_case, case_count, finding);
    }

    /// Adds `group`, unless no example of it can be reproduced.
    fn add_wrong_answer_group(&mut self, group: &WrongAnswerGroup) {
        self.allocate_time();
        let finding = match &group.minimal_run {
            Some(run) => self.shrink_single_case(group, run),
            None => self.shrink_with_earlier_cases(group),
        };
        if let Some(finding) = finding {
            self.add_group(&group.first_case, group.case_count, finding);
        }
    }

    /// Shrinks `example`, the run of a minimal board of `group`, without leaving the group.
    fn shrink_single_case(&self, group: &WrongAnswerGroup, example: &Run) -> Option<Finding> {
        let sign = example.get_last_error_sign()?;
        let is_large = matches!(group.key, GroupKey::LargeBoard { .. });
        let is_in_group = |run: &Run| {
            let board = run.batch.cases[0].1.board();
            let has_small_cause = run.batch.pieces() <= MAX_SMALL_PIECE_COUNT
                || self.classifier.has_matching_pattern(board, sign);
            run.get_last_error_sign() == Some(sign) && !(is_large && has_small_cause)
        };
        let mut finding = self.triage.triage_failure(example.clone(), Some(&is_in_group));
        let first_case = &group.first_case;
        if let Some(run) = self.run_batch(first_case.build_batch(first_case.case.clone()))
            && run.get_last_error_sign() == Some(sign)
        {
            finding.original = run;
        }
        Some(finding)
    }

    /// Shrinks the original run of a member of `group`, such that its last case still fails in the
    /// shrunk input and still passes in a run by itself.
    fn shrink_with_earlier_cases(&self, group: &WrongAnswerGroup) -> Option<Finding> {
        let needs_earlier_case = |run: &Run| {
            let last_case = run.batch.with_cases(run.batch.cases.last().cloned());
            run.get_last_error_sign().is_some()
                && self.run_batch(last_case).is_some_and(|run| run.has_passed())
        };
        let run = group.context_indices.iter().take(MAX_CONTEXT_ATTEMPTS).find_map(|index| {
            let CaseFailure { run, case_index, .. } = &self.log.contexts[index];
            let prefix = run.batch.with_cases(run.batch.cases[..=*case_index].to_vec());
            self.run_batch(prefix).filter(needs_earlier_case)
        })?;
        Some(self.triage.triage_failure(run, Some(&needs_earlier_case)))
    }

    fn run_batch(&self, batch: Batch) -> Option<Run> {
        self.triage.try_run(self.triage.builds.optimised, batch)
    }

    /// Gives the next group an equal share of the remaining time.
    fn allocate_time(&mut self) {
        self.triage.shrink_time = self.deadline.get_remaining_time() / self.remaining_count.max(1);
        self.remaining_count = self.remaining_count.saturating_sub(1);
    }

    fn add_group(&mut self, first_case: &LoggedCase, case_count: u64, finding: Finding) {
        let group = FailureGroup { case_count, first_case: first_case.to_location(), finding };
        self.groups.push((first_case.index, group));
    }
}
