//! A verbatim copy of the first two Rust examples in `docs/guide.md`, with the oracle as `my_solver`.

use proptest::prelude::*;

fn count_captures(case: &onemove::Case) -> u32 {
    let mut grid = [['.'; 8]; 8];
    for piece in case.pieces() {
        // B7-K is in row 1 and column 6. Pawns capture towards higher rows.
        grid[piece.square.row() as usize][piece.square.column() as usize] = piece.kind.letter();
    }
    my_solver::count_captures(&grid)
}

#[test]
fn solver_passes_stress_test() {
    onemove::stress::assert_case_solver(count_captures);
}

proptest! {
    #[test]
    fn solver_matches_reference(case in onemove::strategy::cases()) {
        prop_assert_eq!(count_captures(&case), case.board().count());
    }
}

use onemove::Kind;
use onemove::generate::Recipe;
use onemove::stress::Hunt;

#[test]
fn solver_passes_small_set() {
    let recipe =
        Recipe { pieces: 1..=10, kinds: vec![Kind::King, Kind::Pawn], ..Recipe::default() };
    Hunt { recipe, ..Hunt::default() }.assert_case(count_captures);
}

mod my_solver {
    pub fn count_captures(grid: &[[char; 8]; 8]) -> u32 {
        let mut pieces = Vec::new();
        for (row, letters) in (0..).zip(grid) {
            for (column, &letter) in (0..).zip(letters) {
                if letter != '.' {
                    pieces.push((row, column, letter as u8));
                }
            }
        }
        crate::oracle::list_captures(&pieces).count() as u32
    }
}
