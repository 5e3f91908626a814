//! `onemove::generate`, except for `Shape::Traps`.

use std::collections::HashSet;
use std::{assert_matches, io};

use onemove::generate::{Generator, Recipe, RecipeError, Shape};
use onemove::{Kind, Options, VectorLevel};

use crate::assertions::assert_text_eq;
use crate::helpers::{compute_crc32, generate_input};
use crate::oracle;

const SHAPES: [Shape; 4] = [Shape::Random, Shape::Lines, Shape::Edges, Shape::Pairs];

fn create_recipe(shape: Shape) -> Recipe {
    Recipe { shape, ..Recipe::default() }
}

/// Returns a recipe for `shape` in which every other field differs from its default.
fn create_custom_recipe(shape: Shape) -> Recipe {
    let kinds = vec![Kind::Pawn, Kind::Bishop, Kind::Pawn];
    Recipe { shape, pieces: 2..=9, kinds, sorted: true, blank_lines: true }
}

#[test]
fn every_shape_is_valid_and_answers_match_oracle() {
    let dense_recipes = [Shape::Lines, Shape::Edges]
        .map(|shape| Recipe { pieces: 60..=64, ..create_recipe(shape) });
    let recipes =
        SHAPES.into_iter().flat_map(|shape| [create_recipe(shape), create_custom_recipe(shape)]);
    for recipe in recipes.chain(dense_recipes) {
        let generator = Generator::new(1, recipe.clone()).unwrap();
        let (mut text, mut answers) = (Vec::new(), Vec::new());
        generator.write(7000, &mut text, Some(&mut answers), &Options::default()).unwrap();
        onemove::validate(&text, 7000, &Options::default()).unwrap();

        let (cases, context) = (oracle::parse_input(&text), format!("{recipe:?}"));
        assert_text_eq(answers, oracle::format_answers(&cases), &context);
        assert_eq!(
            cases.iter().find(|case| !recipe.pieces.contains(&case.len())),
            None,
            "{context}"
        );
        assert_eq!(cases.iter().all(|case| case.is_sorted()), recipe.sorted, "{context}");
        assert_eq!(text.windows(2).any(|pair| pair == b"\n\n"), recipe.blank_lines, "{context}");
        let letters: HashSet<char> = cases.iter().flatten().map(|piece| piece.2.into()).collect();
        assert_eq!(letters, recipe.kinds.iter().map(|kind| kind.letter()).collect(), "{context}");
    }
}

/// Users store seeds instead of files. If this test fails, fix the generator, not the checksums.
#[test]
fn seeded_output_is_stable() {
    let text =
        generate_input(Recipe { pieces: 1..=3, ..Recipe::default() }, 2, &Options::default());
    assert_eq!(String::from_utf8(text).unwrap(), "2\n1\nD2-B\n2\nG5-K\nA1-Q\n");
    let expected = [
        [778722403, 237194378],
        [3661465721, 434555653],
        [350140467, 3421658138],
        [300558736, 3682047802],
    ];
    for level in VectorLevel::available() {
        for thread_count in [1, 3] {
            let options = Options::default().vector_level(level).threads(thread_count);
            let checksums = SHAPES.map(|shape| {
                [create_recipe(shape), create_custom_recipe(shape)]
                    .map(|recipe| compute_crc32(&generate_input(recipe, 8000, &options)))
            });
            assert_eq!(checksums, expected, "{level}, {thread_count} threads");
        }
    }
}

#[test]
fn cases_are_independent_of_case_count() {
    let [short_input, long_input] = [5, 9000]
        .map(|case_count| generate_input(Recipe::default(), case_count, &Options::default()));
    assert_eq!(oracle::parse_input(&short_input), oracle::parse_input(&long_input)[..5]);
}

#[test]
fn random_shape_is_uniformly_distributed() {
    let cases =
        oracle::parse_input(&generate_input(Recipe::default(), 100_000, &Options::default()));
    let get_bin = |&(row, column, kind): &oracle::Piece| {
        let kind_index = oracle::KINDS.iter().position(|&letter| letter == kind).unwrap();
        (row * 8 + column) as usize * 6 + kind_index
    };
    assert_uniform(64, cases.iter().map(|case| case.len() - 1));
    assert_uniform(384, cases.iter().flatten().map(get_bin));
    assert_uniform(384, cases.iter().map(|case| get_bin(&case[0])));
    assert_uniform(384, cases.iter().map(|case| get_bin(&case[case.len() - 1])));
    assert_uniform(64 * 64, cases.array_windows().map(|[a, b]| (a.len() - 1) * 64 + b.len() - 1));
}

/// Asserts that `samples` are uniform over `0..bin_count`, by Pearson's chi-squared test at five
/// standard deviations.
#[track_caller]
fn assert_uniform(bin_count: usize, samples: impl Iterator<Item = usize>) {
    let mut counts = vec![0.0; bin_count];
    samples.for_each(|bin| counts[bin] += 1.0);
    let mean = counts.iter().sum::<f64>() / bin_count as f64;
    let chi_squared: f64 = counts.iter().map(|count| (count - mean).powi(2) / mean).sum();
    let limit = bin_count as f64 + 5.0 * (2.0 * bin_count as f64).sqrt();
    assert!(chi_squared < limit, "chi-squared is {chi_squared}, expected less than {limit}");
}

#[test]
fn pairs_shape_yields_every_pair_once() {
    for (kind_count, pair_count) in [(6, 72_576), (5, 50_400), (1, 2016)] {
        let recipe =
            Recipe { kinds: Kind::ALL[..kind_count].into(), ..create_recipe(Shape::Pairs) };
        let generator = Generator::new(5, recipe).unwrap();
        let boards: HashSet<_> =
            (1..=pair_count).map(|number| generator.case(number).board()).collect();
        assert_eq!(generator.total(), Some(pair_count));
        assert_eq!(boards.len() as u64, pair_count);
        let result = generator.write(pair_count + 1, Vec::new(), None, &Options::default());
        assert_matches!(result, Err(_));
    }
}

#[test]
fn lines_shape_covers_every_distance_and_direction() {
    let recipe = Recipe { pieces: 2..=2, ..create_recipe(Shape::Lines) };
    let cases = oracle::parse_input(&generate_input(recipe, 5000, &Options::default()));
    let mut slider_moves = oracle::collect_moves(&cases);
    slider_moves.retain(|(kind, _, _)| b"QRB".contains(kind));
    assert_eq!(slider_moves.len(), (8 + 4 + 4) * 7);
}

#[test]
fn output_size_is_within_one_percent_of_request() {
    for recipe in [
        create_recipe(Shape::Random),
        create_recipe(Shape::Lines),
        create_custom_recipe(Shape::Edges),
    ] {
        let generator = Generator::new(3, recipe).unwrap();
        for requested_len in [1_000_000, 60_000_000] {
            let case_count = generator.cases_for_size(requested_len);
            let totals =
                generator.write(case_count, io::sink(), None, &Options::default()).unwrap();
            assert!(
                totals.bytes.abs_diff(requested_len) < requested_len / 100,
                "requested {requested_len} bytes, got {totals:?}"
            );
        }
    }
}

#[test]
fn invalid_recipes_are_rejected() {
    for (recipe, expected) in [
        (Recipe { pieces: 0..=3, ..Recipe::default() }, RecipeError::Pieces),
        (Recipe { pieces: 1..=65, ..Recipe::default() }, RecipeError::Pieces),
        (Recipe { kinds: vec![], ..Recipe::default() }, RecipeError::NoKinds),
        (Recipe { kinds: vec![Kind::King], ..create_recipe(Shape::Lines) }, RecipeError::Lines),
        (Recipe { pieces: 1..=1, ..create_recipe(Shape::Lines) }, RecipeError::Lines),
        (Recipe { pieces: 3..=9, ..create_recipe(Shape::Pairs) }, RecipeError::Pairs),
    ] {
        assert_eq!(Generator::new(0, recipe).unwrap_err(), expected);
    }
}
