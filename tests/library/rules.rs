//! The capture rules at every SIMD level, compared with the oracle and with `cozy-chess`.

use onemove::{Board, Options, VectorLevel};
use rayon::prelude::*;

use crate::assertions::assert_text_eq;
use crate::helpers::generate_random_cases;
use crate::oracle::{self, KINDS, Piece};

fn assert_answers_match_oracle(cases: &[Vec<Piece>]) {
    let (input, expected) = (oracle::format_input(cases), oracle::format_answers(cases));
    for level in VectorLevel::available() {
        let mut actual = Vec::new();
        onemove::solve(&input, &mut actual, &Options::default().vector_level(level)).unwrap();
        assert_text_eq(actual, &expected, &level.to_string());
    }
}

/// Returns every piece whose square index is at least `min_index`, with that index.
fn list_pieces(min_index: i8) -> impl Iterator<Item = (i8, Piece)> {
    (min_index..64).flat_map(|index| KINDS.map(|kind| (index, (index / 8, index % 8, kind))))
}

/// Returns every case of two pieces whose square indices are at least `min_index`.
fn list_two_piece_cases(min_index: i8) -> impl Iterator<Item = Vec<Piece>> {
    list_pieces(min_index).flat_map(|(index, first)| {
        list_pieces(index + 1).map(move |(_, second)| vec![first, second])
    })
}

fn create_board(case: &[Piece]) -> Board {
    let tokens: Vec<_> = case.iter().map(|&piece| oracle::format_piece(piece)).collect();
    str::from_utf8(&tokens.join(&b' ')).unwrap().parse().unwrap()
}

/// The tests use every level that is listed here. `.ci/run` prints the line.
#[test]
fn simd_levels_end_with_baseline() {
    let levels: Vec<_> = VectorLevel::available().map(|level| level.to_string()).collect();
    println!("SIMD levels tested: {}", levels.join(", "));
    assert_eq!(levels.last().unwrap(), "baseline");
}

#[test]
fn all_boards_of_one_or_two_pieces_match_oracle() {
    let cases: Vec<_> =
        list_pieces(0).map(|(_, piece)| vec![piece]).chain(list_two_piece_cases(0)).collect();
    assert_eq!(cases.len(), 384 + 72_576);
    assert_answers_match_oracle(&cases);
}

#[test]
fn all_boards_of_three_pieces_match_oracle() {
    let check_boards_with_first_piece = |(index, first): (i8, Piece)| {
        let cases: Vec<_> =
            list_two_piece_cases(index + 1).map(|pair| vec![first, pair[0], pair[1]]).collect();
        assert_answers_match_oracle(&cases);
        cases.len()
    };
    let board_count: usize = list_pieces(0).par_bridge().map(check_boards_with_first_piece).sum();
    assert_eq!(board_count, 8_999_424);
}

#[test]
fn random_boards_of_every_size_match_oracle() {
    assert_answers_match_oracle(&generate_random_cases(200));
}

#[test]
fn full_boards_of_one_kind_have_known_answers() {
    let fill_board = |kind| (0..64).map(|index| (index / 8, index % 8, kind)).collect::<Vec<_>>();
    let answers = KINDS.map(|kind| create_board(&fill_board(kind)).count());
    assert_eq!(answers, [420, 420, 224, 196, 336, 98]);
    assert_answers_match_oracle(&KINDS.repeat(4).into_iter().map(fill_board).collect::<Vec<_>>());
}

#[test]
fn listed_captures_match_oracle() {
    let format_piece = |piece| oracle::format_piece(piece).escape_ascii().to_string();
    for mut case in generate_random_cases(10) {
        case.sort_unstable();
        let expected: Vec<_> = oracle::list_captures(&case)
            .map(|(attacker, target)| {
                format!("{} takes {}", format_piece(attacker), format_piece(target))
            })
            .collect();
        let board = create_board(&case);
        let actual: Vec<_> = board.captures().map(|capture| capture.to_string()).collect();
        assert_eq!(actual, expected);
        assert_eq!(board.count() as usize, expected.len());
        assert_eq!(board.to_string().parse(), Ok(board));
    }
}

/// Maps rows (letters) to ranks, so that pawns capture as white pawns do.
#[test]
fn answers_match_cozy_chess() {
    use cozy_chess::*;
    let to_square = |&(row, column, _): &oracle::Piece| Square::index((row * 8 + column) as usize);
    for case in generate_random_cases(50) {
        let occupied: BitBoard = case.iter().map(to_square).collect();
        let count_captures = |piece: &oracle::Piece| {
            let square = to_square(piece);
            let attacks = match piece.2 {
                b'K' => get_king_moves(square),
                b'Q' => get_rook_moves(square, occupied) | get_bishop_moves(square, occupied),
                b'R' => get_rook_moves(square, occupied),
                b'B' => get_bishop_moves(square, occupied),
                b'N' => get_knight_moves(square),
                _ => get_pawn_attacks(square, Color::White),
            };
            (attacks & occupied).len()
        };
        let expected: u32 = case.iter().map(count_captures).sum();
        assert_eq!(create_board(&case).count(), expected);
        assert_eq!(oracle::list_captures(&case).count(), expected as usize);
    }
}
