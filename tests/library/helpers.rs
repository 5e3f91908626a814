//! Helpers that several test modules share.

use std::fmt::Debug;
use std::io::Write;

use onemove::generate::{Generator, Recipe};
use onemove::{Board, Error, Fault, Input, Options};
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::oracle::{KINDS, Piece};

/// Returns the answers to `input`, which must be valid.
pub fn solve_to_string<'a>(input: impl Into<Input<'a>>) -> String {
    let mut output = Vec::new();
    onemove::solve(input, &mut output, &Options::default()).unwrap();
    String::from_utf8(output).unwrap()
}

#[track_caller]
pub fn expect_parse_error<T: Debug>(result: Result<T, Error>) -> Fault {
    match result {
        Err(Error::Fault(parse_error)) => *parse_error,
        other => panic!("expected a parse error, got {other:?}"),
    }
}

pub fn parse_boards(input: &str) -> Vec<Board> {
    Input::from(input).boards().unwrap().map(Result::unwrap).collect()
}

/// Returns T, the number on the first line of `input`.
pub fn parse_case_count(input: &str) -> usize {
    input.lines().next().unwrap().parse().unwrap()
}

pub fn compute_crc32(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

pub fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Returns the first `case_count` cases that `recipe` generates from the seed 2027.
pub fn generate_input(recipe: Recipe, case_count: u64, options: &Options) -> Vec<u8> {
    let mut text = Vec::new();
    Generator::new(2027, recipe).unwrap().write(case_count, &mut text, None, options).unwrap();
    text
}

/// Returns `cases_per_size` random cases for each piece count from 0 to 64. Does not use the
/// library's generator.
pub fn generate_random_cases(cases_per_size: usize) -> Vec<Vec<Piece>> {
    let mut rng = SplitMix64::seed_from_u64(1);
    let generate_case = |index: usize| {
        let mut squares: Vec<i8> = (0..64).collect();
        squares.sort_by_cached_key(|_| rng.next_u32());
        squares[..index * 37 % 65]
            .iter()
            .map(|square| (square / 8, square % 8, KINDS[rng.next_u32() as usize % 6]))
            .collect()
    };
    (0..65 * cases_per_size).map(generate_case).collect()
}
