//! How a stress test detects, shrinks and reports failures of an in-process solver.

use std::assert_matches;
use std::collections::HashMap;
use std::panic::{UnwindSafe, catch_unwind};
use std::time::Duration;

use onemove::stress::{
    Hunt, Shrinking, Verdict, assert_case_solver, assert_solver, assert_text_solver,
};
use onemove::{Board, Case, Kind, Piece, Square};

use crate::assertions::assert_contains;
use crate::helpers::{parse_boards, parse_case_count, solve_to_string};

/// Returns a stress test of `case_count` cases whose shrinking completes even on a slow machine.
fn create_stress_test(case_count: u64) -> Hunt<'static> {
    Hunt { cases: Some(case_count), shrink_time: Duration::from_hours(24), ..Hunt::default() }
}

fn catch_panic_message(function: impl FnOnce() + UnwindSafe) -> String {
    *catch_unwind(function).unwrap_err().downcast().unwrap()
}

#[test]
fn wrong_answer_report_has_minimal_board_and_seed() {
    let message = catch_panic_message(|| assert_solver(|board| i64::from(board.count().min(1))));
    for expected in
        ["wrong answer", "(1 case, 2 pieces)", "expected 2, got 1", "Total: 2", "Seed: 0"]
    {
        assert_contains(&message, expected);
    }
}

#[test]
fn panic_report_has_solver_message() {
    let solver = |board: &Board| {
        assert!(board.pieces().all(|piece| piece.kind != Kind::Knight), "unsupported kind");
        i64::from(board.count())
    };
    let message = catch_panic_message(|| assert_solver(solver));
    for expected in ["crash (panic)", "(1 case, 1 piece)", "-N\n", "unsupported kind"] {
        assert_contains(&message, expected);
    }
}

#[test]
fn panic_in_text_solver_is_a_crash() {
    let outcome = Hunt::default().text_function(|_| panic!("not implemented")).unwrap();
    assert_eq!(outcome.finding.unwrap().minimal.verdict, Verdict::Crash);
}

#[test]
fn case_solver_that_assumes_sorted_pieces_fails() {
    let solver = |case: &Case| if case.pieces().is_sorted() { case.board().count() } else { 0 };
    assert_contains(&catch_panic_message(|| assert_case_solver(solver)), "(1 case, 2 pieces)");
}

#[test]
fn text_solver_that_keeps_state_between_cases_fails() {
    let solver = |input: &str| {
        let mut count = 0;
        let solve_case = |(number, board): (u64, Board)| {
            count += board.count();
            format!("Case #{number}: {count}\n")
        };
        (1..).zip(parse_boards(input)).map(solve_case).collect()
    };
    assert_contains(&catch_panic_message(|| assert_text_solver(solver)), "(2 cases, 3 pieces)");
}

/// Maps the row, column and kind of a piece.
type Transform = fn(u8, u8, Kind) -> (u8, u8, Kind);

fn transform_board(board: &Board, transform: Transform) -> Board {
    let mut transformed = Board::default();
    for Piece { square, kind } in board.pieces() {
        let (row, column, kind) = transform(square.row(), square.column(), kind);
        transformed.place(Piece { square: Square::new(row, column).unwrap(), kind }).unwrap();
    }
    transformed
}

#[test]
fn cache_key_collision_between_related_boards_is_detected_and_shrunk() {
    // Mirroring the columns preserves every answer, so it is a valid cache key and is not listed.
    let transforms: [Transform; 7] = [
        |row, column, kind| (7 - row, column, kind),
        |row, column, kind| (7 - row, 7 - column, kind),
        |row, column, kind| (column, row, kind),
        |row, column, kind| (7 - column, row, kind),
        |row, column, kind| (column, 7 - row, kind),
        |row, column, kind| (7 - column, 7 - row, kind),
        |row, column, _| (row, column, Kind::King),
    ];
    for (seed, transform) in (0..).zip(transforms) {
        let ignores_kinds = seed == 6;
        let solver = |input: &str| {
            let mut cache = HashMap::new();
            let solve_case = |(number, board): (u64, Board)| {
                let key = transform_board(&board, transform);
                let cached = cache.get(&board).or(cache.get(&key).filter(|_| ignores_kinds));
                let count = cached.copied().unwrap_or(board.count());
                cache.insert(key, count);
                format!("Case #{number}: {count}\n")
            };
            (1..).zip(parse_boards(input)).map(solve_case).collect()
        };
        let outcome = Hunt { seed, ..create_stress_test(1) }.text_function(solver).unwrap();
        let failure =
            outcome.finding.unwrap_or_else(|| panic!("transform {seed} was not detected"));
        assert_eq!(failure.minimal.batch.cases().len(), 2, "{failure}");
        if !ignores_kinds {
            assert_matches!(failure.minimal.batch.pieces(), 0..=8, "{failure}");
        }
        assert_contains(&failure.to_string(), "Case #2 passes alone");
    }
}

#[test]
fn failure_that_needs_large_input_shrinks_in_few_runs() {
    let has_many_cases = |input: &str| parse_case_count(input) >= 100;
    let is_long = |input: &str| input.len() > 32_000;
    let has_final_capture =
        |input: &str| parse_case_count(input) >= 100 && !solve_to_string(input).ends_with(" 0\n");
    for (triggers_bug, min_len, max_runs) in [
        (has_many_cases as fn(&str) -> bool, 704, 40),
        (has_final_capture, 709, 80),
        // Each of the 6,300 remaining pieces must be tried.
        (is_long, 32_001, 14_000),
    ] {
        let mut run_count = 0;
        let outcome = create_stress_test(100).text_function(|input| {
            run_count += 1;
            if triggers_bug(input) { String::new() } else { solve_to_string(input) }
        });
        let failure = outcome.unwrap().finding.unwrap();
        let (len, expected_len) = (failure.minimal.batch.input().len(), min_len..min_len + 5);
        assert!(expected_len.contains(&len), "expected {expected_len:?} bytes, got {len}");
        assert!(run_count <= max_runs, "expected at most {max_runs} runs, got {run_count}");
        assert_eq!(failure.shrinking, Shrinking::Complete);
    }
}

#[test]
fn advice_names_field_of_hunt() {
    let stress_test = Hunt { shrink_time: Duration::ZERO, ..Hunt::default() };
    let failure = stress_test.function(|_| -1).unwrap().finding.unwrap();
    assert_contains(&failure.to_string(), "Increase `Hunt::shrink_time`.");
}
