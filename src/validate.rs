//! Validates an input against the problem's strict format and limits.

use std::ops::RangeInclusive;

use crate::chess::{Bitboards, Case, Kind, Lanes};
use crate::error::Error;
use crate::format::{Collector, Grammar, Subtask};
use crate::io::Input;
use crate::options::{Options, Progress};
use crate::pipeline::{Corpus, NumberedChunk};

/// The limits that a valid input must satisfy. The default is the limits in the problem statement.
/// A `u64` converts to the default with that `max_cases`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The maximum case count, T.
    pub max_cases: u64,
    /// The allowed range of a case's piece count, N.
    pub pieces: RangeInclusive<usize>,
    /// The allowed piece kinds.
    pub kinds: Vec<Kind>,
}

impl Default for Limits {
    fn default() -> Self {
        let pieces = Subtask::ANY.min_pieces..=Subtask::ANY.max_pieces;
        Self { max_cases: Case::MOST_IN_A_FILE as u64, pieces, kinds: Kind::ALL.into() }
    }
}

impl From<u64> for Limits {
    fn from(max_cases: u64) -> Self {
        Self { max_cases, ..Self::default() }
    }
}

/// Checks that `input` is in exactly the format of the problem statement and satisfies `limits`.
///
/// ```
/// use onemove::{Kind, Limits};
///
/// let options = onemove::Options::default();
/// assert!(onemove::validate("1\n1\nA1-K\n", 100, &options).is_ok());
///
/// let error = onemove::validate("1\n01\nA1-K\n", 100, &options).unwrap_err();
/// assert_eq!(error.to_string(), "line 2, column 1, case 1: a leading zero");
///
/// let small_set = Limits { pieces: 1..=10, kinds: vec![Kind::King, Kind::Pawn], ..Limits::default() };
/// assert!(onemove::validate("1\n1\nA1-Q\n", small_set, &options).is_err());
/// ```
///
/// # Errors
///
/// Returns the first violation as an [`Error::Fault`], and [`Error::Read`] on an I/O error.
pub fn validate<'a>(
    input: impl Into<Input<'a>>,
    limits: impl Into<Limits>,
    options: &Options<'a>,
) -> Result<Progress, Error> {
    let Limits { max_cases, pieces, kinds } = limits.into();
    let kinds = Kind::ALL.map(|kind| kinds.contains(&kind));
    let subtask = Subtask { min_pieces: *pieces.start(), max_pieces: *pieces.end(), kinds };
    let corpus = Corpus::open(input.into(), Grammar::Strict { max_cases, subtask }, options)?;
    match subtask {
        Subtask::ANY => corpus.scan_chunks(|_: &NumberedChunk<()>, ()| {}, |_, ()| Ok(())),
        _ => corpus.scan_chunks(|_: &NumberedChunk<SubtaskCollector>, ()| {}, |_, ()| Ok(())),
    }
}

/// Bit sets of the piece counts and piece kinds that occur in a chunk.
#[derive(Default)]
struct SubtaskCollector {
    piece_counts: u128,
    kinds: u8,
}

impl Collector for SubtaskCollector {
    fn clear(&mut self) {
        *self = Self::default();
    }

    #[inline(always)]
    fn add_boards<L: Lanes>(&mut self, boards: Bitboards<L>, len: usize) {
        for piece_count in &boards.count_pieces().as_lanes()[..len] {
            self.piece_counts |= 1 << piece_count;
        }
        for i in 0..Kind::ALL.len() {
            self.kinds |= u8::from(boards.select_kind(Kind::ALL[i]).has_nonzero_lane()) << i;
        }
    }

    fn violates_limits(&self, grammar: Grammar) -> bool {
        let Grammar::Strict { subtask, .. } = grammar else { return false };
        (0..=Subtask::ANY.max_pieces).any(|piece_count| {
            self.piece_counts >> piece_count & 1 == 1 && !subtask.allows_piece_count(piece_count)
        }) || (0..Kind::ALL.len()).any(|i| self.kinds >> i & 1 == 1 && !subtask.kinds[i])
    }
}
