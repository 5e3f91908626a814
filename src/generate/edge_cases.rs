//! Edge cases: about a thousand boards, each of which targets a common solver bug.

use super::{CORNERS, Recipe, Rng, choose_origin_square, get_wraparound_squares};
use crate::chess::{Case, Kind, Piece, Square, Step};

/// Returns the edge cases that `recipe` allows. The dense boards, which have the widest coverage,
/// come first; `seed` determines the order of the rest.
pub(crate) fn generate_edge_cases(seed: u64, recipe: &Recipe) -> Vec<Case> {
    // Stream 0 is free, because numbered cases use streams 1 and above.
    let mut builder =
        CaseBuilder { rng: Rng::new(seed, 0), kinds: &recipe.kinds, cases: Vec::new() };
    for &kind in &recipe.kinds {
        builder.add_dense_cases(kind);
    }
    let dense_case_count = builder.cases.len();
    for &kind in &recipe.kinds {
        builder.add_range_cases(kind);
        builder.add_corner_cases(kind);
        builder.add_wraparound_cases(kind);
    }
    let CaseBuilder { mut rng, mut cases, .. } = builder;
    rng.shuffle_slice(&mut cases[dense_case_count..]);

    cases.retain(|case| recipe.pieces.contains(&case.pieces().len()));
    for case in &mut cases {
        if recipe.sorted { case.sort_pieces() } else { rng.shuffle_slice(case.pieces_mut()) }
    }
    cases
}

struct CaseBuilder<'a> {
    rng: Rng,
    kinds: &'a [Kind],
    cases: Vec<Case>,
}

impl CaseBuilder<'_> {
    /// Adds a case with `kind` on `square` and a piece of a random kind on each of `others`.
    fn add_case(&mut self, kind: Kind, square: Square, others: impl IntoIterator<Item = Square>) {
        let others = others
            .into_iter()
            .map(|square| Piece { square, kind: self.rng.choose_element(self.kinds) });
        self.cases.push(Case::from_pieces(others.chain([Piece { square, kind }])));
    }

    /// Adds a full board of `kind`, which has the maximum answer for kings and queens. Also adds
    /// `kind` in each corner and in the center, with every square one step or one jump away
    /// occupied.
    fn add_dense_cases(&mut self, kind: Kind) {
        self.cases.push(Case::from_pieces(Square::all().map(|square| Piece { square, kind })));
        for square in Square::iter_mask(CORNERS).chain(Square::new(3, 4)) {
            self.add_case(kind, square, iter_neighbors(square));
        }
    }

    /// Adds a case for a target in each direction and at each knight jump, whether or not `kind`
    /// can capture it. Along a slider's rays, covers every target distance and every blocker
    /// position.
    fn add_range_cases(&mut self, kind: Kind) {
        for jump in Step::JUMPS {
            let square = choose_origin_square(&mut self.rng, jump);
            self.add_case(kind, square, square.apply_step(jump));
        }
        for direction in Step::DIRECTIONS {
            let can_slide = kind.can_slide_along(direction);
            for distance in 1..=if can_slide { 7 } else { 2 } {
                // A `blocker` distance of 0 means no blocker.
                for blocker in 0..if can_slide { distance } else { 1 } {
                    let square = choose_origin_square(&mut self.rng, direction.scale_by(distance));
                    let offsets = [blocker, distance].into_iter().filter(|&offset| offset > 0);
                    let others =
                        offsets.flat_map(|offset| square.apply_step(direction.scale_by(offset)));
                    self.add_case(kind, square, others);
                }
            }
        }
    }

    /// Adds cases with `kind` alone in each corner, capturing from the corner, and capturing into
    /// it.
    fn add_corner_cases(&mut self, kind: Kind) {
        for corner in Square::iter_mask(CORNERS) {
            self.add_case(kind, corner, None);
            for square in kind.get_steps().iter().flat_map(|&step| corner.apply_step(step)) {
                self.add_case(kind, corner, [square]);
                self.add_case(kind, square, [corner]);
            }
        }
    }

    /// Adds cases in which each step of `kind` crosses each edge that it can cross, with a target
    /// on the square that a wraparound bug would reach.
    fn add_wraparound_cases(&mut self, kind: Kind) {
        for &step in kind.get_steps() {
            let find_exit_squares = |component: Step| {
                Square::all().filter(move |square| square.apply_step(component).is_none())
            };
            for edge in
                [Step { rows: 0, ..step }, Step { columns: 0, ..step }].map(find_exit_squares)
            {
                let edge: Vec<Square> = edge.collect();
                if !edge.is_empty() {
                    let square = self.rng.choose_element(&edge);
                    let targets = Square::build_mask(get_wraparound_squares(square, step));
                    for target in Square::iter_mask(targets) {
                        self.add_case(kind, square, [target]);
                    }
                }
            }
        }
    }
}

/// Returns the squares that are one king move or one knight jump from `square`.
fn iter_neighbors(square: Square) -> impl Iterator<Item = Square> {
    Step::DIRECTIONS.into_iter().chain(Step::JUMPS).flat_map(move |step| square.apply_step(step))
}
