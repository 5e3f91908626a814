//! Assigns wrongly answered cases to groups, by what their minimal boards have in common.
//!
//! A *stratum* is the set of failing cases with the same error (clamped to -3..=3) and a piece
//! count between the same powers of two. A sample of each stratum is shrunk first. The resulting
//! [`Pattern`]s then classify most other cases without running the solver.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem;

use super::pattern::{Pattern, find_patterns};
use crate::chess::{Board, Kind};
use crate::error::Error;
use crate::stress::config::Stage;
use crate::stress::evaluator::{RunError, RunResult, Timeout};
use crate::stress::failure_log::{FailureLog, LoggedCase, MAX_GROUP_COUNT};
use crate::stress::report::{Build, Run};
use crate::stress::shrink::boards::{BoardTester, MAX_SMALL_PIECE_COUNT, WrongBoard};

/// The number of cases from each stratum in the successive samples. Sampling first keeps a common
/// cause from consuming the whole time budget.
const SAMPLE_SIZES: [usize; 3] = [4, 32, 256];

/// The number of cases that shrink together after the samples.
const MAX_PENDING_CASES: usize = 2048;

/// The maximum number of patterns, which bounds the memory and the time for matching.
const MAX_PATTERN_COUNT: usize = 4096;

/// What the cases of a group have in common.
#[derive(PartialEq, Eq)]
pub(super) enum GroupKey {
    /// A minimal board of at most [`MAX_SMALL_PIECE_COUNT`] pieces.
    SmallBoard {
        sign: i16,
        /// The result of [`Pattern::list_required_kinds`].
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
    /// The indices of the members that are in [`FailureLog::contexts`].
    pub(super) context_indices: BTreeSet<u64>,
    /// The piece count of the largest member that was shrunk. A failure can depend on a board being
    /// small, so the group's patterns do not apply to larger boards.
    max_piece_count: usize,
}

pub(super) struct Classifier<'a> {
    tester: BoardTester<'a>,
    log: &'a FailureLog,
    pub(super) groups: Vec<WrongAnswerGroup>,
    /// Each pattern with the index of its group.
    patterns: Vec<(Pattern, usize)>,
    /// Whether no more runs are possible. Patterns still apply.
    is_stopped: bool,
    /// Whether a minimal board failed in a shared run but passed alone.
    pub(super) has_shared_state: bool,
}

impl<'a> Classifier<'a> {
    /// Groups the wrong answers of `log`. After the deadline of `tester`, groups only the cases that
    /// match a pattern.
    pub(super) fn group_wrong_answers(tester: BoardTester<'a>, log: &'a FailureLog) -> Self {
        let (groups, patterns) = Default::default();
        let mut classifier =
            Self { tester, log, groups, patterns, is_stopped: false, has_shared_state: false };
        // If the log cannot be read, its remaining cases stay ungrouped.
        let _ = classifier.classify_logged_cases();
        if classifier.has_shared_state {
            let isolated = Self::group_wrong_answers(BoardTester { run_size: 1, ..tester }, log);
            return Self { has_shared_state: true, ..isolated };
        }
        classifier
    }

    /// Returns whether a pattern explains an error with `sign` on `board`, whatever its size.
    pub(super) fn has_matching_pattern(&self, board: Board, sign: i16) -> bool {
        self.patterns.iter().any(|(pattern, _)| pattern.matches_board(board, sign))
    }

    /// Classifies a growing sample of each stratum, and then all other cases.
    fn classify_logged_cases(&mut self) -> Result<(), Error> {
        let mut sampled_indices = HashSet::new();
        for sample_size in SAMPLE_SIZES {
            if !self.is_stopped && !self.tester.evaluator.is_stopped() {
                self.classify_sample(sample_size, &mut sampled_indices)?;
            }
        }
        // An interrupted stress test must return at once, and a huge log takes seconds to read.
        if self.has_shared_state || self.tester.evaluator.is_stopped() {
            return Ok(());
        }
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

    /// Classifies up to `size` cases of each stratum that no pattern explains, and adds them to
    /// `sampled_indices`.
    fn classify_sample(
        &mut self,
        size: usize,
        sampled_indices: &mut HashSet<u64>,
    ) -> Result<(), Error> {
        let mut stratum_sizes = HashMap::new();
        let mut sample = Vec::new();
        self.log.visit_wrong_answers(|logged, error| {
            let size_class = logged.case.pieces().len().checked_ilog2();
            let count = stratum_sizes.entry((error.clamp(-3, 3), size_class)).or_insert(0);
            if *count < size
                && self.find_matching_group(&logged, error).is_none()
                && sampled_indices.insert(logged.index)
            {
                *count += 1;
                sample.push((logged, error));
            }
        })?;
        self.classify_cases(sample);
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
        let grouped_cases = self.groups.iter().map(|group| group.case_count).sum();
        let stage = Stage::Grouping { grouped_cases, failed_cases: self.log.case_count };
        (self.tester.evaluator.config.progress)(stage);
        self.is_stopped = self.is_stopped || self.try_classify_cases(cases).is_err();
    }

    fn try_classify_cases(&mut self, mut cases: Vec<(LoggedCase, i16)>) -> RunResult<()> {
        if self.tester.run_size == 1 {
            cases = self.select_independent_failures(cases)?;
        }
        let mut boards = Vec::from_iter(
            cases
                .iter()
                .map(|(logged, error)| WrongBoard { case: logged.case.clone(), error: *error }),
        );
        // If a failure needs only a small board, one of this many parts has none of its pieces.
        let part_count = MAX_SMALL_PIECE_COUNT + 1;
        let lookahead = part_count.min(self.tester.run_size);
        self.tester.reduce_boards(&mut boards, part_count..=part_count, lookahead)?;
        let patterns = find_patterns(&self.tester, &boards)?;
        for (((logged, _), minimal), pattern) in cases.into_iter().zip(boards).zip(patterns) {
            self.classify_minimal_board(logged, minimal, pattern)?;
        }
        Ok(())
    }

    /// Returns the `cases` that fail in a run of their own, with their errors in that run. The
    /// remaining cases are added to the [`GroupKey::NeedsEarlierCase`] group.
    fn select_independent_failures(
        &mut self,
        cases: Vec<(LoggedCase, i16)>,
    ) -> RunResult<Vec<(LoggedCase, i16)>> {
        let errors =
            self.tester.compute_errors(cases.iter().map(|(logged, _)| logged.case.clone()))?;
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
    fn classify_minimal_board(
        &mut self,
        logged: LoggedCase,
        minimal: WrongBoard,
        pattern: Option<Pattern>,
    ) -> RunResult<()> {
        let sign = minimal.error.signum();
        let key = pattern.as_ref().map_or(GroupKey::LargeBoard { sign }, |pattern| {
            let required_kinds = pattern.list_required_kinds(self.tester.recipe.kinds.len());
            GroupKey::SmallBoard { sign, required_kinds }
        });
        let mut group_index = self.find_group(&key);
        if group_index.is_none() && self.groups.len() < MAX_GROUP_COUNT {
            let batch = logged.build_batch(minimal.case);
            let run =
                self.tester.evaluator.run_batch(&batch, Build::Optimised, Timeout::Lenient)?;
            if run.get_last_error_sign() == Some(sign) {
                group_index = self.add_group(key, Some(run), &logged);
            } else if self.tester.run_size > 1 {
                self.has_shared_state = true;
                return Err(RunError::Cancelled);
            }
        }
        let Some(group_index) = group_index else { return Ok(()) };

        let group = &mut self.groups[group_index];
        group.max_piece_count = group.max_piece_count.max(logged.case.pieces().len());
        if let Some(entry) = pattern.map(|pattern| (pattern, group_index))
            && self.patterns.len() < MAX_PATTERN_COUNT
            && !self.patterns.contains(&entry)
        {
            self.patterns.push(entry);
        }
        self.add_member(group_index, logged);
        Ok(())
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
