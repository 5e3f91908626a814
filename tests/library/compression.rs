//! Truncated and corrupt compressed inputs.

use std::assert_matches;
use std::error::Error as _;
use std::io::{self, Read};

use onemove::generate::Recipe;
use onemove::{Compression, Error, Input, Options, Output};

use crate::helpers::{compress_gzip, generate_input};

/// Flips a bit of the CRC-32 in the trailer of the gzip file `compressed`.
fn corrupt_checksum(compressed: &mut [u8]) {
    compressed[compressed.len() - 8] ^= 1;
}

#[test]
fn truncated_or_corrupt_gzip_is_a_read_error() {
    let valid = compress_gzip(b"2\n1\nA1-K\n2\nA1-R\nA2-K\n");
    let solve_bytes = |bytes: &[u8]| onemove::solve(bytes, io::sink(), &Options::default());
    for len in 2..valid.len() {
        assert_matches!(solve_bytes(&valid[..len]), Err(Error::Read(_)), "truncated to {len}");
    }
    let mut corrupt = valid.clone();
    corrupt[valid.len() - 6] ^= 1;
    assert_matches!(solve_bytes(&corrupt), Err(Error::Read(_)));
}

#[test]
fn checksum_error_takes_precedence_over_parse_error() {
    let collect_errors = |compressed: &[u8]| {
        let solve_with_threads = |thread_count| {
            onemove::solve(compressed, io::sink(), &Options::default().threads(thread_count))
        };
        let first_case =
            Input::from(compressed).cases().and_then(|mut cases| cases.next().unwrap());
        [solve_with_threads(1).err(), solve_with_threads(4).err(), first_case.err()]
    };
    let valid_cases = "2\nA1-R\nA8-K\n".repeat(500_000);
    for text in [format!("?\n{valid_cases}"), format!("500001\n1\nZ9-K\n{valid_cases}")] {
        let mut compressed = compress_gzip(text.as_bytes());
        for error in collect_errors(&compressed) {
            assert_matches!(error, Some(Error::Fault(_)));
        }
        corrupt_checksum(&mut compressed);
        for error in collect_errors(&compressed) {
            assert_matches!(error, Some(Error::Read(_)));
        }
    }
}

#[test]
fn find_case_ignores_later_truncation_but_verifies_checksum() {
    let options = Options::default();
    let input = generate_input(Recipe::default(), 40_000, &options);
    assert_matches!(onemove::find_case(&input[..1000], 1, &options), Ok(_));
    let mut compressed = compress_gzip(&input);
    corrupt_checksum(&mut compressed);
    assert_matches!(onemove::find_case(&compressed, 1, &options), Err(Error::Read(_)));
}

/// A reader whose every read fails with an error that has no OS error code.
struct FailingReader;

impl Read for FailingReader {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::new(io::ErrorKind::InvalidData, "the connection was lost"))
    }
}

/// Asserts that a reader's error after any prefix of `compressed` is returned unchanged.
fn assert_reader_error_is_preserved(compressed: &[u8]) {
    for len in (0..24).chain([compressed.len() / 2, compressed.len() - 3, compressed.len()]) {
        let input = Input::reader(compressed[..len].chain(FailingReader));
        let error = onemove::solve(input, io::sink(), &Options::default()).unwrap_err();
        assert_eq!(error.to_string(), "cannot read the input: the connection was lost", "{len}");
        let source = error.source().and_then(|source| source.downcast_ref::<io::Error>());
        assert_eq!(source.map(io::Error::kind), Some(io::ErrorKind::InvalidData), "{len}");
    }
}

#[test]
fn reader_error_under_gzip_is_not_reported_as_corruption() {
    let text = generate_input(Recipe::default(), 2000, &Options::default());
    assert_reader_error_is_preserved(&compress_gzip(&text));

    let mut bgzf = Vec::new();
    let output = Output::new(&mut bgzf, Some(Compression::Gzip));
    onemove::extract(&text, .., output, &Options::default()).unwrap();
    assert_reader_error_is_preserved(&bgzf);
}

#[test]
#[cfg(feature = "zstd")]
fn reader_error_under_zstd_is_not_reported_as_corruption() {
    // The larger frame exceeds the limit for parallel decompression, so it is read as a stream.
    for case_count in [1000, 1_500_000] {
        let text = format!("{case_count}\n{}", "2\nA1-R\nA8-K\n".repeat(case_count));
        assert_reader_error_is_preserved(&zstd::bulk::compress(text.as_bytes(), 1).unwrap());
    }
}
