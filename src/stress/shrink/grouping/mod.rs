//! Groups all failures of a search by their probable cause, and shrinks one failure of each group.
//!
//! The log has already grouped the runs that failed as a whole. Wrong answers are shrunk in bulk,
//! and grouped by the sign of the error and the pieces of the minimal board.

// Each module imports only from the modules below it.
mod classifier;

mod pattern;

use super::boards::{BoardTester, MAX_SMALL_PIECE_COUNT};
use super::triage::Triage;
use crate::stress::failure_log::{FailureLog, LoggedCase, RunFailureGroup};
use crate::stress::report::{Build, CaseLocation, FailureGroup, Finding, Run};
use classifier::{Classifier, GroupKey, WrongAnswerGroup};

/// The number of members that are tried as the example of a failure that needs an earlier case.
const MAX_CONTEXT_ATTEMPTS: usize = 20;

/// Returns the groups of the failures in `log`, in the order of their first cases. The first
/// failure is always in the first group.
pub(crate) fn group_failures(triage: Triage, log: &FailureLog) -> Vec<FailureGroup> {
    let Some(first_failure) = &log.first_failure else { return Vec::new() };
    let Triage { evaluator, deadline, .. } = triage;
    // The last quarter of the time is reserved for shrinking one example of each group.
    let tester = BoardTester {
        run_size: evaluator.get_shared_run_size(),
        deadline: evaluator.timer.create_deadline(Some(deadline.get_remaining_time() / 4 * 3)),
        ..triage.create_tester()
    };
    let classifier = Classifier::group_wrong_answers(tester, log);

    let mut remaining_count = classifier.groups.len() + log.run_failure_groups.len();
    // Gives the next group an equal share of the remaining time.
    let mut allocate_time = || {
        let time = deadline.get_remaining_time() / remaining_count.max(1) as u32;
        remaining_count = remaining_count.saturating_sub(1);
        Triage { deadline: evaluator.timer.create_deadline(Some(time)), ..triage }
    };
    let mut groups = Vec::new();
    for group in &classifier.groups {
        let mut finding = match &group.minimal_run {
            Some(run) => shrink_single_case(allocate_time(), &classifier, group, run),
            None => shrink_with_earlier_cases(allocate_time(), log, group),
        };
        // The kinds are tested in a shared run, whose cases would affect each other.
        if let Some(finding) = finding.as_mut().filter(|_| classifier.has_shared_state) {
            finding.failing_kinds = None;
        }
        groups.extend(finding.map(|finding| (&group.first_case, group.case_count, finding)));
    }
    let first_cases = log.run_failure_groups.iter().map(|group| &group.first_case);
    let is_first_grouped =
        first_cases.chain(groups.iter().map(|group| group.0)).any(|case| case.index == 0);
    let ungrouped_first = (!is_first_grouped).then_some(first_failure);
    for RunFailureGroup { example_run, first_case, case_count } in
        log.run_failure_groups.iter().chain(ungrouped_first)
    {
        let finding = allocate_time().triage_failure(Run::clone(example_run), None);
        groups.push((first_case, *case_count, finding));
    }

    groups.sort_by_key(|(first_case, ..)| first_case.index);
    let to_group = |(first, case_count, finding): (&LoggedCase, u64, Finding)| FailureGroup {
        case_count,
        first_case: CaseLocation::new(first.origin, first.number),
        finding,
    };
    groups.into_iter().map(to_group).collect()
}

/// Shrinks `example`, the run of a minimal board of `group`, without leaving the group.
fn shrink_single_case(
    triage: Triage,
    classifier: &Classifier,
    group: &WrongAnswerGroup,
    example: &Run,
) -> Option<Finding> {
    let sign = example.get_last_error_sign()?;
    let is_large = matches!(group.key, GroupKey::LargeBoard { .. });
    let is_in_group = |run: &Run| {
        let board = run.batch.cases[0].1.board();
        let has_small_cause = run.batch.pieces() <= MAX_SMALL_PIECE_COUNT
            || classifier.has_matching_pattern(board, sign);
        run.get_last_error_sign() == Some(sign) && !(is_large && has_small_cause)
    };
    let mut finding = triage.triage_failure(example.clone(), Some(&is_in_group));
    let original = group.first_case.build_batch(group.first_case.case.clone());
    if let Some(run) = triage.try_run(&original, Build::Optimised)
        && run.get_last_error_sign() == Some(sign)
    {
        finding.original = run;
    }
    Some(finding)
}

/// Shrinks the original file of a member of `group`, such that its last case still fails in the
/// shrunk input and still passes in a run by itself.
fn shrink_with_earlier_cases(
    triage: Triage,
    log: &FailureLog,
    group: &WrongAnswerGroup,
) -> Option<Finding> {
    let needs_earlier_case = |run: &Run| {
        run.get_last_error_sign().is_some()
            && triage.evaluator.passes_alone(run, run.batch.cases.len() - 1)
    };
    let run = group.context_indices.iter().take(MAX_CONTEXT_ATTEMPTS).find_map(|index| {
        triage.try_run(&log.contexts[index], Build::Optimised).filter(needs_earlier_case)
    })?;
    Some(triage.triage_failure(run, Some(&needs_earlier_case)))
}
