//! The piece placement algorithm of each shape.

use super::rng::{Fraction, Rng};
use crate::chess::{Kind, Piece, Square, Step};

/// The bitboard of the four corner squares.
pub(crate) const CORNERS: u64 = 0x8100_0000_0000_0081;
/// The bitboard of the 28 squares on the edges of the board.
const BORDER: u64 = 0xff81_8181_8181_81ff;

/// Scratch storage for the pieces of one case.
pub(super) type PieceArray = [Piece; Square::COUNT];

const SQUARE_PAIR_COUNT: u64 = 64 * 63 / 2;

/// Returns `piece_count` pieces of random `kinds` on distinct random squares, by a partial
/// Fisher-Yates shuffle.
#[inline(always)]
pub(super) fn draw_random_pieces(
    rng: &mut Rng,
    piece_count: usize,
    kinds: &[Kind],
) -> impl ExactSizeIterator<Item = Piece> {
    // Make all draws first, in fixed-length loops that the compiler vectorizes. Each RNG output
    // yields four bytes: an index into `squares` and an index into `kinds` for each of two pieces.
    const WORDS_PER_GROUP: usize = 8;
    let mut draws = [[0; 4]; Square::COUNT / 2];
    let groups = draws
        .as_chunks_mut::<WORDS_PER_GROUP>()
        .0
        .iter_mut()
        .take(piece_count.div_ceil(2 * WORDS_PER_GROUP));
    for (group, draws) in groups.enumerate() {
        for (word, draw) in draws.iter_mut().enumerate() {
            let draw_indices = |mut fraction: Fraction, piece_index: usize| {
                let square = piece_index + fraction.extract_integer(Square::COUNT - piece_index);
                (square | fraction.extract_integer(kinds.len()) << 8) as u32
            };
            let [first, second] = rng.draw_fractions();
            let piece_index = 2 * (group * WORDS_PER_GROUP + word);
            *draw = (draw_indices(first, piece_index)
                | draw_indices(second, piece_index + 1) << 16)
                .to_le_bytes();
        }
    }
    let mut squares: [Square; Square::COUNT] = std::array::from_fn(Square::from_index);
    (0..piece_count.min(Square::COUNT)).map(move |piece_index| {
        let [selected_index, kind] =
            draws.as_flattened().as_chunks().0[piece_index].map(usize::from);
        let skipped = squares[piece_index];
        let square = std::mem::replace(&mut squares[selected_index % Square::COUNT], skipped);
        Piece { square, kind: kinds[kind] }
    })
}

/// Writes `piece_count` pieces to `scratch`: a slider, a target at a random distance, optionally a
/// blocker, and then pieces on the slider's other rays.
#[inline(always)]
pub(super) fn place_line_pieces(
    rng: &mut Rng,
    piece_count: usize,
    kinds: &[Kind],
    scratch: &mut PieceArray,
) {
    // `kinds` is sorted, so the sliders are contiguous.
    let sliders = &kinds[usize::from(kinds[0] == Kind::King)..];
    let slider =
        rng.choose_element(&sliders[..sliders.iter().take_while(|kind| kind.is_slider()).count()]);
    let direction = rng.sample_with_rejection(|mut fraction| {
        let direction = fraction.extract_integer(Step::DIRECTIONS.len());
        (direction, slider.can_slide_along(Step::DIRECTIONS[direction]))
    });
    let step = Step::DIRECTIONS[direction].scale_by(1 + rng.draw_integer(7) as i8);
    let from = choose_origin_square(rng, step);
    let target =
        Square::from_index(from.index().wrapping_add_signed(step.to_index_offset().into()));
    let path = from.get_ray_mask(direction) ^ target.get_ray_mask(direction) ^ target.to_mask();
    let lines = (0..Step::DIRECTIONS.len())
        .fold(0, |lines, direction| lines | from.get_ray_mask(direction));

    let mut placer = PiecePlacer::new(piece_count, kinds, scratch);
    placer.place_piece(Piece { square: from, kind: slider });
    placer.place_piece_in_mask(rng, target.to_mask());
    let has_blocker = rng.draw_integer(2) == 1;
    placer.place_piece_in_mask(rng, if has_blocker { path } else { 0 });
    placer.place_remaining_pieces(rng, [lines & !path, !path]);
}

/// Writes `piece_count` pieces to `scratch`: corner pieces or a pair that wraps around an edge, and
/// then pieces on the border.
#[inline(always)]
pub(super) fn place_edge_pieces(
    rng: &mut Rng,
    piece_count: usize,
    kinds: &[Kind],
    scratch: &mut PieceArray,
) {
    let mut placer = PiecePlacer::new(piece_count, kinds, scratch);
    if rng.draw_integer(3) == 0 {
        let corner_count = 1 + rng.draw_integer(4);
        for _ in 0..corner_count {
            placer.place_piece_in_mask(rng, CORNERS);
        }
    } else {
        let kind = rng.choose_element(kinds);
        const EXIT_MASKS: [[u64; 8]; 2] =
            [compute_exit_masks(Kind::King), compute_exit_masks(Kind::Knight)];
        let exit_masks = &EXIT_MASKS[usize::from(kind == Kind::Knight)];
        let (square, step) = rng.sample_with_rejection(|mut fraction| {
            let square = Square::from_index(fraction.extract_integer(Square::COUNT));
            let step = fraction.extract_integer(8);
            ((square, step), exit_masks[step] & square.to_mask() != 0)
        });
        let step = kind.get_steps()[step];
        placer.place_piece(Piece { square, kind });
        let wrapped_target = rng.choose_element(&get_wraparound_squares(square, step));
        placer.place_piece_in_mask(rng, wrapped_target.to_mask());
    }
    placer.place_remaining_pieces(rng, [BORDER]);
}

/// Returns, for each step of `kind`, the bitboard of the squares from which that step leaves the
/// board.
const fn compute_exit_masks(kind: Kind) -> [u64; 8] {
    let mut masks = [0; 8];
    let mut i = 0;
    while i < 8 * Square::COUNT {
        let square = Square::from_index(i / 8);
        masks[i % 8] |=
            if square.apply_step(kind.get_steps()[i % 8]).is_none() { square.to_mask() } else { 0 };
        i += 1;
    }
    masks
}

pub(super) fn count_pairs(kinds: &[Kind]) -> u64 {
    SQUARE_PAIR_COUNT * (kinds.len() as u64).pow(2)
}

/// Writes the two-piece board with index `number` to `scratch`. Pairs are enumerated with a large
/// stride, so that even a short prefix of the sequence is well distributed.
pub(super) fn place_pair(seed: u64, number: u64, kinds: &[Kind], scratch: &mut PieceArray) {
    // Coprime to every possible pair count.
    const STRIDE: u64 = 44_851;
    let count = count_pairs(kinds);
    let index = (seed % count + number % count * STRIDE) % count;
    let kind_pair = (index / SQUARE_PAIR_COUNT) as usize;
    let squares = (index % SQUARE_PAIR_COUNT) as usize;
    // On a ring of 64 squares, each unordered pair is a start index and a gap of at most 32.
    let start = squares % Square::COUNT;
    let gap = 1 + squares / Square::COUNT;
    scratch[0] = Piece { square: Square::from_index(start), kind: kinds[kind_pair % kinds.len()] };
    scratch[1] =
        Piece { square: Square::from_index(start + gap), kind: kinds[kind_pair / kinds.len()] };
}

/// Returns the squares that an off-board `step` from `from` reaches in three kinds of incorrect
/// solver: with a flat row-major array, with a flat column-major array, and with both coordinates
/// reduced modulo 8.
#[inline]
pub(crate) fn get_wraparound_squares(from: Square, step: Step) -> [Square; 3] {
    let (row, column) = (from.row() as i8 + step.rows, from.column() as i8 + step.columns);
    let wrap_square =
        |row: i8, column: i8| Square::from_index(((row & 7) * 8 + (column & 7)) as usize);
    [
        wrap_square(row + (column >> 3), column),
        wrap_square(row, column + (row >> 3)),
        wrap_square(row, column),
    ]
}

/// Returns a random square from which `step` stays on the board.
#[inline(always)]
pub(crate) fn choose_origin_square(rng: &mut Rng, step: Step) -> Square {
    let mut draw_coordinate = |delta: i8| {
        (-delta).max(0) as usize + rng.draw_integer(8 - usize::from(delta.unsigned_abs()))
    };
    Square::from_index(draw_coordinate(step.rows) * 8 + draw_coordinate(step.columns))
}

/// Writes pieces on distinct squares to `scratch`, up to `piece_count`.
struct PiecePlacer<'a> {
    piece_count: usize,
    kinds: &'a [Kind],
    scratch: &'a mut PieceArray,
    len: usize,
    free: u64,
}

impl<'a> PiecePlacer<'a> {
    #[inline(always)]
    fn new(piece_count: usize, kinds: &'a [Kind], scratch: &'a mut PieceArray) -> Self {
        Self { piece_count: piece_count.min(Square::COUNT), kinds, scratch, len: 0, free: u64::MAX }
    }

    #[inline(always)]
    fn place_piece(&mut self, piece: Piece) {
        self.scratch[self.len] = piece;
        self.free &= !piece.square.to_mask();
        self.len += 1;
    }

    /// Returns a piece of a random kind on the first square of `squares` at or after a random
    /// index, wrapping around.
    #[inline(always)]
    fn draw_piece(&self, rng: &mut Rng, squares: u64) -> Piece {
        let [mut fraction, _] = rng.draw_fractions();
        let start = fraction.extract_integer(Square::COUNT);
        let kind = fraction.extract_integer(self.kinds.len());
        let offset = squares.rotate_right(start as u32).trailing_zeros();
        Piece { square: Square::from_index(start + offset as usize), kind: self.kinds[kind] }
    }

    /// Places a piece on a free square of `mask`. If there is no such square or the case is full,
    /// does nothing and does not advance `rng`.
    #[inline(always)]
    fn place_piece_in_mask(&mut self, rng: &mut Rng, mask: u64) {
        if self.len < self.piece_count && mask & self.free != 0 {
            self.place_piece(self.draw_piece(rng, mask & self.free));
        }
    }

    /// Places each remaining piece in the first of `masks` that has a free square, or else on any
    /// free square.
    #[inline(always)]
    fn place_remaining_pieces<const N: usize>(mut self, rng: &mut Rng, masks: [u64; N]) {
        for mask in masks {
            // Compute the iteration count up front, so that the loop condition does not depend on
            // the previous draw.
            let mut squares = mask & self.free;
            for _ in 0..(squares.count_ones() as usize).min(self.piece_count - self.len) {
                let piece = self.draw_piece(rng, squares);
                squares ^= piece.square.to_mask();
                self.place_piece(piece);
            }
        }
        while self.len < self.piece_count {
            self.place_piece(self.draw_piece(rng, self.free));
        }
    }
}
