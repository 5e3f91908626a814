//! Assertions on text that print both operands on failure. `tests/library` uses them too.

#[track_caller]
pub fn assert_contains(text: &str, substring: &str) {
    assert!(text.contains(substring), "expected {substring:?} in:\n{text}");
}

#[track_caller]
pub fn assert_not_contains(text: &str, substring: &str) {
    assert!(!text.contains(substring), "unexpected {substring:?} in:\n{text}");
}

#[track_caller]
pub fn assert_starts_with(text: &str, prefix: &str) {
    assert!(text.starts_with(prefix), "expected the prefix {prefix:?} in:\n{text}");
}

#[track_caller]
pub fn assert_ends_with(text: &str, suffix: &str) {
    assert!(text.ends_with(suffix), "expected the suffix {suffix:?} in:\n{text}");
}

/// Asserts that two texts are equal byte for byte. Prints only `context` and the first line that
/// differs, because the texts can be megabytes long.
#[track_caller]
pub fn assert_text_eq(actual: impl AsRef<[u8]>, expected: impl AsRef<[u8]>, context: &str) {
    let (actual, expected) = (actual.as_ref(), expected.as_ref());
    if actual == expected {
        return;
    }
    let [mut actual_lines, mut expected_lines] = [actual, expected].map(|text| {
        text.split_inclusive(|&byte| byte == b'\n').map(|line| line.escape_ascii().to_string())
    });
    for line_number in 1_u64.. {
        assert_eq!(actual_lines.next(), expected_lines.next(), "{context}: line {line_number}");
    }
}
