//! Boards for the boundary tests, which random generation almost never produces.

use std::collections::HashSet;

use super::{Recipe, Rng, pad_case};
use crate::chess::{Case, Kind, Move, Piece, Square, Step};

/// Returns boards that maximize each quantity that a solver might use as an array size, within the
/// limits of `recipe`.
pub(crate) fn generate_boundary_cases(recipe: &Recipe, rng: &mut Rng) -> Vec<Case> {
    let moves: Vec<Move> =
        recipe.kinds.iter().flat_map(|&kind| Move::iter_for_kind(kind)).collect();
    let mut boards: Vec<Vec<Piece>> = Vec::new();
    for &kind in &recipe.kinds {
        let piece = Piece { square: Square::CENTER, kind };
        let targets = kind.get_steps().iter().filter_map(|&step| Square::CENTER.apply_step(step));
        boards.push([piece].into_iter().chain(place_random_kinds(targets, recipe, rng)).collect());
        for distance in [1, 3] {
            boards.push([vec![piece], place_center_attackers(distance, &moves, rng)].concat());
        }
        boards.push(Square::all().map(|square| Piece { square, kind }).collect());
    }
    // The first row, the first column and the two long diagonals.
    for (first, stride) in [(0, 1), (0, 8), (0, 9), (7, 7)] {
        let line = (0..8).map(|index| Square::from_index(first + index * stride));
        boards.push(place_random_kinds(line, recipe, rng));
    }

    let mut seen = HashSet::new();
    let truncated = boards
        .into_iter()
        .map(|pieces| Case::from_pieces(pieces.into_iter().take(*recipe.pieces.end())));
    truncated
        .filter(|case| seen.insert(case.board()))
        .filter_map(|case| pad_case(&case, recipe, rng))
        .collect()
}

fn place_random_kinds(
    squares: impl Iterator<Item = Square>,
    recipe: &Recipe,
    rng: &mut Rng,
) -> Vec<Piece> {
    squares.map(|square| Piece { square, kind: rng.choose_element(&recipe.kinds) }).collect()
}

/// Returns up to 16 pieces that attack [`Square::CENTER`] by one of `moves`: one for each knight
/// jump, and one at `distance` in each direction.
fn place_center_attackers(distance: i8, moves: &[Move], rng: &mut Rng) -> Vec<Piece> {
    let mut attackers = Vec::new();
    for step in Step::DIRECTIONS.map(|step| step.scale_by(distance)).into_iter().chain(Step::JUMPS)
    {
        let capable_kinds: Vec<Kind> = moves
            .iter()
            .filter(|capture_move| capture_move.to_step() == step)
            .map(|capture_move| capture_move.kind)
            .collect();
        if !capable_kinds.is_empty()
            && let Some(square) = Square::CENTER.apply_step(step.scale_by(-1))
        {
            attackers.push(Piece { square, kind: rng.choose_element(&capable_kinds) });
        }
    }
    attackers
}

/// Returns cases that a memoizing solver might confuse with `case`: the case itself, its pieces in
/// reverse order, its seven other symmetries, and other `kinds` on the same squares.
pub(crate) fn generate_similar_cases(case: &Case, kinds: &[Kind]) -> Vec<Case> {
    let iter_pieces = || case.pieces().iter().copied();
    let mut boards = vec![case.clone(), Case::from_pieces(iter_pieces().rev())];
    for is_transposed in [false, true] {
        // XOR with 7 mirrors a row or column index.
        for mirror in [0, 0o07, 0o70, 0o77] {
            let transform_piece = |Piece { square, kind }| {
                let transposed = usize::from(square.column() * 8 + square.row());
                let index = if is_transposed { transposed } else { square.index() };
                Piece { square: Square::from_index(index ^ mirror), kind }
            };
            boards.push(Case::from_pieces(iter_pieces().map(transform_piece)));
        }
    }
    let rotate_kind = |piece: Piece| {
        let next_kind = kinds.iter().find(|&&kind| kind > piece.kind);
        Piece { kind: *next_kind.unwrap_or(&kinds[0]), ..piece }
    };
    boards.push(Case::from_pieces(iter_pieces().map(rotate_kind)));
    // The same multiset of kinds, assigned to the squares in reverse order.
    let swapped = iter_pieces()
        .zip(iter_pieces().rev())
        .map(|(piece, other)| Piece { kind: other.kind, ..piece });
    boards.push(Case::from_pieces(swapped));
    boards
}
