//! Padding of a case to the minimum piece count of a configuration.

use super::recipe::Recipe;
use super::rng::Rng;
use crate::chess::{Case, Piece, Square};

/// Returns `case` padded with random pieces to the minimum of `recipe.pieces`. No added piece lies
/// between the first piece and another original piece, so the first piece's captures are preserved.
/// Returns `None` if `case` is empty or too few squares are free.
pub(crate) fn pad_case(case: &Case, recipe: &Recipe, rng: &mut Rng) -> Option<Case> {
    let missing_count = recipe.pieces.start().saturating_sub(case.pieces().len());
    let first = case.pieces().first()?.square;
    let mut reserved = 0;
    for piece in case.pieces() {
        reserved |= piece.square.to_mask() | first.get_between_mask(piece.square);
    }
    let mut free: Vec<Square> = Square::iter_mask(!reserved).collect();
    rng.shuffle_slice(&mut free);
    let added = free
        .get(..missing_count)?
        .iter()
        .map(|&square| Piece { square, kind: rng.choose_element(&recipe.kinds) });
    Some(Case::from_pieces(case.pieces().iter().copied().chain(added)))
}
