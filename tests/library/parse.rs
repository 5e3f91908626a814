//! Accepted input formats, and parse errors.

use std::io::{self, Read};

use onemove::{Cause, Input, Options, PieceError, Square};

use crate::assertions::assert_text_eq;
use crate::helpers::{compress_gzip, expect_parse_error, generate_random_cases, solve_to_string};
use crate::oracle;

#[test]
fn formatting_and_encoding_do_not_affect_results() {
    let cases = generate_random_cases(2);
    let (canonical, expected) = (oracle::format_input(&cases), oracle::format_answers(&cases));
    let map_lines = |format_line: fn(usize, &str) -> String| -> String {
        canonical.lines().enumerate().map(|(i, line)| format_line(i, line)).collect()
    };
    let encode_utf16 = |to_bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{}", canonical.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(to_bytes)
            .collect()
    };
    let (head, tail) = canonical.as_bytes().split_at(1001);
    let variants: [(&str, Vec<u8>); _] = [
        ("CRLF", canonical.replace('\n', "\r\n").into()),
        ("CR", canonical.replace('\n', "\r").into()),
        ("mixed", map_lines(|i, line| format!("{line}{}", ["\n", "\r\n", "\r"][i % 3])).into()),
        ("blank lines", format!("\n\n{}", canonical.replace('\n', "\n\n")).into()),
        ("padded", canonical.replace('\n', " \t\n  ").into()),
        ("one line", canonical.replace('\n', " ").into()),
        ("vertical tab and form feed", canonical.replace('\n', "\x0b\x0c").into()),
        ("no-break spaces", canonical.replace('\n', "\u{a0}\n\u{a0}").into()),
        ("no-break spaces alone", canonical.replace('\n', "\u{a0}").into()),
        (
            "Windows-1252",
            canonical.bytes().map(|byte| if byte == b'\n' { 0xa0 } else { byte }).collect(),
        ),
        ("Ctrl-Z", format!("{canonical}\x1a").into()),
        ("Ctrl-Z after a piece", format!("{}\x1a", canonical.trim_end()).into()),
        ("no final newline", canonical.trim_end().into()),
        ("lower case", canonical.to_lowercase().into()),
        (
            "leading zeros",
            map_lines(|_, line| format!("{}{line}\n", "000".repeat(usize::from(line.len() < 4))))
                .into(),
        ),
        ("UTF-8 BOM", format!("\u{feff}{canonical}").into()),
        ("UTF-16LE", encode_utf16(u16::to_le_bytes)),
        ("UTF-16BE", encode_utf16(u16::to_be_bytes)),
        ("titles", format!("Sample Input 1\r\n\r\n  Раунд 2\r{canonical}").into()),
        ("gzip", compress_gzip(canonical.as_bytes())),
        ("gzip members", [compress_gzip(head), compress_gzip(tail)].concat()),
        ("gzip of UTF-16", compress_gzip(&encode_utf16(u16::to_le_bytes))),
        #[cfg(feature = "zstd")]
        ("zstd frames", [head, tail].map(|part| zstd::encode_all(part, 1).unwrap()).concat()),
    ];
    for (name, text) in variants {
        assert_text_eq(solve_to_string(&text), &expected, name);
        let streamed_answers = solve_to_string(Input::reader(&text[..]));
        assert_text_eq(streamed_answers, &expected, &format!("{name}, streamed"));
        let mut extracted = Vec::new();
        onemove::extract(&text, .., &mut extracted, &Options::default()).unwrap();
        assert_text_eq(extracted, &canonical, &format!("{name}, extracted"));
    }
}

#[test]
fn incomplete_no_break_space_is_not_whitespace() {
    for text in [&b"1\n1\nA1-K\xc2\n"[..], b"1\xc21\nA1-K\n", b"2\n0\xc20\n", b"1\n0\xc2"] {
        expect_parse_error(onemove::solve(text, io::sink(), &Options::default()));
    }
}

/// U+00B7 has the same UTF-8 lead byte as the no-break space.
#[test]
fn middle_dot_after_piece_is_an_error_in_that_case() {
    let result = onemove::solve("2\n1\nA1-K\u{b7}\n1\nB2-Q\n", io::sink(), &Options::default());
    assert_eq!(expect_parse_error(result).case, Some(1));
}

#[test]
fn zero_cases_and_zero_pieces_are_accepted() {
    assert_eq!(solve_to_string("0\n"), "");
    assert_eq!(solve_to_string("2\n0\n0"), "Case #1: 0\nCase #2: 0\n");
}

#[test]
fn parse_errors_have_cause_location_and_excerpt() {
    use Cause::*;
    let a1 = Square::new(0, 0).unwrap();
    // The input, and its error's line, column, case number (0 for none), cause and excerpt.
    let table = [
        ("", (1, 1, 0), Empty, ""),
        ("\n \n", (1, 1, 0), Empty, "\\n"),
        ("2\nA1-K\nB2-Q\n", (1, 1, 0), MissingTotal, "2"),
        ("A1-K\n", (1, 1, 0), MissingTotal, "A1-K"),
        ("Title\n-1\n", (2, 1, 0), MissingTotal, "-1"),
        ("18446744073709551616\n", (1, 1, 0), HugeTotal, "18446744073709551616"),
        ("18446744073709551615\n0\n", (3, 1, 2), MissingCases { total: u64::MAX, found: 1 }, ""),
        ("1\n1\nI1-K\n", (3, 1, 1), BadPiece(PieceError::Square), "I1-K"),
        ("1\n1\n1A-K\n", (3, 1, 1), BadPiece(PieceError::Square), "1A-K"),
        ("1\n1\nA10-K\n", (3, 1, 1), BadPiece(PieceError::Square), "A10-K"),
        ("1\r1\r  A1 - K\r", (3, 3, 1), BadPiece(PieceError::Separator), "  A1 - K"),
        ("1\n1\nA1–K\n", (3, 1, 1), LookAlike('–'), r"A1\xe2\x80\x93K"),
        ("1\n1\nA1-Р\n", (3, 1, 1), LookAlike('Р'), r"A1-\xd0\xa0"),
        ("1\n1\nA1\u{ad}K\n", (3, 1, 1), LookAlike('\u{ad}'), r"A1\xc2\xadK"),
        ("1\n1\nA1\u{a0}K\n", (3, 1, 1), BadPiece(PieceError::Separator), r"A1\xc2\xa0K"),
        ("1\u{2009}\n", (1, 1, 0), LookAlike('\u{2009}'), r"1\xe2\x80\x89"),
        ("1\n0\n\x1a\n", (3, 1, 2), EndMark, r"\x1a"),
        ("Case #1: 3\nCase #2: 0\n", (1, 1, 0), Answers, "Case #1: "),
        ("2 0 1 A1-X 0", (1, 7, 2), BadPiece(PieceError::Kind), "1 A1-X "),
        ("1\r\n1\r\nA1-KK\r\n", (3, 1, 1), BadPiece(PieceError::Kind), "A1-KK"),
        (
            "1\n3\nA1-K\nB1-K\na1-q\n",
            (5, 1, 1),
            RepeatedSquare { square: a1, first_line: 3, line: 5 },
            "a1-q",
        ),
        ("1\n65\n", (2, 1, 1), HugeSize, "65"),
        ("2\n0\nx\n", (3, 1, 2), MissingSize, "x"),
        ("2\n2\nA1-K\n0\n", (2, 1, 1), MissingPieces { size: 2, found: 1, line: 4 }, "2"),
        ("1\n2\nA1-K\nB2-", (2, 1, 1), CutOff { size: 2, found: 1 }, "2"),
        ("1\n1\nA1-K\nB2-K\n", (4, 1, 1), ExtraPiece { size: 1 }, "B2-K"),
        ("1\n1\nA1-K\n100\n1\n", (4, 1, 2), ExtraCases { total: 1 }, "100"),
        ("\x7fELF\x02", (1, 1, 0), Binary, r"\x7fELF\x02"),
        ("MZ\x03\x04\n1\n0\n", (1, 1, 0), Binary, r"MZ\x03\x04"),
        ("1\n1\n\x1b[2J\n", (3, 1, 1), Binary, r"\x1b[2J"),
    ];
    for (text, (line, column, case), cause, excerpt) in table {
        let mut output = Vec::new();
        let error = expect_parse_error(onemove::solve(text, &mut output, &Options::default()));
        assert_eq!(error.cause, cause, "{text:?}");
        assert_eq!((error.line, error.column), (line, column), "{text:?}");
        assert_eq!(error.case.unwrap_or(0), case, "{text:?}");
        assert_eq!(&*error.excerpt, excerpt, "{text:?}");
        let answer_count = output.iter().filter(|&&byte| byte == b'\n').count() as u64;
        assert_eq!(answer_count, case.saturating_sub(1), "{text:?}");
    }
}

#[test]
fn infinite_inputs_are_rejected() {
    let table = [
        ("", 0, Cause::Binary),
        ("", b' ', Cause::LongHeader),
        ("", b'x', Cause::LongHeader),
        ("", b'7', Cause::LongHeader),
        ("9\n1\nA1-K", b'\n', Cause::LongCase),
        ("9\n0\n", b'0', Cause::LongCase),
    ];
    for (prefix, filler, cause) in table {
        let input = Input::reader(prefix.as_bytes().chain(io::repeat(filler)));
        assert_eq!(
            expect_parse_error(onemove::solve(input, io::sink(), &Options::default())).cause,
            cause
        );
    }
}

/// The binary interrupts reads from a stalled pipe, which can happen at any offset.
#[test]
fn interrupted_reads_lose_no_bytes() {
    /// A reader that alternates between failing with `Interrupted` and returning one byte.
    struct InterruptingReader<'a> {
        bytes: &'a [u8],
        is_interrupted: bool,
    }
    impl Read for InterruptingReader<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.is_interrupted = !self.is_interrupted;
            if self.is_interrupted {
                Err(io::ErrorKind::Interrupted.into())
            } else {
                (&mut self.bytes).take(1).read(buffer)
            }
        }
    }
    let text = "\u{feff}1\n2\nA1-R\nA8-K\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (head, tail) = utf16.split_at(9);
    let encodings = [
        text.into(),
        [compress_gzip(head), compress_gzip(tail)].concat(),
        #[cfg(feature = "zstd")]
        [head, tail].map(|part| zstd::encode_all(part, 1).unwrap()).concat(),
        utf16,
    ];
    for bytes in encodings {
        let reader = InterruptingReader { bytes: &bytes, is_interrupted: false };
        assert_eq!(solve_to_string(Input::reader(reader)), "Case #1: 1\n");
    }
}
