//! The adversarial test file (`Shape::Traps`): one file within the problem's limits, on which every
//! common solver bug produces a wrong answer.
//!
//! A bug that overcounts and a bug that undercounts could cancel out. The boards are therefore
//! sparse, and most contain either only legal captures or only near misses.

use super::adversarial_subtask;
use super::recipe::Recipe;
use super::rng::Rng;
use super::shapes::{CORNERS, draw_random_pieces, get_wraparound_squares};
use crate::chess::{Board, Case, Kind, Move, Piece, Square, Step};

/// The maximum number of targets on a board that covers moves.
const MAX_TARGETS: usize = 7;

/// Returns the cases of the file for `recipe`, in an order that `seed` determines.
pub(super) fn generate_cases(seed: u64, recipe: &Recipe) -> Vec<Case> {
    let kinds = &recipe.kinds[..];
    // Stream 0 is free, because numbered cases use streams 1 and above.
    let mut builder =
        CaseBuilder { rng: Rng::new(seed, 0), kinds, next_kind_index: 0, cases: Vec::new() };
    for &kind in kinds {
        builder.next_kind_index = builder.rng.draw_integer(kinds.len());
        builder.add_move_cases(kind);
        builder.add_near_miss_cases(kind);
        builder.add_corner_cases(kind);
    }
    let CaseBuilder { mut rng, mut cases, .. } = builder;
    if recipe.pieces != (1..=Square::COUNT) {
        return adversarial_subtask::fit_to_piece_range(&cases, recipe, &mut rng);
    }

    // Full boards of queens or kings have the maximum answer. The answer for knights also overflows
    // a byte.
    for kind in [Kind::Queen, Kind::King, Kind::Knight] {
        if kinds.contains(&kind) {
            cases.push(Case::from_pieces(Square::all().map(|square| Piece { square, kind })));
        }
    }
    cases
        .extend([1, Square::COUNT].map(|piece_count| {
            Case::from_pieces(draw_random_pieces(&mut rng, piece_count, kinds))
        }));
    assert!(
        cases.len() <= Case::MOST_IN_A_FILE,
        "the fixed cases must fit in one file for any set of kinds"
    );
    while cases.len() < Case::MOST_IN_A_FILE {
        let piece_count = 8 + rng.draw_integer(40);
        cases.push(Case::from_pieces(draw_random_pieces(&mut rng, piece_count, kinds)));
    }
    rng.shuffle_slice(&mut cases);
    cases
}

struct CaseBuilder<'a> {
    rng: Rng,
    kinds: &'a [Kind],
    /// A round-robin index into `kinds` for the other pieces, so that every kind occurs as a target
    /// and as a blocker.
    next_kind_index: usize,
    cases: Vec<Case>,
}

impl CaseBuilder<'_> {
    /// Adds a case with `kind` on `square` and a piece on each unoccupied square of `others`.
    fn add_case(&mut self, kind: Kind, square: Square, others: impl IntoIterator<Item = Square>) {
        let mut board = Board::from_pieces([Piece { square, kind }]);
        let mut pieces = vec![Piece { square, kind }];
        for square in others {
            let piece = Piece { square, kind: self.kinds[self.next_kind_index % self.kinds.len()] };
            if board.place(piece).is_ok() {
                pieces.push(piece);
                self.next_kind_index += 1;
            }
        }
        self.cases.push(Case::from_pieces(pieces));
    }

    /// Adds a case with `kind` on [`Square::CENTER`] and a piece at each offset in `steps`.
    fn add_centered_case(&mut self, kind: Kind, steps: impl IntoIterator<Item = Step>) {
        let others = steps.into_iter().filter_map(|step| Square::CENTER.apply_step(step));
        self.add_case(kind, Square::CENTER, others);
    }

    /// Adds a small set of cases in which every move of `kind` occurs as a capture. A pawn's moves
    /// are repeated until it has captured every kind.
    fn add_move_cases(&mut self, kind: Kind) {
        // The boards are the same for every seed, up to reflection.
        let flips = [0, 0o07, 0o70, 0o77];
        let flip = self.rng.choose_element(if kind == Kind::Pawn { &flips[..2] } else { &flips });
        let flip_square = |square: Square| Square::from_index(square.index() ^ flip);
        let round_count = if kind == Kind::Pawn { self.kinds.len().div_ceil(2) } else { 1 };
        for _ in 0..round_count {
            let mut missing: Vec<Step> = Move::iter_for_kind(kind).map(Move::to_step).collect();
            // Prefer long moves, because few squares can be their origin.
            let score_choice = |(_, steps): &(Square, Vec<Step>)| {
                steps.iter().map(|step| 1 << (2 * step.get_king_distance())).sum::<u64>()
            };
            while !missing.is_empty() {
                let choices =
                    Square::all().map(|square| (square, select_longest_steps(square, &missing)));
                let (square, steps) =
                    choices.max_by_key(score_choice).expect("`Square::all` is not empty");
                missing.retain(|step| !steps.contains(step));
                let targets = steps.iter().filter_map(|&step| square.apply_step(step));
                self.add_case(kind, flip_square(square), targets.map(flip_square));
            }
        }
    }

    /// Adds cases with pieces that `kind` cannot capture: in an illegal direction, behind a
    /// blocker, or one square out of range.
    fn add_near_miss_cases(&mut self, kind: Kind) {
        let legal_steps: Vec<Step> = Move::iter_for_kind(kind).map(Move::to_step).collect();
        let (directions, other_directions): (Vec<Step>, Vec<Step>) =
            Step::DIRECTIONS.iter().partition(|step| legal_steps.contains(step));
        let doubled = Step::DIRECTIONS.map(|step| step.scale_by(2));
        match kind {
            Kind::King => self.add_centered_case(kind, doubled),
            Kind::Pawn => {
                let illegal_steps =
                    directions.iter().flat_map(|step| [step.scale_by(2), step.scale_by(-1)]);
                self.add_centered_case(kind, illegal_steps);
                self.add_centered_case(
                    kind,
                    other_directions.into_iter().filter(|step| step.is_straight()),
                );
            }
            Kind::Knight => {
                // A knight jumps over adjacent pieces and does not capture them.
                let jump = self.rng.choose_element(&Step::JUMPS);
                self.add_centered_case(kind, other_directions.into_iter().chain([jump]));
                let extended_jumps = Step::JUMPS.map(|jump| Step {
                    rows: jump.rows + jump.rows / 2,
                    columns: jump.columns + jump.columns / 2,
                });
                let two_jumps = Step::JUMPS.map(|jump| jump.scale_by(2));
                self.add_centered_case(
                    kind,
                    extended_jumps.into_iter().chain(doubled).chain(two_jumps),
                );
            }
            Kind::Queen | Kind::Rook | Kind::Bishop => {
                // List the blockers first, so that the round-robin assignment gives them every
                // kind.
                for (directions, blocker) in
                    directions.chunks(4).flat_map(|directions| [(directions, 1), (directions, 2)])
                {
                    let scale_directions =
                        |distance| directions.iter().map(move |step| step.scale_by(distance));
                    self.add_centered_case(
                        kind,
                        scale_directions(blocker).chain(scale_directions(3)),
                    );
                    self.next_kind_index += 2;
                }
                if !other_directions.is_empty() {
                    self.add_centered_case(kind, other_directions);
                }
            }
        }
        if kind != Kind::Knight {
            self.add_centered_case(kind, Step::JUMPS);
        }
    }

    /// Adds a case for each corner, with `kind`, one legal target, and pieces on the squares that a
    /// wraparound bug would reach.
    fn add_corner_cases(&mut self, kind: Kind) {
        let steps: Vec<Step> = Move::iter_for_kind(kind)
            .map(Move::to_step)
            .filter(|step| kind.get_steps().contains(step))
            .collect();
        for corner in Square::iter_mask(CORNERS) {
            let target = steps.iter().find_map(|&step| corner.apply_step(step));
            let wrapped_targets = steps
                .iter()
                .filter(|&&step| corner.apply_step(step).is_none())
                .flat_map(|&step| get_wraparound_squares(corner, step));
            self.add_case(kind, corner, target.into_iter().chain(wrapped_targets));
        }
    }
}

/// Returns the longest of `steps` in each direction that stays on the board from `square`, up to
/// [`MAX_TARGETS`] in total.
fn select_longest_steps(square: Square, steps: &[Step]) -> Vec<Step> {
    let is_same_direction =
        |a: Step, b: Step| a.scale_by(b.get_king_distance()) == b.scale_by(a.get_king_distance());
    let mut selected_steps: Vec<Step> = Vec::new();
    // Within each direction, `steps` is sorted by ascending length.
    for &step in steps.iter().rev().filter(|&&step| square.apply_step(step).is_some()) {
        if selected_steps.len() < MAX_TARGETS
            && !selected_steps.iter().any(|&other| is_same_direction(step, other))
        {
            selected_steps.push(step);
        }
    }
    selected_steps
}
