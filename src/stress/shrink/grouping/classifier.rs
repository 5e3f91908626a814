//! Assigns wrongly answered cases to groups, by what their minimal boards have in common.
//!
//! A *stratum* is the set of failing cases with the same error (clamped to -3..=3) and a piece
//! count between the same powers of two. A sample of each stratum is shrunk first. The resulting
//! [`Pattern`]s then classify most other cases without running the solver.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem;

use super::lockstep::{LockstepShrinker, MAX_SMALL_PIECE_COUNT, ShrinkingCase, Stopped};
use super::pattern::Pattern;
use crate::chess::{Board, Case, Kind};
use crate::error::Error;
use crate::stress::config::Stage;
use crate::stress::failure_log::{FailureLog, LoggedCase, MAX_GROUP_COUNT};
use crate::stress::report::Run;

/// The number of cases from each stratum in the successive samples. Sampling first keeps a common
/// cause from consuming the whole time budget.
const SAMPLE_SIZES: [usize; 3] = [4, 32, 256];

/// The number of cases that shrink together after the samples.
const MAX_PENDING_CASES: usize = 2048;

/// The maximum number of patterns, which bounds the memory and the time for matching.
const MAX_PATTERN_COUNT: usize = 4096;

/// What the cases of a group have in common.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum GroupKey {
    /// A minimal board of at most [`MAX_SMALL_PIECE_COUNT`] pieces.
    SmallBoard {
        sign: i16,
        /// For each piece, the kinds that it must have, or an empty list if more than two thirds of
        /// the kinds fail. The lists are sorted.
        required_kinds: Vec<Vec<Kind>>,
    },
    LargeBoard {
        sign: i16,
    },
    /// The case passes in a run of its own.
    NeedsEarlierCase,
}

pub(super) struct WrongAnswerGroup {
    pub(super) key: GroupKey,
    /// The run of one minimal board by itself. `None` for [`GroupKey::NeedsEarlierCase`].
    pub(super) minimal_run: Option<Run>,
    pub(super) first_case: LoggedCase,
    pub(super) case_count: u64,
    /// The indices of the members whose original run the log has kept.
    pub(super) context_indices: BTreeSet<u64>,
    /// The piece count of the largest member that was shrunk. A failure can depend on a board being
    /// small, so the group's patterns do not apply to larger boards.
    max_piece_count: usize,
}

pub(super) struct Classifier<'a> {
    shrinker: LockstepShrinker<'a>,
    log: &'a FailureLog,
    pub(super) groups: Vec<WrongAnswerGroup>,
    /// Each pattern with the index of its group.
    patterns: Vec<(Pattern, usize)>,
    state: ClassifierState,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ClassifierState {
    Running,
    /// No more runs are possible, but patterns still apply.
    Stopped,
    /// A minimal board failed in a shared run but passed alone, so the solver keeps state between
    /// cases.
    FoundSharedState,
}

impl<'a> Classifier<'a> {
    /// Groups the wrong answers of `log`. After the deadline of `shrinker`, groups only the cases
    /// that match a pattern.
    pub(super) fn group_wrong_answers(
        shrinker: LockstepShrinker<'a>,
        log: &'a FailureLog,
    ) -> Result<Self, Error> {
        let state = ClassifierState::Running;
        let mut classifier =
            Self { shrinker, log, groups: Vec::new(), patterns: Vec::new(), state };
        let sampled_indices = classifier.classify_samples()?;
        // An interrupted stress test must return at once, and a huge log takes seconds to read.
        if classifier.state != ClassifierState::FoundSharedState && !classifier.is_interrupted() {
            classifier.classify_remaining_cases(&sampled_indices)?;
        }
        if classifier.state == ClassifierState::FoundSharedState {
            let isolated = LockstepShrinker { is_isolated: true, ..classifier.shrinker };
            return Self::group_wrong_answers(isolated, log);
        }
        Ok(classifier)
    }

    /// Returns whether a pattern explains an error with `sign` on `board`, whatever its size.
    pub(super) fn has_matching_pattern(&self, board: Board, sign: i16) -> bool {
        self.patterns.iter().any(|(pattern, _)| pattern.matches_board(board, sign))
    }

    fn is_interrupted(&self) -> bool {
        self.shrinker.runner.config.is_interrupted()
    }

    /// Classifies a growing sample of each stratum, and returns the indices of those cases.
    fn classify_samples(&mut self) -> Result<HashSet<u64>, Error> {
        let mut sampled_indices = HashSet::new();
        for sample_size in SAMPLE_SIZES {
            if self.state != ClassifierState::Running || self.is_interrupted() {
                break;
            }
            let mut stratum_sizes = HashMap::new();
            let mut sample = Vec::new();
            self.log.visit_wrong_answers(|logged, error| {
                let size_class = logged.case.pieces().len().checked_ilog2();
                let count = stratum_sizes.entry((error.clamp(-3, 3), size_class)).or_insert(0);
                if *count < sample_size
                    && self.find_matching_group(&logged, error).is_none()
                    && sampled_indices.insert(logged.index)
                {
                    *count += 1;
                    sample.push((logged, error));
                }
            })?;
            self.classify_cases(sample);
        }
        Ok(sampled_indices)
    }

    /// Classifies the cases that are not in `sampled_indices`.
    fn classify_remaining_cases(&mut self, sampled_indices: &HashSet<u64>) -> Result<(), Error> {
        let mut pending_cases = Vec::new();
        self.log.visit_wrong_answers(|logged, error| {
            if sampled_indices.contains(&logged.index) {
                return;
            }
            match self.find_matching_group(&logged, error) {
                Some(group_index) => self.add_member(group_index, logged),
                None => pending_cases.push((logged, error)),
            }
            if pending_cases.len() == MAX_PENDING_CASES {
                self.classify_cases(mem::take(&mut pending_cases));
            }
        })?;
        self.classify_cases(pending_cases);
        Ok(())
    }

    fn find_matching_group(&self, logged: &LoggedCase, error: i16) -> Option<usize> {
        let board = logged.case.board();
        let (_, group_index) = self.patterns.iter().find(|(pattern, group_index)| {
            pattern.matches_board(board, error.signum())
                && logged.case.pieces().len() <= self.groups[*group_index].max_piece_count
        })?;
        Some(*group_index)
    }

    /// Shrinks `cases`, which come with their errors, and adds each to its group.
    fn classify_cases(&mut self, cases: Vec<(LoggedCase, i16)>) {
        if self.state != ClassifierState::Running {
            return;
        }
        let grouped_cases = self.groups.iter().map(|group| group.case_count).sum();
        let stage = Stage::Grouping { grouped_cases, failed_cases: self.log.case_count };
        (self.shrinker.runner.config.progress)(stage);
        if self.try_classify_cases(cases).is_err() && self.state == ClassifierState::Running {
            self.state = ClassifierState::Stopped;
        }
    }

    fn try_classify_cases(&mut self, mut cases: Vec<(LoggedCase, i16)>) -> Result<(), Stopped> {
        if self.shrinker.is_isolated {
            cases = self.select_independent_failures(cases)?;
        }
        let to_shrinking_case = |(logged, error): &(LoggedCase, i16)| ShrinkingCase {
            case: logged.case.clone(),
            sign: error.signum(),
            failing_kinds: Vec::new(),
        };
        let mut minimal_cases: Vec<ShrinkingCase> = cases.iter().map(to_shrinking_case).collect();
        self.shrinker.shrink_cases(&mut minimal_cases)?;
        for ((logged, _), minimal) in cases.into_iter().zip(minimal_cases) {
            self.classify_minimal_case(logged, &minimal)?;
        }
        Ok(())
    }

    /// Returns the `cases` that fail in a run of their own, with their errors in that run. The
    /// remaining cases are added to the [`GroupKey::NeedsEarlierCase`] group.
    fn select_independent_failures(
        &mut self,
        cases: Vec<(LoggedCase, i16)>,
    ) -> Result<Vec<(LoggedCase, i16)>, Stopped> {
        let boards: Vec<Case> = cases.iter().map(|(logged, _)| logged.case.clone()).collect();
        let errors = self.shrinker.compute_errors(&boards)?;
        let mut independent = Vec::new();
        for ((logged, _), error) in cases.into_iter().zip(errors) {
            let key = GroupKey::NeedsEarlierCase;
            if let Some(error) = error {
                independent.push((logged, error));
            } else if let Some(index) =
                self.find_group(&key).or_else(|| self.add_group(key, None, &logged))
            {
                self.add_member(index, logged);
            }
        }
        Ok(independent)
    }

    /// Adds `logged`, which has shrunk to `minimal`, to its group. A new group is first confirmed
    /// in a run of its own.
    fn classify_minimal_case(
        &mut self,
        logged: LoggedCase,
        minimal: &ShrinkingCase,
    ) -> Result<(), Stopped> {
        let key = self.compute_key(minimal);
        let mut group_index = self.find_group(&key);
        if group_index.is_none() {
            let run = self.run_case_in_isolation(&logged, minimal)?;
            if run.get_last_error_sign() == Some(minimal.sign) {
                group_index = self.add_group(key, Some(run), &logged);
            } else if !self.shrinker.is_isolated {
                self.state = ClassifierState::FoundSharedState;
                return Err(Stopped);
            }
        }
        let Some(group_index) = group_index else { return Ok(()) };

        let group = &mut self.groups[group_index];
        group.max_piece_count = group.max_piece_count.max(logged.case.pieces().len());
        if let Some(entry) =
            Pattern::from_minimal_case(minimal).map(|pattern| (pattern, group_index))
            && self.patterns.len() < MAX_PATTERN_COUNT
            && !self.patterns.contains(&entry)
        {
            self.patterns.push(entry);
        }
        self.add_member(group_index, logged);
        Ok(())
    }

    fn compute_key(&self, minimal: &ShrinkingCase) -> GroupKey {
        let sign = minimal.sign;
        if minimal.case.pieces().len() > MAX_SMALL_PIECE_COUNT {
            return GroupKey::LargeBoard { sign };
        }
        let kind_count = self.shrinker.recipe.kinds.len();
        let mut required_kinds = minimal.failing_kinds.clone();
        for kinds in &mut required_kinds {
            if 3 * kinds.len() > 2 * kind_count {
                kinds.clear();
            }
        }
        required_kinds.sort();
        GroupKey::SmallBoard { sign, required_kinds }
    }

    fn run_case_in_isolation(
        &self,
        logged: &LoggedCase,
        minimal: &ShrinkingCase,
    ) -> Result<Run, Stopped> {
        let LockstepShrinker { runner, deadline, .. } = self.shrinker;
        let is_cancelled = || runner.config.is_interrupted() || deadline.has_expired();
        if is_cancelled() {
            return Err(Stopped);
        }
        let batch = logged.build_batch(minimal.case.clone());
        runner.builds.optimised.judge_batch(batch, &is_cancelled).ok().flatten().ok_or(Stopped)
    }

    fn find_group(&self, key: &GroupKey) -> Option<usize> {
        self.groups.iter().position(|group| group.key == *key)
    }

    /// Adds an empty group for `member`, and returns its index. Returns `None` if there are too many
    /// groups.
    fn add_group(
        &mut self,
        key: GroupKey,
        minimal_run: Option<Run>,
        member: &LoggedCase,
    ) -> Option<usize> {
        if self.groups.len() == MAX_GROUP_COUNT {
            return None;
        }
        self.groups.push(WrongAnswerGroup {
            key,
            minimal_run,
            first_case: member.clone(),
            case_count: 0,
            context_indices: BTreeSet::new(),
            max_piece_count: 0,
        });
        Some(self.groups.len() - 1)
    }

    fn add_member(&mut self, group_index: usize, logged: LoggedCase) {
        let group = &mut self.groups[group_index];
        group.case_count += 1;
        if self.log.contexts.contains_key(&logged.index) {
            group.context_indices.insert(logged.index);
        }
        if logged.index < group.first_case.index {
            group.first_case = logged;
        }
    }
}
