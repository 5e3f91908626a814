//! Builds a source with each of several options until it compiles, and otherwise selects the error
//! to report.

use bstr::ByteSlice;

use crate::stress::error::{BuildError, is_error_line};
use crate::stress::solver::{Builds, Executable};

/// Calls `build` with each of `options` until the compiler accepts the source. If every attempt
/// fails, returns the error of the earliest attempt with the minimum error count.
///
/// # Panics
///
/// Panics if `options` is empty.
pub(super) fn try_each_option<O, T>(
    options: impl IntoIterator<Item = O>,
    build: impl Fn(O) -> Result<T, BuildError>,
) -> Result<T, BuildError> {
    let mut failures = Vec::new();
    for option in options {
        match build(option) {
            Err(BuildError::Refused { compiler, message }) => {
                failures.push((compiler, skip_to_first_error(&message).to_vec()));
            }
            result => return result,
        }
    }
    let best_failure = failures.into_iter().min_by_key(|(_, message)| rank_failure(message));
    let (compiler, message) = best_failure.expect("`options` is not empty");
    Err(BuildError::Refused { compiler, message })
}

/// Like [`try_each_option`], for pairs of a language standard's name and its option. The builds or
/// the error name their standard.
///
/// Solvers are written for both old and new judges, and no single standard accepts them all.
pub(super) fn try_each_standard<O>(
    standards: impl IntoIterator<Item = (String, O)>,
    build: impl Fn(O) -> Result<Builds<Executable>, BuildError>,
) -> Result<Builds<Executable>, BuildError> {
    try_each_option(standards, |(name, option)| match build(option) {
        Ok(builds) => Ok(Builds { standard: Some(name), ..builds }),
        Err(BuildError::Refused { compiler, message }) => {
            let message = [message.trim_ascii_end(), b"\nStandard: ", name.as_bytes()].concat();
            Err(BuildError::Refused { compiler, message })
        }
        Err(error) => Err(error),
    })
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
