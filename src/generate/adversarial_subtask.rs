//! The adversarial test file for a subtask that restricts the piece count.
//!
//! Splitting the standard adversarial cases to fit the limit can produce more cases than a file
//! allows. Cases that cover every move then have priority, and the other cases fill the remaining
//! slots.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::max_captures::find_max_capture_case;
use super::padding::pad_case;
use super::recipe::Recipe;
use super::rng::Rng;
use super::shapes::{choose_origin_square, draw_random_pieces};
use crate::chess::{Case, Move, Piece};

/// Returns one file of cases derived from `boards`, with piece counts in `recipe.pieces`. The first
/// piece of each board is the piece under test.
pub(super) fn fit_to_piece_range(boards: &[Case], recipe: &Recipe, rng: &mut Rng) -> Vec<Case> {
    let (min_pieces, max_pieces) = recipe.pieces.clone().into_inner();
    let split_cases = boards.iter().flat_map(|board| split_case(board, max_pieces));
    let mut candidates: Vec<Case> =
        split_cases.filter_map(|board| pad_case(&board, recipe, rng)).collect();
    rng.shuffle_slice(&mut candidates);

    let mut cases = vec![find_max_capture_case(max_pieces, &recipe.kinds)];
    cases.extend(
        [min_pieces, max_pieces].map(|piece_count| {
            Case::from_pieces(draw_random_pieces(rng, piece_count, &recipe.kinds))
        }),
    );
    let pairs = if max_pieces > 1 { generate_capture_cases(recipe, rng) } else { Vec::new() };
    cases.extend(select_move_cover(candidates.iter().chain(&pairs)));
    candidates.retain(|candidate| !cases.contains(candidate));
    cases.extend(candidates);
    cases.truncate(Case::MOST_IN_A_FILE);
    while cases.len() < Case::MOST_IN_A_FILE {
        let piece_count = min_pieces + rng.draw_integer(max_pieces - min_pieces + 1);
        cases.push(Case::from_pieces(draw_random_pieces(rng, piece_count, &recipe.kinds)));
    }
    rng.shuffle_slice(&mut cases);
    cases
}

/// Splits `board` into cases of at most `max_pieces` pieces, each with its first piece and a subset
/// of the others.
fn split_case(board: &Case, max_pieces: usize) -> Vec<Case> {
    let first = board.pieces()[0];
    let mut others = board.pieces()[1..].to_vec();
    if max_pieces == 1 || others.is_empty() {
        return vec![Case::from_pieces([first])];
    }
    // Sort by direction, so that a blocker is adjacent in the list to the piece that it blocks.
    others.sort_by_key(|Piece { square, .. }| {
        (square.row().cmp(&first.square.row()), square.column().cmp(&first.square.column()))
    });
    others
        .chunks(max_pieces - 1)
        .map(|subset| Case::from_pieces([first].into_iter().chain(subset.iter().copied())))
        .collect()
}

/// Returns a case for each combination of move and target kind, omitting those that cannot be
/// padded to `recipe.pieces`.
fn generate_capture_cases(recipe: &Recipe, rng: &mut Rng) -> Vec<Case> {
    let mut boards = Vec::new();
    for capture_move in recipe.kinds.iter().flat_map(|&kind| Move::iter_for_kind(kind)) {
        for &kind in &recipe.kinds {
            let attacker = Piece {
                square: choose_origin_square(rng, capture_move.to_step()),
                kind: capture_move.kind,
            };
            let target = attacker
                .square
                .apply_step(capture_move.to_step())
                .map(|square| Piece { square, kind });
            boards.extend(pad_case(
                &Case::from_pieces([attacker].into_iter().chain(target)),
                recipe,
                rng,
            ));
        }
    }
    boards
}

/// Returns a subset of `boards` that covers all of their moves. Uses greedy set cover: it
/// repeatedly selects the first board with the most uncovered moves.
fn select_move_cover<'a>(boards: impl Iterator<Item = &'a Case>) -> Vec<Case> {
    let mut uncovered: Vec<(&Case, HashSet<Move>)> =
        boards.map(|case| (case, case.board().captures().map(Move::from).collect())).collect();
    let mut selected_cases = Vec::new();
    while let Some((best, moves)) =
        uncovered.iter().min_by_key(|(_, moves)| Reverse(moves.len())).cloned()
        && !moves.is_empty()
    {
        selected_cases.push(best.clone());
        for (_, others) in &mut uncovered {
            others.retain(|capture_move| !moves.contains(capture_move));
        }
    }
    selected_cases
}
