//! Builds a source with each language standard until it compiles, and otherwise selects the error
//! to report.

use bstr::ByteSlice;

use crate::stress::config::{Hunt, Stage};
use crate::stress::error::{BuildError, is_error_line};
use crate::stress::solver::{Builds, Executable};

/// Calls `build` with each option of `standards`, which are pairs of a name and an option, until the
/// compiler accepts the source. If every attempt fails, returns the error of the earliest attempt
/// with the minimum error count. The builds or the error name their standard.
///
/// Solvers are written for both old and new judges, and no single standard accepts them all.
///
/// # Panics
///
/// Panics if `standards` is empty.
pub(super) fn try_each_standard<O>(
    config: &Hunt,
    standards: impl IntoIterator<Item = (String, O)>,
    build: impl Fn(O) -> Result<Builds<Executable>, BuildError>,
) -> Result<Builds<Executable>, BuildError> {
    let mut failures = Vec::new();
    for (name, option) in standards {
        let result = build(option);
        // A typo fails every attempt, which can take five times as long as a bare build.
        if failures.is_empty()
            && let Err(error @ BuildError::Refused { .. }) = &result
        {
            (config.progress)(Stage::Rebuilding { reason: &error.reason() });
        }
        match result {
            Ok(builds) => return Ok(Builds { standard: Some(name), ..builds }),
            Err(BuildError::Refused { compiler, message }) => {
                let errors = skip_to_first_error(&message).trim_ascii_end();
                failures.push((compiler, [errors, b"\nStandard: ", name.as_bytes()].concat()));
            }
            Err(error) => return Err(error),
        }
    }
    let best_failure = failures.into_iter().min_by_key(|(_, message)| rank_failure(message));
    let (compiler, message) = best_failure.expect("`standards` is not empty");
    Err(BuildError::Refused { compiler, message })
}

/// Returns a key that is lowest for the compiler output that best describes the source's own errors.
fn rank_failure(message: &[u8]) -> (bool, usize) {
    let errors: Vec<&[u8]> = message.lines().filter(|line| is_error_line(line)).collect();
    // A compiler that does not support a standard reports only that one error.
    let is_unsupported_standard = errors.first().is_some_and(|line| line.contains_str("-std="));
    // A failed link counts once, by its summary line, since the source did compile.
    let is_counted = |line: &&&[u8]| !line.contains_str("undefined reference");
    (is_unsupported_standard, errors.iter().filter(is_counted).count())
}

/// Removes the warnings before the first error in `message`.
fn skip_to_first_error(message: &[u8]) -> &[u8] {
    let mut offset = 0;
    // For an error in a template, gcc prints the solver's line before the error.
    let mut instantiation_offset = None;
    for line in message.lines_with_terminator() {
        if is_error_line(line) {
            return &message[instantiation_offset.unwrap_or(offset)..];
        } else if line.contains_str("required from here") {
            instantiation_offset = Some(offset);
        } else if line.contains_str("warning: ") {
            instantiation_offset = None;
        }
        offset += line.len();
    }
    message
}
