//! Proptest strategies for cases and boards. Requires the `proptest` feature.

use std::fmt::Debug;

use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::chess::{Board, Case};
use crate::generate::{Generator, Recipe, Shape};

/// Returns a strategy for cases of 1 to 64 pieces in shuffled order, drawn from [`Shape::Random`],
/// [`Shape::Lines`] and [`Shape::Edges`]. Shrinking preserves the order, and removes pieces until
/// removing any single piece makes the test pass.
///
/// ```
/// use proptest::prelude::*;
/// use proptest::test_runner::{TestError, TestRunner};
///
/// // In a test, this is `proptest! { #[test] fn name(case in cases()) { ... } }`.
/// let result = TestRunner::deterministic().run(&onemove::strategy::cases(), |case| {
///     prop_assert!(case.pieces().is_sorted());
///     Ok(())
/// });
/// let Err(TestError::Fail(_, case)) = result else { panic!("expected a case with unsorted pieces") };
/// assert_eq!(case.pieces().len(), 2);
/// ```
pub fn cases() -> impl Strategy<Value = Case> + Copy {
    CaseStrategy(Case::clone)
}

/// Returns a strategy for the boards of [`cases`], for tests that do not depend on piece order.
///
/// ```
/// use onemove::Kind;
/// use proptest::prelude::*;
/// use proptest::test_runner::{TestError, TestRunner};
///
/// let result = TestRunner::deterministic().run(&onemove::strategy::boards(), |board| {
///     prop_assert!(board.captures().all(|capture| capture.taker.kind != Kind::Knight));
///     Ok(())
/// });
/// let Err(TestError::Fail(_, board)) = result else { panic!("expected a board with a knight capture") };
/// assert_eq!(board.pieces().count(), 2);
/// ```
pub fn boards() -> impl Strategy<Value = Board> + Copy {
    CaseStrategy(Case::board)
}

/// A strategy that generates cases and converts each with the wrapped function.
#[derive(Debug)]
struct CaseStrategy<T>(fn(&Case) -> T);

impl<T> Clone for CaseStrategy<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for CaseStrategy<T> {}

impl<T: Debug> Strategy for CaseStrategy<T> {
    type Tree = PieceRemovalTree<T>;
    type Value = T;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let shapes = &[Shape::Random, Shape::Random, Shape::Lines, Shape::Edges];
        let choices = (proptest::num::u64::ANY, proptest::sample::select(shapes));
        let (seed, shape) = choices.new_tree(runner)?.current();
        let generator = Generator::new(seed, Recipe { shape, ..Recipe::default() });
        let failing =
            generator.expect("the default configuration is valid for every shape").case(1);
        Ok(PieceRemovalTree {
            convert: self.0,
            failing,
            candidate: None,
            next_index: 0,
            rejected_count: 0,
        })
    }
}

/// Shrinks a case by removing one piece at a time, cyclically, until a full cycle removes none.
struct PieceRemovalTree<T> {
    convert: fn(&Case) -> T,
    /// The smallest case that is known to fail.
    failing: Case,
    /// `failing` with one piece removed, while that candidate is being tested.
    candidate: Option<Case>,
    next_index: usize,
    /// The number of consecutive removals that made the test pass.
    rejected_count: usize,
}

impl<T: Debug> ValueTree for PieceRemovalTree<T> {
    type Value = T;

    fn current(&self) -> T {
        (self.convert)(self.candidate.as_ref().unwrap_or(&self.failing))
    }

    fn simplify(&mut self) -> bool {
        // A second call with no `complicate` in between means that the candidate still fails.
        if let Some(smaller) = self.candidate.take() {
            self.failing = smaller;
            self.rejected_count = 0;
        }
        let piece_count = self.failing.pieces().len();
        if piece_count == 1 || self.rejected_count >= piece_count {
            return false;
        }
        self.next_index %= piece_count;
        self.candidate.insert(self.failing.clone()).pieces_mut().remove(self.next_index);
        true
    }

    fn complicate(&mut self) -> bool {
        let had_candidate = self.candidate.take().is_some();
        if had_candidate {
            self.next_index += 1;
            self.rejected_count += 1;
        }
        had_candidate
    }
}
