//! The edge cases that `Shape::Traps` guarantees for every seed. `tests/stress` runs them against
//! incorrect solvers.

use std::assert_matches;
use std::collections::HashSet;

use onemove::generate::{Generator, Recipe, Shape};
use onemove::{Kind, Limits, Move, Options};

use crate::helpers::compute_crc32;
use crate::oracle::{self, KINDS, Piece};

fn generate_traps(seed: u64, recipe: Recipe) -> Vec<u8> {
    let generator = Generator::new(seed, Recipe { shape: Shape::Traps, ..recipe }).unwrap();
    assert_eq!(generator.total(), Some(100));
    let mut text = Vec::new();
    generator.write(100, &mut text, None, &Options::default()).unwrap();
    text
}

/// Returns the ordered pairs of distinct pieces that are not captures, from each case in `cases`
/// that has at most 12 pieces.
fn list_non_captures(cases: &[Vec<Piece>]) -> Vec<(Piece, Piece)> {
    let mut pairs = Vec::new();
    for case in cases.iter().filter(|case| case.len() <= 12) {
        pairs.extend(oracle::list_pairs(case).filter(|&(attacker, target)| {
            attacker != target && !oracle::can_capture(case, attacker, target)
        }));
    }
    pairs
}

/// Returns whether `kind` attacks the square at the offset (`rows`, `columns`) on an empty board.
fn can_attack(kind: u8, rows: i8, columns: i8) -> bool {
    oracle::can_capture(&[], (0, 0, kind), (rows, columns, 0))
}

/// Asserts that `cases` expose a solver in which `kind` moves too far, ignores blockers or captures
/// backwards.
fn assert_covers_illegal_captures(cases: &[Vec<Piece>], kind: u8, context: &str) {
    let offsets: Vec<_> = list_non_captures(cases)
        .into_iter()
        .filter(|(attacker, _)| attacker.2 == kind)
        .map(|(attacker, target)| (target.0 - attacker.0, target.1 - attacker.1))
        .collect();
    if b"QRB".contains(&kind) {
        let has_blocked = offsets.iter().any(|&(rows, columns)| can_attack(kind, rows, columns));
        assert!(has_blocked, "{context}: no blocked target in {offsets:?}");
    } else {
        let has_doubled = offsets.iter().any(|&(rows, columns)| {
            rows % 2 == 0 && columns % 2 == 0 && can_attack(kind, rows / 2, columns / 2)
        });
        assert!(has_doubled, "{context}: no target at twice a move's offset in {offsets:?}");
    }
    if kind == b'P' {
        let has_backward = offsets.iter().any(|&(rows, columns)| can_attack(kind, -rows, columns));
        assert!(has_backward, "{context}: no target behind a pawn in {offsets:?}");
    }
}

/// Asserts that the `cases` with at most 16 pieces have `kind` in every corner, and expose a solver
/// in which its moves wrap around an edge.
fn assert_covers_board_edges(cases: &[Vec<Piece>], kind: u8, context: &str) {
    let iter_small_cases = || cases.iter().filter(|case| case.len() <= 16);
    for (row_shift, column_shift) in [(0, 8), (0, -8), (8, 0), (-8, 0)] {
        // A pawn cannot cross the edge behind it.
        if kind == b'P' && row_shift < 0 {
            continue;
        }
        let is_wrapped_capture = |(attacker, target): (Piece, Piece)| {
            let rows = target.0 + row_shift - attacker.0;
            let columns = target.1 + column_shift - attacker.1;
            attacker.2 == kind
                && attacker != target
                && rows.abs().max(columns.abs()) <= 2
                && can_attack(kind, rows, columns)
        };
        assert!(
            iter_small_cases().flat_map(|case| oracle::list_pairs(case)).any(is_wrapped_capture),
            "{context}: no capture that wraps by ({row_shift}, {column_shift})"
        );
    }
    for (row, column) in [(0, 0), (0, 7), (7, 0), (7, 7)] {
        let is_covered = iter_small_cases().any(|case| case.contains(&(row, column, kind)));
        assert!(is_covered, "{context}: no piece in the corner ({row}, {column})");
    }
}

#[test]
fn every_seed_covers_every_edge_case() {
    for seed in 0..100 {
        let text = generate_traps(seed, Recipe::default());
        onemove::validate(&text, 100, &Options::default()).unwrap();
        let cases = oracle::parse_input(&text);
        assert_eq!(cases.len(), 100, "seed {seed}");

        let sparse_cases: Vec<_> = cases.iter().filter(|case| case.len() <= 8).cloned().collect();
        assert_eq!(oracle::collect_moves(&sparse_cases).len(), 130, "seed {seed}");
        let kind_pairs: HashSet<_> = sparse_cases
            .iter()
            .flat_map(|case| oracle::list_captures(case))
            .map(|(attacker, target)| (attacker.2, target.2))
            .collect();
        assert_eq!(kind_pairs.len(), 36, "seed {seed}");

        for kind in KINDS {
            let context = format!("seed {seed}, kind {}", char::from(kind));
            assert_covers_illegal_captures(&cases, kind, &context);
            assert_covers_board_edges(&cases, kind, &context);
        }
        assert_eq!(cases.iter().map(Vec::len).min(), Some(1), "seed {seed}");
        let full_boards = cases.iter().filter(|case| case.len() == 64);
        let max_answer = full_boards.map(|case| oracle::list_captures(case).count()).max();
        assert_eq!(max_answer, Some(420), "seed {seed}");
        let sorted_count = cases.iter().filter(|case| case.is_sorted()).count();
        assert_matches!(sorted_count, 0..30, "seed {seed}");
    }
}

#[test]
fn every_subset_of_kinds_is_valid_and_covers_its_moves() {
    for mask in 1..64 {
        let kinds: Vec<_> = (0..6).filter(|i| mask >> i & 1 == 1).map(|i| Kind::ALL[i]).collect();
        let text = generate_traps(mask, Recipe { kinds: kinds.clone(), ..Recipe::default() });
        let stats = onemove::stats(&text, &Options::default()).unwrap();
        let missing_move = stats.missing_moves().find(|missing| kinds.contains(&missing.kind));
        assert_eq!(missing_move, None, "{kinds:?}");
        onemove::validate(&text, Limits { kinds, ..Limits::default() }, &Options::default())
            .unwrap();
    }
}

/// Users store seeds instead of files. If this test fails, fix the generator, not the checksum.
#[test]
fn seeded_output_is_stable() {
    assert_eq!(compute_crc32(&generate_traps(2027, Recipe::default())), 3_273_979_183);
}

#[test]
fn subtask_input_is_valid_and_covers_every_possible_move() {
    let piece_ranges = [
        1..=1,
        1..=2,
        2..=2,
        1..=3,
        3..=3,
        1..=10,
        5..=9,
        2..=64,
        20..=40,
        58..=60,
        62..=64,
        64..=64,
    ];
    for (seed, pieces) in (0..).zip(piece_ranges) {
        for kinds in [&Kind::ALL[..], &[Kind::King, Kind::Pawn], &[Kind::Bishop]] {
            let recipe =
                Recipe { pieces: pieces.clone(), kinds: kinds.into(), ..Recipe::default() };
            let text = generate_traps(seed, recipe);
            let limits =
                Limits { pieces: pieces.clone(), kinds: kinds.into(), ..Limits::default() };
            onemove::validate(&text, limits, &Options::default()).unwrap();

            // A sliding piece needs the squares between it and its target to be empty.
            let is_possible = |&Move { kind, rows, columns, .. }: &Move| {
                let distance = if kind == Kind::Knight { 1 } else { rows.abs().max(columns.abs()) };
                kinds.contains(&kind)
                    && *pieces.end() > 1
                    && pieces.start() + distance as usize <= 65
            };
            let stats = onemove::stats(&text, &Options::default()).unwrap();
            assert_eq!(stats.missing_moves().find(is_possible), None, "{pieces:?} of {kinds:?}");
        }
    }
}
