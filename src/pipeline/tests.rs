//! Checks that every chunk size, framing, thread count and SIMD level gives the same result as the
//! scalar parser on the whole text.

use std::io::{self, Read, Seek, Write};

use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::test_runner::RngSeed;

use super::*;
use crate::buffer::Buffer;
use crate::chess::{Board, Case, Kind, Piece, Square};
use crate::compression::Compression;
use crate::error::Error;
use crate::format::{CaptureCounts, Chunk, Fault, Grammar, ScalarParser, Subtask, write_answers};
use crate::io::{Input, Output};
use crate::options::{Options, Progress};
use crate::sys::VectorLevel;

/// The answers before the first parse error, and that error.
type ParseResult = (Vec<u16>, Option<Box<Fault>>);

fn parse_with_scalar_parser(text: &[u8], grammar: Grammar) -> ParseResult {
    let mut counts = Vec::new();
    let mut parse_text = || {
        let text = Chunk::new(text, true, grammar).text;
        let (bytes, start) = ScalarParser::parse_header(Chunk { text, is_last: true }, grammar)?;
        let mut reader =
            ScalarParser::new(Chunk { text: &text[bytes..], is_last: true }, grammar, start);
        while let Some(board) = reader.parse_case(&mut Case::default())? {
            counts.push(board.count() as u16);
        }
        Ok(())
    };
    let parse_error = parse_text().err();
    (counts, parse_error)
}

fn get_parse_error<T>(result: Result<T, Error>) -> Option<Box<Fault>> {
    result.err().map(|error| match error {
        Error::Fault(parse_error) => parse_error,
        other => panic!("expected a parse error, got {other:?}"),
    })
}

/// Returns the answers and the result of a parallel scan of `input`.
fn try_scan_input(
    input: Input,
    grammar: Grammar,
    options: &Options,
) -> (Vec<u16>, Result<Progress, Error>) {
    let mut counts = Vec::new();
    let result = Corpus::open(input, grammar, options).and_then(|corpus| {
        let collect_counts = |chunk: &NumberedChunk<CaptureCounts>, _: &mut ()| {
            assert_eq!(chunk.get_first_case_number(), counts.len() as u64 + 1);
            counts.extend(chunk.collected.iter());
            Ok(())
        };
        corpus.scan_chunks(|_, ()| {}, collect_counts)
    });
    (counts, result)
}

fn scan_input(input: Input, grammar: Grammar, options: &Options) -> ParseResult {
    let (counts, result) = try_scan_input(input, grammar, options);
    (counts, get_parse_error(result))
}

/// Returns the answers and the result for each of two iterators: the case iterator, then the board
/// iterator.
fn run_iterators<'a>(
    input: impl Fn() -> Input<'a>,
    chunk_bytes: usize,
) -> [(Vec<u16>, Result<(), Error>); 2] {
    fn collect_counts(
        boards: Result<impl Iterator<Item = Result<Board, Error>>, Error>,
    ) -> (Vec<u16>, Result<(), Error>) {
        let mut counts = Vec::new();
        let mut push_count =
            |board: Result<Board, _>| board.map(|board| counts.push(board.count() as u16));
        let result = boards.and_then(|mut boards| boards.try_for_each(&mut push_count));
        (counts, result)
    }
    let cases = Cases::open(input(), chunk_bytes);
    [
        collect_counts(cases.map(|cases| cases.map(|case| Ok(case?.board())))),
        collect_counts(iter::iterate_boards(input(), chunk_bytes)),
    ]
}

/// Returns `text` as a memory-mapped input, regardless of its length.
fn map_text(text: &[u8]) -> Input<'static> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(text).and_then(|()| file.rewind()).unwrap();
    // SAFETY: the file is unnamed, and is not written to again.
    unsafe { Input::from_mapped_file(&file) }.unwrap()
}

/// A reader that returns short reads, as a pipe can.
struct ShortReader<'a>(&'a [u8]);

impl Read for ShortReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = buffer.len().min(1 + self.0.len() % 997);
        self.0.read(&mut buffer[..size])
    }
}

fn assert_all_paths_agree(text: &[u8], chunk_bytes: usize, threads: usize) {
    for grammar in [Grammar::Lenient, Grammar::Strict { max_cases: 100, subtask: Subtask::ANY }] {
        let expected = parse_with_scalar_parser(text, grammar);
        for level in VectorLevel::available() {
            let options = Options::default().threads(threads).vector_level(level);
            let options = Options { chunk_bytes, ..options };
            assert_eq!(scan_input(map_text(text), grammar, &options), expected, "mapped, {level}");
            let streamed = scan_input(Input::reader(ShortReader(text)), grammar, &options);
            assert_eq!(streamed, expected, "streamed, {level}");
        }
    }
    for (counts, result) in run_iterators(|| text.into(), chunk_bytes) {
        assert_eq!(
            (counts, get_parse_error(result)),
            parse_with_scalar_parser(text, Grammar::Lenient)
        );
    }
}

fn arbitrary_compression() -> impl Strategy<Value = Compression> {
    select(&[Compression::Gzip, Compression::Zstd][..if cfg!(feature = "zstd") { 2 } else { 1 }])
}

/// Compresses `text` in frames whose text lengths cycle through `sizes`. A frame of odd length does
/// not declare its size, like the output of a streaming compressor.
fn compress_in_frames(text: &[u8], compression: Compression, sizes: &[usize]) -> Vec<u8> {
    let (mut compressed, mut rest) = (Buffer::default(), text);
    for &size in sizes.iter().cycle() {
        let (frame, after) = rest.split_at(size.min(rest.len()));
        match compression {
            Compression::Gzip if size % 2 == 1 => {
                let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
                compressed.extend_from_slice(
                    &encoder.write_all(frame).and_then(|()| encoder.finish()).unwrap(),
                );
            }
            #[cfg(feature = "zstd")]
            Compression::Zstd if size % 2 == 1 => {
                let mut encoder =
                    zstd::Encoder::new(b"\x50\x2a\x4d\x18\x01\0\0\0x".to_vec(), 1).unwrap();
                encoder.include_checksum(true).unwrap();
                compressed.extend_from_slice(
                    &encoder.write_all(frame).and_then(|()| encoder.finish()).unwrap(),
                );
            }
            _ => compression.compress_text(frame, &mut compressed).unwrap(),
        }
        rest = after;
        if rest.is_empty() {
            break;
        }
    }
    compressed.to_vec()
}

/// Reads `bytes` in every supported way, and returns the answers or the error message of each.
fn read_with_each_method(
    compressed: &[u8],
    chunk_bytes: usize,
    threads: usize,
) -> Vec<Result<Vec<u16>, String>> {
    let scans = VectorLevel::available().zip([1, threads, 3].into_iter().cycle()).map(
        |(level, threads)| {
            let options =
                Options { chunk_bytes, ..Options::default().threads(threads).vector_level(level) };
            let input = if threads == 1 {
                compressed.into()
            } else {
                Input::reader(ShortReader(compressed))
            };
            let (counts, result) = try_scan_input(input, Grammar::Lenient, &options);
            (counts, result.map(drop))
        },
    );
    let format_error = |error: Error| match error {
        Error::Read(cause) => cause.to_string(),
        error => error.to_string(),
    };
    let all = scans.chain(run_iterators(|| compressed.into(), chunk_bytes));
    all.map(|(counts, result)| result.map(|()| counts).map_err(format_error)).collect()
}

fn arbitrary_frame_sizes() -> impl Strategy<Value = Vec<usize>> {
    prop::collection::vec(prop_oneof![20..200_usize, 200..9000_usize], 1..4)
}

fn mutate_bytes(bytes: &mut Vec<u8>, offset: Index, byte: u8, kind: u8) {
    let offset = offset.index(bytes.len());
    match kind {
        0 => bytes[offset] = byte,
        1 => bytes.insert(offset, byte),
        2 => _ = bytes.remove(offset),
        _ => bytes.truncate(offset),
    }
}

fn arbitrary_case() -> impl Strategy<Value = Vec<Piece>> {
    let choose_squares =
        |max_count| subsequence(Square::all().collect::<Vec<_>>(), 1..=max_count).prop_shuffle();
    let kinds = prop::collection::vec(select(&Kind::ALL[..]), 64);
    (prop_oneof![choose_squares(10), choose_squares(64)], kinds).prop_map(|(squares, kinds)| {
        squares.into_iter().zip(kinds).map(|(square, kind)| Piece { square, kind }).collect()
    })
}

fn format_input(cases: &[Vec<Piece>], line_end: &str, between_cases: &str) -> Vec<u8> {
    let format_case = |case: &Vec<Piece>| {
        let pieces: String = case.iter().map(|piece| format!("{piece}{line_end}")).collect();
        format!("{}{line_end}{pieces}", case.len())
    };
    let formatted: Vec<String> = cases.iter().map(format_case).collect();
    format!("{}{line_end}{}", cases.len(), formatted.join(between_cases)).into_bytes()
}

fn arbitrary_input() -> impl Strategy<Value = Vec<u8>> {
    let separators = [
        ("\n", ""),
        ("\n", "\n"),
        ("\r\n", ""),
        ("\r\n", "\r\n"),
        ("\r", ""),
        (" ", "\t\n\r"),
        (" \n", "00"),
        ("\u{a0}", "\n"),
    ];
    (prop::collection::vec(arbitrary_case(), 1..90), select(separators.to_vec()), 0..8).prop_map(
        |(cases, (line_end, case_separator), style)| match format_input(
            &cases,
            line_end,
            case_separator,
        ) {
            text if style == 0 => text.to_ascii_lowercase(),
            text => text,
        },
    )
}

fn arbitrary_chunk_bytes() -> impl Strategy<Value = usize> {
    prop_oneof![1..64_usize, 64..6000_usize, Just(1 << 20)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn valid_inputs_match_scalar_parser(text in arbitrary_input(), chunk_bytes in arbitrary_chunk_bytes(), threads in 0..5_usize) {
        prop_assert_eq!(parse_with_scalar_parser(&text, Grammar::Lenient).1, None);
        assert_all_paths_agree(&text, chunk_bytes, threads);
    }

    #[test]
    fn mutated_inputs_match_scalar_parser(
        mut text in arbitrary_input(),
        offset: Index,
        byte in prop_oneof![any::<u8>(), select(&b" \n\r0169AHKPa-"[..])],
        kind in 0..4_u8,
        chunk_bytes in arbitrary_chunk_bytes(),
        threads in 0..5_usize,
    ) {
        mutate_bytes(&mut text, offset, byte, kind);
        assert_all_paths_agree(&text, chunk_bytes, threads);
    }

    #[test]
    fn utf16_matches_utf8(text in arbitrary_input(), is_big_endian: bool, is_truncated: bool, chunk_bytes in arbitrary_chunk_bytes(), threads in 0..5_usize) {
        // The title contains surrogate pairs.
        let mut text = format!("Set {}\n{}", "\u{1f0a1}".repeat(40), String::from_utf8(text).unwrap());
        let encode_unit = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
        let mut bytes: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(encode_unit).collect();
        if is_truncated {
            bytes.push(0);
            text.push('\u{fffd}');
        }
        let (counts, parse_error) = parse_with_scalar_parser(text.as_bytes(), Grammar::Lenient);
        let expected = parse_error.map_or(Ok(counts), |parse_error| Err(parse_error.to_string()));
        for bytes in [compress_in_frames(&bytes, Compression::Gzip, &[333, 100]), bytes] {
            for result in read_with_each_method(&bytes, chunk_bytes, threads) {
                prop_assert_eq!(&result, &expected);
            }
        }
    }

    #[test]
    fn compressed_inputs_match_scalar_parser(
        mut text in arbitrary_input(),
        mutation in prop::option::of((any::<Index>(), select(&b" \n0Aa-"[..]), 0..4_u8)),
        compression in arbitrary_compression(),
        sizes in arbitrary_frame_sizes(),
        chunk_bytes in arbitrary_chunk_bytes(),
        threads in 0..5_usize,
    ) {
        if let Some((offset, byte, kind)) = mutation {
            mutate_bytes(&mut text, offset, byte, kind);
        }
        let (counts, parse_error) = parse_with_scalar_parser(&text, Grammar::Lenient);
        let expected = parse_error.map_or(Ok(counts), |parse_error| Err(parse_error.to_string()));
        for result in read_with_each_method(&compress_in_frames(&text, compression, &sizes), chunk_bytes, threads) {
            prop_assert_eq!(&result, &expected);
        }
    }

    #[test]
    fn corrupt_compressed_inputs_never_give_wrong_answers(
        text in arbitrary_input(),
        (offset, byte, kind) in (any::<Index>(), any::<u8>(), 0..4_u8),
        compression in arbitrary_compression(),
        sizes in arbitrary_frame_sizes(),
        chunk_bytes in arbitrary_chunk_bytes(),
        threads in 0..5_usize,
    ) {
        let mut compressed = compress_in_frames(&text, compression, &sizes);
        mutate_bytes(&mut compressed, offset, byte, kind);
        let results = read_with_each_method(&compressed, chunk_bytes, threads);
        prop_assert!(results.iter().all(|result| *result == results[0]), "{results:?}");
        prop_assert!(results[0].is_err() || results[0] == Ok(parse_with_scalar_parser(&text, Grammar::Lenient).0));
    }

    #[test]
    fn compressed_output_is_deterministic_and_round_trips(text in arbitrary_input(), compression in arbitrary_compression(), chunk_bytes in arbitrary_chunk_bytes()) {
        let [sequential, parallel] = [1, 4].map(|threads| {
            let (mut compressed, options) = (Vec::new(), Options { chunk_bytes, ..Options::default().threads(threads) });
            crate::extract(&text, .., Output::new(&mut compressed, Some(compression)), &options).unwrap();
            compressed
        });
        prop_assert_eq!(&sequential, &parallel);
        let mut decompressed = Vec::new();
        Input::from(&sequential).into_text().unwrap().read_to_end(&mut decompressed).unwrap();
        let strict = parse_with_scalar_parser(&decompressed, Grammar::Strict { max_cases: 100, subtask: Subtask::ANY });
        prop_assert_eq!(strict, parse_with_scalar_parser(&text, Grammar::Lenient));
    }
}

/// Tries every value for each byte of a batch that the SIMD decoders would otherwise accept.
#[test]
fn single_byte_mutations_match_scalar_parser() {
    let build_case = |size: usize| -> Vec<Piece> {
        let build_piece =
            |i| Piece { square: Square::from_index(i * 27 + size), kind: Kind::ALL[i % 6] };
        (0..size).map(build_piece).collect()
    };
    let cases = [1, 2, 9, 1, 10, 3, 1, 2, 1, 64, 64].map(build_case);
    for (line_end, case_separator) in [("\n", ""), ("\r\n", "\r\n")] {
        let valid_text = format_input(&cases, line_end, case_separator);
        for (offset, byte) in
            (0..240).flat_map(|offset| (0..=u8::MAX).map(move |byte| (offset, byte)))
        {
            let mut text = valid_text.clone();
            text[offset] = byte;
            let expected = parse_with_scalar_parser(&text, Grammar::Lenient);
            for level in VectorLevel::available() {
                let options = Options::default().vector_level(level);
                let actual = scan_input((&text).into(), Grammar::Lenient, &options);
                assert_eq!(actual, expected, "{level}, byte {offset} set to {byte}");
            }
        }
    }
}

#[test]
fn spans_over_the_limit_are_rejected() {
    for span in [(1 << 20) - 1, 1 << 20, (1 << 20) + 1, (1 << 20) + 81, 3 << 20] {
        let pad_to_span = |start: &str, pad: &str, end: &str| {
            format!("{start}{}{end}", pad.repeat(span - start.len() - end.len()))
        };
        let texts = [
            format!("3\n0\n{}1\nB2-K\n", pad_to_span("1\nA1-K", "\n", "")),
            format!("3\n0\n{}1\nB2-K\n", pad_to_span("", "0", "1\nA1-K\n")),
            format!("2\n0\n{}", pad_to_span("1", " ", "A1-K\n")),
            format!("{}0\n", pad_to_span("Title", "x", "\n1\n")),
        ];
        for text in texts {
            let parse_error = parse_with_scalar_parser(text.as_bytes(), Grammar::Lenient).1;
            assert_eq!(parse_error.is_some(), span > 1 << 20, "{span}: {parse_error:?}");
            assert_all_paths_agree(text.as_bytes(), 997, 2);
        }
    }
}

#[test]
fn inputs_ending_at_page_boundary_match_scalar_parser() {
    let full_board = Square::all().map(|square| Piece { square, kind: Kind::Queen });
    for size in 1..=64 {
        let cases = vec![full_board.clone().take(size).collect::<Vec<_>>(); 24];
        let body = format_input(&cases, "\n", "");
        for truncated_len in [0, 1, 2] {
            let body = &body[..body.len() - truncated_len];
            let text = [&vec![b' '; (64 << 10) - body.len()], body].concat();
            assert_all_paths_agree(&text, 1 << 20, 1);
        }
    }
}

#[test]
fn answers_are_numbered_across_every_power_of_ten() {
    let counts: Vec<u16> = (0..=420).collect();
    for first in (0..20).map(|digits| 10_u64.pow(digits).saturating_sub(150).max(1)) {
        let mut text = Buffer::default();
        write_answers(&mut text, first, &counts);
        let lines = (first..).zip(&counts).map(|(case, count)| format!("Case #{case}: {count}\n"));
        assert_eq!(String::from_utf8_lossy(&text), lines.collect::<String>());
    }
}
