//! `onemove::stats`

use onemove::generate::{Recipe, Shape};
use onemove::{Kind, Move, Options, Stats, VectorLevel};

use crate::helpers::generate_input;
use crate::oracle;

#[test]
fn statistics_match_oracle() {
    for (shape, pieces, case_count) in [
        (Shape::Random, 1..=64, 40),
        (Shape::Random, 1..=64, 3000),
        (Shape::Random, 50..=64, 300),
        (Shape::Lines, 2..=3, 200),
        (Shape::Edges, 1..=9, 500),
    ] {
        let recipe = Recipe { shape, pieces, ..Recipe::default() };
        let text = generate_input(recipe, case_count, &Options::default());
        let cases = oracle::parse_input(&text);
        let (mut size_histogram, mut answer_histogram) = ([0; 65], [0; 421]);
        for case in &cases {
            size_histogram[case.len()] += 1;
            answer_histogram[oracle::list_captures(case).count()] += 1;
        }
        let kind_counts = oracle::KINDS
            .map(|kind| cases.iter().flatten().filter(|piece| piece.2 == kind).count() as u64);
        let covered_moves = oracle::collect_moves(&cases);
        let is_covered = |&Move { kind, rows, columns, .. }: &Move| {
            covered_moves.contains(&(kind.letter() as u8, rows, columns))
        };

        for level in VectorLevel::available() {
            let stats = onemove::stats(&text, &Options::default().vector_level(level)).unwrap();
            assert_eq!(stats.sizes(), size_histogram, "{level}");
            assert_eq!(stats.answers(), answer_histogram, "{level}");
            assert_eq!(Kind::ALL.map(|kind| stats.pieces_of(kind)), kind_counts, "{level}");
            assert_eq!(stats.missing_moves().count() + covered_moves.len(), 130, "{level}");
            assert_eq!(stats.missing_moves().find(is_covered), None, "{level}");
        }
    }
}

#[test]
fn statistics_accumulate_across_chunks_and_inputs() {
    let compute_stats = |text: &str| onemove::stats(text, &Options::default().threads(3)).unwrap();
    let mut stats = Stats::default();
    stats += &compute_stats(&format!("600001\n{}2 A1-N B3-P", "2\nA1-R\nA8-K\n".repeat(600_000)));
    stats += &compute_stats("1 2 A1-P B2-N");
    assert_eq!(stats.cases(), 600_002);
    assert_eq!(stats.answers()[1], 600_002);
    assert_eq!(stats.pieces_of(Kind::Rook), 600_000);
    let missing_moves: Vec<_> = stats.missing_moves().collect();
    let covered_moves: Vec<_> = Move::all()
        .filter(|candidate| !missing_moves.contains(candidate))
        .map(|covered| covered.to_string())
        .collect();
    assert_eq!(covered_moves, ["rook 7 right", "knight 1 up and 2 right", "pawn 1 up and 1 right"]);
}
