//! Checks that `check` accepts an output if and only if its tokens match the answers line by line,
//! and that the fast path gives the same report as the scalar parser at every SIMD level.

#![no_main]

use std::sync::LazyLock;

use onemove::generate::{Generator, Recipe};
use onemove::{Options, VectorLevel};

/// The number of correct answers before the fuzzer's bytes, chosen so that those bytes span case
/// 100, where the fast path begins.
const PREFIX_LINE_COUNT: usize = 96;

static INPUT_AND_ANSWERS: LazyLock<(Vec<u8>, Vec<u8>)> = LazyLock::new(|| {
    let (mut input, mut answers) = (Vec::new(), Vec::new());
    let generator = Generator::new(1, Recipe::default()).unwrap();
    generator.write(130, &mut input, Some(&mut answers), &Options::default()).unwrap();
    (input, answers)
});

/// Returns the lower-case tokens of each non-blank line of `text`.
fn tokenize_lines(text: &[u8]) -> impl Iterator<Item = Vec<Vec<u8>>> {
    let tokenize_line = |line: &[u8]| -> Vec<_> {
        let tokens = line.split(|byte| b" \t\x0b\x0c\xa0".contains(byte));
        tokens.filter(|token| !token.is_empty()).map(<[u8]>::to_ascii_lowercase).collect()
    };
    text.split(|byte| b"\n\r".contains(byte)).map(tokenize_line).filter(|line| !line.is_empty())
}

libfuzzer_sys::fuzz_target!(|suffix: &[u8]| {
    let (input, answers) = &*INPUT_AND_ANSWERS;
    let prefix = answers.split_inclusive(|&byte| byte == b'\n').take(PREFIX_LINE_COUNT);
    let output: Vec<u8> = prefix.flatten().chain(suffix).copied().collect();
    // The fast path matches only a capitalized `Case`, so lower case forces the scalar parser.
    let scalar_report =
        onemove::check(input, &output.to_ascii_lowercase(), &Options::default()).unwrap();
    let text = output.strip_suffix(b"\x1a").unwrap_or(&output);
    // Drops the first byte of each no-break space. `tokenize_lines` treats the second as whitespace.
    let is_kept = |&index: &usize| !text[index..].starts_with(b"\xc2\xa0");
    let normalized: Vec<u8> = (0..text.len()).filter(is_kept).map(|index| text[index]).collect();
    assert_eq!(scalar_report.is_right(), tokenize_lines(&normalized).eq(tokenize_lines(answers)));

    let expected = format!("{scalar_report:?}").to_ascii_lowercase();
    for level in VectorLevel::available() {
        let options = Options::default().vector_level(level);
        let report = onemove::check(input, &output, &options).unwrap();
        assert_eq!(format!("{report:?}").to_ascii_lowercase(), expected, "{level}");
    }
});
