//! `onemove::check`, which compares a solver's output with the expected answers.

use std::io::{self, Read};

use onemove::check::{Check, FlawKind, Report};
use onemove::{Input, Options};

use crate::assertions::assert_text_eq;
use crate::helpers::{generate_input, generate_random_cases, solve_to_string};
use crate::oracle;

/// Returns an input of 260 cases, which is long enough for the SIMD parser, and its answers.
fn create_input_and_answers() -> (String, String) {
    let cases = generate_random_cases(4);
    (oracle::format_input(&cases), oracle::format_answers(&cases))
}

fn check_output<'a>(input: &'a str, output: impl Into<Input<'a>>) -> Report {
    onemove::check(input, output, &Options::default()).unwrap()
}

#[test]
fn whitespace_letter_case_and_encoding_are_ignored() {
    let (input, answers) = create_input_and_answers();
    let utf16 = format!("\u{feff}{answers}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let line_end_variants = ["\u{a0}\n", "\r\n", "\r", " \n", "\n\n", "\t\n  "]
        .map(|line_end| answers.replace('\n', line_end));
    let other_variants = [
        format!("{answers}\x1a"),
        answers.to_uppercase(),
        answers.replace(' ', " \t"),
        format!("\u{feff}{}", answers.trim()),
    ];
    for output in line_end_variants.into_iter().chain(other_variants).map(Vec::from).chain([utf16])
    {
        assert_eq!(check_output(&input, &output).to_string(), "");
    }
}

#[test]
fn every_changed_removed_or_inserted_token_is_detected() {
    let (input, answers) = create_input_and_answers();
    let tokens: Vec<&str> = answers.split_inclusive([' ', '\n']).collect();
    for index in 0..tokens.len() {
        let (token, separator) = tokens[index].split_at(tokens[index].len() - 1);
        let changes = [
            format!("{token}0"),
            format!("0{token}"),
            format!("-{token}"),
            "999".into(),
            token[1..].into(),
        ];
        let insertions = ["0", "Case", token].map(|extra| format!("{token} {extra}"));
        for replacement in changes.iter().chain(&insertions).map(String::as_str).chain([""]) {
            let output = [&tokens[..index], &[replacement, separator], &tokens[index + 1..]]
                .concat()
                .concat();
            let report = check_output(&input, &output);
            assert!(!report.is_right(), "accepted {replacement:?} for {token:?} at index {index}");
        }
    }
}

/// Splits `text` into its non-empty lines of lowercase tokens.
fn tokenize_lines(text: &[u8]) -> Vec<Vec<Vec<u8>>> {
    let tokenize_line = |line: &[u8]| -> Vec<_> {
        let tokens = line.split(|byte| b" \t\x0b\x0c\xa0".contains(byte));
        tokens.filter(|token| !token.is_empty()).map(<[u8]>::to_ascii_lowercase).collect()
    };
    let lines = text.split(|byte| b"\n\r".contains(byte)).map(tokenize_line);
    lines.filter(|line| !line.is_empty()).collect()
}

#[test]
fn changed_byte_is_accepted_only_if_tokens_are_unchanged() {
    let (input, answers) = create_input_and_answers();
    let expected_tokens = tokenize_lines(answers.as_bytes());
    let start = answers.find("Case #150").unwrap();
    for offset in start..start + 32 {
        for byte in 0..=u8::MAX {
            let mut output = answers.clone().into_bytes();
            output[offset] = byte;
            let has_same_tokens = tokenize_lines(&output) == expected_tokens;
            let report = check_output(&input, &output);
            assert_eq!(report.is_right(), has_same_tokens, "byte {byte} at offset {offset}");
        }
    }
}

#[test]
fn report_counts_all_wrong_answers_and_lists_first_ten() {
    let (input, answers) = create_input_and_answers();
    for (wrong_value, line_end) in
        [("421", "\n"), ("-1", "\r\n"), ("00", "\n"), ("123456789012", "\n")]
    {
        let corrupt_even_case = |(index, line): (usize, &str)| match line.split_once(": ") {
            Some((label, _)) if index % 2 == 1 => format!("{label}: {wrong_value}{line_end}"),
            _ => format!("{line}{line_end}"),
        };
        let output: String = answers.lines().enumerate().map(corrupt_even_case).collect();
        let report = check_output(&input, &output);
        assert_eq!(report.wrong_cases, 130);
        assert_eq!(report.flaw_count, 0);
        assert_eq!(report.wrong.len(), 10);
        let first = &report.wrong[0];
        assert_eq!(first.case, 2);
        assert_eq!(first.line, 2);
        assert_eq!(&*first.got, wrong_value);
        assert_eq!(report.first_wrong_board.unwrap().count(), first.expected);
    }
}

#[test]
fn format_errors_have_kind_and_line_number() {
    use FlawKind::*;
    let (input, answers) = create_input_and_answers();
    let lines: Vec<&str> = answers.split_inclusive('\n').collect();
    let original = lines[149];
    // The replacement for line 150, the line number and kind of the only format error, and the
    // number of unanswered cases.
    let table = [
        (String::new(), 150, Missing { first: 150, last: 150 }, 1),
        (original.repeat(2), 151, Extra, 0),
        (original.replace("150", "15"), 150, Misnumbered { case: 150 }, 1),
        (original.replace("150", "200"), 150, Misnumbered { case: 150 }, 1),
        (original.replace(": ", ":"), 150, Garbled { case: 150 }, 1),
        (original.replace(" #", "#"), 150, Garbled { case: 150 }, 1),
        ("Case #150:\n".into(), 150, Garbled { case: 150 }, 1),
        ("Case #150: none\n".into(), 150, Garbled { case: 150 }, 1),
        (original.replace('\n', " "), 150, SharedLine, 0),
        (original.replace(": ", ":\n"), 150, SplitLine, 0),
        (format!("n = 5\n{original}"), 150, Stray, 0),
        (format!("case 150 starts\n{original}"), 150, Stray, 0),
        (format!("\0\x01\n{original}"), 150, Binary, 0),
    ];
    for (replacement, line_number, kind, unanswered_count) in table {
        let output = [&lines[..149], &[&replacement], &lines[150..]].concat().concat();
        let report = check_output(&input, &output);
        let errors: Vec<_> = report.flaws.iter().map(|error| (error.line, error.kind)).collect();
        assert_eq!(errors, [(line_number, kind)], "{replacement:?}");
        assert_eq!(report.wrong_cases, 0, "{replacement:?}");
        assert_eq!(report.unanswered_cases, unanswered_count, "{replacement:?}");
    }

    let get_first_kind = |output: &str| check_output(&input, output).flaws[0].kind;
    assert_eq!(get_first_kind(""), Missing { first: 1, last: 260 });
    assert_eq!(get_first_kind(&lines[..200].concat()), Missing { first: 201, last: 260 });
    assert_eq!(get_first_kind(&format!("{answers}Case #261: 0\n")), Extra);
    assert_eq!(get_first_kind("Case #0: 0\nCase #1: 0\n"), NumberedFrom { first: 0 });
}

#[test]
fn infinite_output_is_a_format_error() {
    let (input, answers) = create_input_and_answers();
    for (prefix, filler) in [("", 0), ("", b'\n'), ("Case #1: ", b'1'), (&answers[..], b'x')] {
        let output = Input::reader(prefix.as_bytes().chain(io::repeat(filler)));
        let kinds: Vec<_> =
            check_output(&input, output).flaws.iter().map(|error| error.kind).collect();
        assert!(kinds.contains(&FlawKind::Flood), "expected Flood for {filler}, got {kinds:?}");
    }
}

/// The output spans several blocks, and the input several chunks.
#[test]
fn errors_are_located_at_block_and_chunk_boundaries() {
    const CASE_COUNT: usize = 400_000;
    const FIRST_BLOCK_END: usize = 18_216;
    const FIRST_CHUNK_END: usize = 174_763;
    let input = format!("{CASE_COUNT}\n{}", "2\nA1-R\nA8-K\n".repeat(CASE_COUNT));
    let lines: Vec<String> = (1..=CASE_COUNT).map(|case| format!("Case #{case}: 1\n")).collect();
    let boundaries = [150, FIRST_BLOCK_END, FIRST_CHUNK_END, CASE_COUNT - 1];
    for index in boundaries.into_iter().flat_map(|index| index - 2..=index) {
        let (original, case) = (&lines[index], index as u64 + 1);
        let check_replacement = |replacement: &str| {
            let output = lines[..index].concat() + replacement + &lines[index + 1..].concat();
            check_output(&input, &output)
        };
        let report = check_replacement(&original.replace(": 1", ": 10"));
        assert_eq!(report.wrong_cases, 1, "case {case}");
        assert_eq!(report.flaw_count, 0, "case {case}");
        assert_eq!(report.wrong[0].case, case);
        assert_eq!(report.wrong[0].line, case);

        let report = check_replacement(&format!("debug\n{original}"));
        assert_eq!(report.wrong_cases, 0, "case {case}");
        assert_eq!(report.flaw_count, 1, "case {case}");
        assert_eq!(report.flaws[0].line, case);

        let report = check_replacement("");
        assert_eq!(report.flaws[0].kind, FlawKind::Missing { first: case, last: case });
    }
    let report = check_output(&input, &lines.concat().replace(": 1", ": 01"));
    assert_eq!(report.wrong_cases, CASE_COUNT as u64);
    assert_eq!(report.flaw_count, 0);
}

/// Asserts that `output` has no wrong answer, and exactly the `expected` format errors.
#[track_caller]
fn assert_format_errors(input: &str, output: &str, expected: &[FlawKind]) {
    let report = check_output(input, output);
    assert_eq!(report.flaws.iter().map(|error| error.kind).collect::<Vec<_>>(), expected);
    assert_eq!(report.flaw_count, expected.len() as u64);
    assert_eq!(report.wrong_cases, 0);
}

#[test]
fn wrong_first_case_number_is_one_format_error() {
    let (input, answers) = create_input_and_answers();
    for first in [0, 2, 7] {
        let renumber_line = |(number, line): (u64, &str)| {
            format!("Case #{number}:{}\n", line.split_once(':').unwrap().1)
        };
        let output: String = (first..).zip(answers.lines()).map(renumber_line).collect();
        assert_format_errors(&input, &output, &[FlawKind::NumberedFrom { first }]);
    }
}

#[test]
fn swapped_lines_are_reported_as_out_of_order() {
    let (input, answers) = create_input_and_answers();
    for (first_line, second_line, reported_cases) in
        [(1, 2, &[2][..]), (150, 151, &[151]), (259, 260, &[260]), (120, 200, &[200, 120])]
    {
        let mut lines: Vec<&str> = answers.split_inclusive('\n').collect();
        lines.swap(first_line - 1, second_line - 1);
        let expected: Vec<_> =
            reported_cases.iter().map(|&case| FlawKind::OutOfOrder { case }).collect();
        assert_format_errors(&input, &lines.concat(), &expected);
    }
}

#[test]
fn save_wrong_writes_every_wrong_case() {
    let input = generate_input(Default::default(), 30_000, &Options::default());
    let (cases, answers) = (oracle::parse_input(&input), solve_to_string(&input));
    let reformatted = str::from_utf8(&input).unwrap().to_lowercase().replace('\n', " \r\n");
    for period in [1, 7, 29_999, usize::MAX] {
        let corrupt_line = |(index, line): (usize, &str)| {
            format!("{line}{}\n", if (index + 1) % period == 0 { "00" } else { "" })
        };
        let output: String = answers.lines().enumerate().map(corrupt_line).collect();
        let wrong_cases: Vec<_> = cases.iter().skip(period - 1).step_by(period).cloned().collect();
        let expected = oracle::format_input(&wrong_cases);
        // An in-memory input is read twice, and a stream is spooled.
        let sources = [
            ("slice", Input::from(&input)),
            ("reformatted slice", Input::from(&reformatted)),
            ("stream", Input::reader(&input[..])),
        ];
        for (name, source) in sources {
            let mut saved = Vec::new();
            let check =
                Check { stored_answers: Some((&answers).into()), save_wrong: Some(&mut saved) };
            check.run(source, &output, &Options::default()).unwrap();
            assert_text_eq(saved, &expected, &format!("{name}, period {period}"));
        }
    }
}

#[test]
fn outputs_and_inputs_accept_same_whitespace() {
    let (input, answers) = create_input_and_answers();
    for separator in [&b"\xa0"[..], b"\xc2\xa0", b"\x0b", b"\xc2", b"\xc2\xb7", b"\x1f"] {
        let replace_separator = |text: &str, original: u8| {
            text.as_bytes().split(|&byte| byte == original).collect::<Vec<_>>().join(separator)
        };
        let result =
            onemove::solve(&replace_separator(&input, b'\n'), io::sink(), &Options::default());
        let report = check_output(&input, &replace_separator(&answers, b' '));
        assert_eq!(report.is_right(), result.is_ok(), "{separator:?}");
    }
}

/// Each read ends a block, so short reads move the block boundaries.
#[test]
fn report_is_independent_of_read_size() {
    struct ShortReader<'a> {
        bytes: &'a [u8],
        max_read_len: usize,
    }
    impl Read for ShortReader<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let len = buffer.len().min(self.max_read_len);
            self.bytes.read(&mut buffer[..len])
        }
    }
    let (input, answers) = create_input_and_answers();
    for (pattern, replacement) in
        [("5: ", "5:\r\n"), ("7\n", "7 "), ("3\n", "3\nnext case 4\n\n"), ("2\n", "29\r\n\u{a0}")]
    {
        let output = answers.replace(pattern, replacement);
        let expected = check_output(&input, &output);
        assert!(!expected.is_right(), "accepted {replacement:?} for {pattern:?}");
        for max_read_len in [1, 3, 50] {
            let reader = ShortReader { bytes: output.as_bytes(), max_read_len };
            assert_eq!(check_output(&input, Input::reader(reader)), expected, "{replacement:?}");
        }
    }
}
