//! The inputs that a stress test sends to an in-process solver.

use std::assert_matches;
use std::collections::{BTreeSet, HashSet};
use std::sync::Mutex;

use onemove::generate::Recipe;
use onemove::stress::{Hunt, Stage};
use onemove::{Board, Capture, Kind, Piece, Square};

use crate::assertions::assert_not_contains;
use crate::helpers::{compute_crc32, parse_boards, parse_case_count, solve_to_string};
use crate::oracle;

/// Returns every board that `stress_test` sends to a correct solver.
fn record_boards(stress_test: Hunt) -> Vec<Board> {
    let mut boards = Vec::new();
    stress_test.assert(|board| {
        boards.push(*board);
        board.count()
    });
    boards
}

/// Returns every input that `stress_test` sends to a correct solver.
fn record_inputs(stress_test: Hunt) -> Vec<String> {
    let mut inputs = Vec::new();
    stress_test.assert_text(|input| {
        inputs.push(input.to_owned());
        solve_to_string(input)
    });
    inputs
}

/// Returns the boards that a search of one case and its boundary tests send, for `kinds` and at
/// most `max_pieces` pieces.
fn record_boundary_boards(max_pieces: usize, kinds: &[Kind]) -> Vec<Board> {
    let recipe = Recipe { pieces: 1..=max_pieces, kinds: kinds.into(), ..Recipe::default() };
    record_boards(Hunt { recipe, cases: Some(1), ..Hunt::default() })
}

/// Returns the distinct values of T in `inputs`.
fn collect_case_counts(inputs: &[String]) -> BTreeSet<usize> {
    inputs.iter().map(|input| parse_case_count(input)).collect()
}

#[test]
fn default_search_covers_every_pair() {
    let boards = record_boards(Hunt::default());
    let pairs: HashSet<_> = boards.iter().filter(|board| board.pieces().count() == 2).collect();
    assert_eq!(pairs.len(), 72_576);
}

#[test]
fn first_twenty_runs_cover_every_move_and_max_answer() {
    for seed in 0..10 {
        let boards = record_boards(Hunt { seed, cases: Some(1500), ..Hunt::default() });
        let captures = boards.iter().flat_map(Board::captures);
        let moves: HashSet<_> = captures
            .map(|capture| (capture.taker.kind, capture.taker.square, capture.taken.square))
            .map(|(kind, from, to)| {
                (kind, to.row().wrapping_sub(from.row()), to.column().wrapping_sub(from.column()))
            })
            .collect();
        assert_eq!(moves.len(), 8 + 56 + 28 + 28 + 8 + 2, "seed {seed}");
        assert_eq!(boards[..100].iter().map(Board::count).max(), Some(420), "seed {seed}");
    }
}

#[test]
fn search_and_shrinking_respect_recipe() {
    let recipe = Recipe { pieces: 5..=9, kinds: vec![Kind::King, Kind::Rook], ..Recipe::default() };
    let mut boards = Vec::new();
    let outcome = Hunt { recipe: recipe.clone(), ..Hunt::default() }.function(|board| {
        boards.push(*board);
        board.count().min(6)
    });
    assert_matches!(outcome.unwrap().finding, Some(_));
    for board in boards {
        assert_matches!(board.pieces().count(), 5..=9, "{board}");
        assert_eq!(board.pieces().find(|piece| !recipe.kinds.contains(&piece.kind)), None);
    }
}

/// Users store seeds. If this test fails, fix the search, not the checksum.
#[test]
fn seeded_boards_are_stable() {
    // The case count grows only after a file of the seeded sequence.
    let last_file = Mutex::new(Vec::new());
    let sequence = Mutex::new(Vec::new());
    let record_file = |stage: Stage| {
        let (mut last_file, mut sequence) = (last_file.lock().unwrap(), sequence.lock().unwrap());
        if matches!(stage, Stage::Searching { cases, .. } if cases > sequence.len() as u64) {
            sequence.append(&mut last_file);
        }
        last_file.clear();
    };
    let stress_test =
        Hunt { seed: 2027, cases: Some(110_000), progress: &record_file, ..Hunt::default() };
    stress_test.assert(|board| {
        last_file.lock().unwrap().push(*board);
        board.count()
    });
    let boards = sequence.lock().unwrap();
    let text: String =
        boards.iter().chain(&boards[..100]).map(|board| format!("{board}\n")).collect();
    assert_eq!(compute_crc32(text.as_bytes()), 3_309_692_304);
}

#[test]
fn boundary_tests_cover_largest_inputs_and_several_case_counts() {
    let inputs = record_inputs(Hunt { cases: Some(1), ..Hunt::default() });
    let lengths: Vec<_> = inputs.iter().map(String::len).collect();
    let max_len = "100\n".len() + 100 * ("64\n".len() + 64 * "A1-K\n".len());
    for len in [max_len, max_len + 99] {
        assert!(lengths.contains(&len), "expected an input of {len} bytes, got {lengths:?}");
    }
    let sum_answers = |input: &String| parse_boards(input).iter().map(Board::count).sum::<u32>();
    assert_eq!(inputs.iter().map(sum_answers).max(), Some(42_000));
    let case_counts = collect_case_counts(&inputs);
    for count in [1, 2, 3, 6, 17, 31, 64, 65, 99, 100] {
        assert!(case_counts.contains(&count), "expected T = {count}, got {case_counts:?}");
    }
}

#[test]
fn every_case_count_is_covered_if_budget_allows() {
    for (budget, expected_distinct_counts) in [(25_000, 100), (20_000, 12)] {
        let inputs = record_inputs(Hunt { cases: Some(budget), ..Hunt::default() });
        assert_eq!(collect_case_counts(&inputs).len(), expected_distinct_counts);
    }
}

#[test]
fn boundary_tests_respect_options() {
    let kinds = vec![Kind::King, Kind::Pawn];
    let recipe = Recipe { pieces: 3..=10, kinds, sorted: true, ..Recipe::default() };
    let (batch, cases) = (7.try_into().unwrap(), Some(200));
    let inputs =
        record_inputs(Hunt { recipe, batch, cases, final_blank_lines: false, ..Hunt::default() });
    assert_eq!(collect_case_counts(&inputs), (1..=7).collect());
    for input in &inputs {
        for excluded in ["Q", "R", "N", "\n\n"] {
            assert_not_contains(input, excluded);
        }
        for case in oracle::parse_input(input.as_bytes()) {
            assert_matches!(case.len(), 3..=10);
            assert!(case.is_sorted(), "expected sorted pieces, got {case:?}");
        }
    }
}

#[test]
fn boundary_tests_reach_max_answer_for_restricted_recipes() {
    let find_max_answer = |max_pieces, kinds: &[Kind]| {
        record_boundary_boards(max_pieces, kinds).iter().map(Board::count).max()
    };
    // King and knight captures are mutual, so the maximum is twice the largest edge count of any
    // subgraph of their move graph with `max_pieces` vertices.
    assert_eq!(find_max_answer(10, &[Kind::King, Kind::Pawn]), Some(2 * 23));
    assert_eq!(find_max_answer(64, &[Kind::Knight]), Some(2 * 168));

    // On a full board, each square independently gets the kind with the most captures from it.
    let kinds = [Kind::Rook, Kind::Knight, Kind::Pawn];
    let full_boards: [Board; _] = kinds.map(|kind| {
        let tokens = Square::all().map(|square| format!("{} ", Piece { square, kind }));
        tokens.collect::<String>().parse().unwrap()
    });
    let find_max_captures = |square| {
        let count_captures = |board: &Board| {
            board.captures().filter(|capture| capture.taker.square == square).count() as u32
        };
        full_boards.iter().map(count_captures).max()
    };
    assert_eq!(find_max_answer(64, &kinds), Square::all().map(find_max_captures).sum());
}

/// Returns the maximum number of captures on one of `boards` for which `select_piece` returns the
/// same piece of `kind`.
fn find_max_captures_per_piece(
    boards: &[Board],
    kind: Kind,
    select_piece: fn(Capture) -> Piece,
) -> usize {
    let find_board_max = |board: &Board| {
        let mut pieces: Vec<Piece> =
            board.captures().map(select_piece).filter(|piece| piece.kind == kind).collect();
        pieces.sort();
        pieces.chunk_by(|a, b| a == b).map(<[Piece]>::len).max()
    };
    boards.iter().filter_map(find_board_max).max().unwrap()
}

#[test]
fn boundary_tests_cover_extreme_boards() {
    for (max_pieces, kinds, expected_attackers) in
        [(64, &Kind::ALL[..], 16), (12, &Kind::ALL, 11), (10, &[Kind::King, Kind::Pawn], 8)]
    {
        let boards = record_boundary_boards(max_pieces, kinds);
        for &kind in kinds {
            let max_attackers = find_max_captures_per_piece(&boards, kind, |capture| capture.taken);
            assert_eq!(max_attackers, expected_attackers, "{kind:?}");
            let max_targets = find_max_captures_per_piece(&boards, kind, |capture| capture.taker);
            assert_eq!(max_targets, [8, 8, 4, 4, 8, 2][kind as usize], "{kind:?}");
            let count_pieces =
                |board: &Board| board.pieces().filter(|piece| piece.kind == kind).count();
            assert_eq!(boards.iter().map(count_pieces).max(), Some(max_pieces), "{kind:?}");
        }
        let lines: [fn(u8) -> (u8, u8); 4] = [|i| (0, i), |i| (i, 0), |i| (i, i), |i| (i, 7 - i)];
        for line in lines {
            let squares: Vec<_> =
                (0..8).map(line).map(|(row, column)| Square::new(row, column).unwrap()).collect();
            let is_filled =
                |board: &Board| squares.iter().all(|&square| board.get(square).is_some());
            assert!(boards.iter().any(is_filled), "no board fills {squares:?}");
        }
    }
}

#[test]
fn two_inputs_repeat_a_case_in_reversed_and_original_order() {
    let inputs = record_inputs(Hunt { cases: Some(1), ..Hunt::default() });
    let repeats_first_case = |input: &&String| {
        let cases = oracle::parse_input(input.as_bytes());
        let [first, second, third, ..] = &cases[..] else { return false };
        first.len() > 1 && second.iter().eq(first.iter().rev()) && third == first
    };
    assert_eq!(inputs.iter().filter(repeats_first_case).count(), 2);
}
