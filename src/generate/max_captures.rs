//! The search for the board with the most captures, given a piece count and a set of kinds.

use super::rng::Rng;
use crate::chess::{Board, Case, Kind, Piece, Square};

/// Returns the case with the most captures that the search finds among boards of `piece_count`
/// pieces of `kinds`, sorted by square. The result is deterministic. For 64 pieces it is optimal,
/// because each piece's kind can then be chosen independently.
///
/// The search uses simulated annealing: it changes one piece at a time, and accepts a worse board
/// with decreasing probability.
pub(crate) fn find_max_capture_case(piece_count: usize, kinds: &[Kind]) -> Case {
    const RESTART_COUNT: u64 = 6;
    let mut best = anneal_board(piece_count, kinds, Rng::new(0, RESTART_COUNT - 1));
    // On a tie, the restart with the highest index wins.
    for restart in (0..RESTART_COUNT - 1).rev() {
        if best.count() as usize == Board::MAX_CAPTURES {
            break;
        }
        let candidate = anneal_board(piece_count, kinds, Rng::new(0, restart));
        if candidate.count() > best.count() {
            best = candidate;
        }
    }
    Case::from_pieces(best.pieces())
}

fn anneal_board(piece_count: usize, kinds: &[Kind], mut rng: Rng) -> Board {
    const ITERATION_COUNT: usize = 8000;
    let mut pieces: Vec<_> =
        Square::all().take(piece_count).map(|square| Piece { square, kind: kinds[0] }).collect();
    let mut board = Board::from_pieces(pieces.iter().copied());
    let mut count = board.count();
    let mut best = (count, board);
    for iteration in 0..ITERATION_COUNT {
        let selected = &mut pieces[rng.draw_integer(piece_count)];
        let mut candidate = board.with_square_cleared(selected.square);
        let mut piece = Piece {
            square: Square::from_index(rng.draw_integer(Square::COUNT)),
            kind: rng.choose_element(kinds),
        };
        if candidate.place(piece).is_err() {
            piece.square = selected.square;
            candidate.place(piece).expect("the square has just been cleared");
        }
        // Accept a worse board only if an independent draw succeeds for each lost capture.
        let temperature = (ITERATION_COUNT * 3 / 4).saturating_sub(iteration);
        let candidate_count = candidate.count();
        if (candidate_count..count).all(|_| rng.draw_integer(3 * ITERATION_COUNT) < temperature) {
            board = candidate;
            count = candidate_count;
            *selected = piece;
            if count >= best.0 {
                best = (count, board);
            }
        }
    }
    best.1
}
