//! Statistics on an input's cases.

use std::ops::AddAssign;
use std::sync::LazyLock;

use crate::chess::{Bitboards, Board, Kind, Lanes, Move, Square};
use crate::error::Error;
use crate::format::{Collector, Grammar};
use crate::io::Input;
use crate::options::Options;
use crate::pipeline::{Corpus, NumberedChunk};

/// Histograms of the piece counts, piece kinds and answers in a set of cases, and the set of moves
/// that capture in them. Use `+=` to combine the statistics of several inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stats {
    sizes: [u64; Square::COUNT + 1],
    kinds: [u64; Kind::ALL.len()],
    answers: [u64; Board::MAX_CAPTURES + 1],
    moves: [MoveSet; Kind::ALL.len()],
}

/// A bit set of one kind's moves. The array index is `rows + 7`, and the bit index is `columns +
/// 7`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct MoveSet([u16; 16]);

static ALL_MOVES: LazyLock<[MoveSet; Kind::ALL.len()]> = LazyLock::new(|| {
    let mut sets = [MoveSet::default(); _];
    for piece_move in Move::all() {
        sets[piece_move.kind as usize].insert(piece_move);
    }
    sets
});

/// Computes the statistics of all cases in `input`.
///
/// ```
/// let stats = onemove::stats("2  2 A1-R A8-K  1 D4-N", &Default::default())?;
/// assert_eq!((stats.cases(), stats.sizes()[2], stats.answers()[0]), (2, 1, 1));
/// assert_eq!(stats.pieces_of(onemove::Kind::Knight), 1);
/// assert_eq!(stats.missing_moves().count(), 129);
/// # Ok::<(), onemove::Error>(())
/// ```
///
/// # Errors
///
/// Returns [`Error::Fault`] if `input` is invalid, and [`Error::Read`] on an I/O error.
pub fn stats<'a>(input: impl Into<Input<'a>>, options: &Options<'a>) -> Result<Stats, Error> {
    let mut totals = Stats::default();
    let add_chunk = |chunk: &NumberedChunk<StatsCollector>, _: &mut ()| {
        totals += &chunk.collected.stats;
        Ok(())
    };
    Corpus::open(input.into(), Grammar::Lenient, options)?.scan_chunks(|_, ()| {}, add_chunk)?;
    Ok(totals)
}

impl Stats {
    /// Returns the number of cases.
    #[doc(alias = "case_count")]
    pub fn cases(&self) -> u64 {
        self.sizes.iter().sum()
    }

    /// Returns the number of cases for each piece count, indexed from 0 to 64.
    #[doc(alias = "piece_count_histogram")]
    pub fn sizes(&self) -> &[u64] {
        &self.sizes
    }

    /// Returns the number of cases for each answer, indexed from 0 to 420.
    pub fn answers(&self) -> &[u64] {
        &self.answers
    }

    /// Returns the number of pieces of `kind` in all cases.
    #[doc(alias = "piece_count")]
    pub fn pieces_of(&self, kind: Kind) -> u64 {
        self.kinds[kind as usize]
    }

    /// Returns the moves that are not a capture in any case.
    pub fn missing_moves(&self) -> impl Iterator<Item = Move> {
        Move::all().filter(|&piece_move| !self.moves[piece_move.kind as usize].contains(piece_move))
    }
}

impl Default for Stats {
    fn default() -> Self {
        Self { sizes: [0; _], kinds: [0; _], answers: [0; _], moves: Default::default() }
    }
}

impl AddAssign<&Self> for Stats {
    fn add_assign(&mut self, other: &Self) {
        let add_counts = |sums: &mut [u64], counts: &[u64]| {
            for (sum, count) in sums.iter_mut().zip(counts) {
                *sum += count;
            }
        };
        add_counts(&mut self.sizes, &other.sizes);
        add_counts(&mut self.kinds, &other.kinds);
        add_counts(&mut self.answers, &other.answers);
        for (moves, other_moves) in self.moves.iter_mut().zip(other.moves) {
            moves.insert_moves(other_moves);
        }
    }
}

/// Collects a chunk's statistics. The move sets persist across chunks, so that a kind whose moves
/// have all occurred is not searched again.
#[derive(Default)]
struct StatsCollector {
    stats: Stats,
    /// A bit set of the kinds whose moves have all occurred.
    complete_kinds: u8,
}

impl Collector for StatsCollector {
    fn clear(&mut self) {
        self.stats = Stats { moves: self.stats.moves, ..Stats::default() };
    }

    #[inline(always)]
    fn add_boards<L: Lanes>(&mut self, boards: Bitboards<L>, len: usize) {
        let sizes = boards.count_pieces();
        let answers = boards.count_captures();
        let stats = &mut self.stats;
        for lane in 0..len {
            stats.sizes[sizes.as_lanes()[lane] as usize] += 1;
            stats.answers[answers.as_lanes()[lane] as usize] += 1;
        }
        #[expect(clippy::needless_range_loop, reason = "`i` also indexes `Kind::ALL`")]
        for i in 0..Kind::ALL.len() {
            stats.kinds[i] += boards.select_kind(Kind::ALL[i]).count_squares().as_lanes()[..len]
                .iter()
                .sum::<u64>();
        }
        if self.complete_kinds.count_ones() as usize == Kind::ALL.len() {
            return;
        }
        for kind in Kind::ALL {
            if self.complete_kinds >> kind as u8 & 1 == 0
                && boards.select_kind(kind).has_nonzero_lane()
            {
                let seen = &mut stats.moves[kind as usize];
                boards.for_each_move(kind, |step| seen.insert(Move::new(kind, step)));
                self.complete_kinds |= u8::from(*seen == ALL_MOVES[kind as usize]) << kind as u8;
            }
        }
    }
}

impl MoveSet {
    #[inline(always)]
    fn insert(&mut self, Move { rows, columns, .. }: Move) {
        self.0[(rows + 7) as usize] |= 1 << (columns + 7);
    }

    fn insert_moves(&mut self, other: Self) {
        for (bits, other_bits) in self.0.iter_mut().zip(other.0) {
            *bits |= other_bits;
        }
    }

    fn contains(&self, Move { rows, columns, .. }: Move) -> bool {
        self.0[(rows + 7) as usize] >> (columns + 7) & 1 == 1
    }
}
