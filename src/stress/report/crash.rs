//! Summarises a solver's standard error: the cause of a crash, its signature, and an excerpt.

mod cause;
mod frame;
mod line;
mod signature;

use bstr::ByteSlice;

use crate::render::printable;
use cause::{is_caret_line, parse_cause};
pub(crate) use frame::split_sanitizer_frame;
use frame::{is_library_location, is_stack_frame};
pub(crate) use signature::CrashSignature;

/// The maximum number of lines shown from a recognised crash report.
const MAX_EXCERPT_LINES: usize = 10;

/// The number of lines shown from the start and from the end of unrecognised text.
const HEAD_LINE_COUNT: usize = 8;
const TAIL_LINE_COUNT: usize = 12;

/// The maximum number of characters in the result of [`extract_last_message`].
const MAX_MESSAGE_CHARS: usize = 200;

/// Escapes the control characters in `text`, except newlines and tabs, and trims the end of each
/// line.
pub(crate) fn escape_text(text: &[u8]) -> String {
    let escape_line = |line: &[u8]| {
        let parts = line.trim_ascii_end().split(|&byte| byte == b'\t');
        parts.map(printable).collect::<Vec<_>>().join("\t")
    };
    text.split(|&byte| byte == b'\n').map(escape_line).collect::<Vec<_>>().join("\n")
}

/// Returns the signature of the sanitizer error, exception or panic in `stderr`.
pub(crate) fn parse_crash_signature(stderr: &[u8]) -> Option<CrashSignature> {
    parse_cause(stderr).map(|cause| cause.signature)
}

/// Returns whether `stderr` contains a sanitizer error, an exception or a panic.
pub(crate) fn has_crash_report(stderr: &[u8]) -> bool {
    parse_cause(stderr).is_some()
}

pub(crate) fn is_stack_overflow(stderr: &[u8]) -> bool {
    parse_crash_signature(stderr) == Some(CrashSignature::StackOverflow)
}

/// Returns whether `stderr` has a C or C++ crash whose location only a symbolized stack can give.
pub(crate) fn lacks_source_location(stderr: &[u8]) -> bool {
    matches!(parse_crash_signature(stderr), Some(CrashSignature::Unsymbolized { .. }))
}

/// Returns whether the panic `message` is the consequence of an earlier panic that held a lock.
pub(crate) fn is_poison_error(message: &[u8]) -> bool {
    message.contains_str("PoisonError")
}

/// Returns one line that names the cause of the crash in `stderr`, if it is recognised.
pub(super) fn extract_cause_line(stderr: &[u8]) -> Option<String> {
    Some(parse_cause(stderr)?.summary.replace('\t', " "))
}

/// Returns the last line of `stderr`, escaped and truncated. Skips a trailing source line with
/// carets below it, which Node.js appends to a warning.
pub(super) fn extract_last_message(stderr: &[u8]) -> Option<String> {
    let mut lines = stderr.trim_ascii().lines().rev();
    let line = lines.next().filter(|line| !is_caret_line(line)).or_else(|| lines.nth(1))?;
    Some(
        escape_text(line.trim_ascii()).replace('\t', " ").chars().take(MAX_MESSAGE_CHARS).collect(),
    )
}

/// Truncates `stderr` to `max_len` bytes and escapes it. Keeps the crash report if one is
/// recognised, and otherwise the start and the end.
pub(super) fn truncate_and_escape(stderr: &[u8], max_len: usize) -> String {
    const ELLIPSIS: &[u8] = b"\n...\n";
    let half_len = (max_len - ELLIPSIS.len()) / 2;
    match parse_cause(stderr) {
        _ if stderr.len() <= max_len => escape_text(stderr),
        Some(cause) => {
            escape_text(&stderr[cause.range.start.min(stderr.len() - max_len)..][..max_len])
        }
        None => escape_text(
            &[&stderr[..half_len], ELLIPSIS, &stderr[stderr.len() - half_len..]].concat(),
        ),
    }
}

/// Returns the lines of `stderr` with the cause and the solver's stack frames. If no crash report
/// is recognised, returns the first and last lines.
pub(super) fn extract_excerpt(stderr: &[u8]) -> Vec<String> {
    let Some(cause) = parse_cause(stderr) else {
        let text = escape_text(stderr);
        let mut lines: Vec<String> =
            text.lines().filter(|line| !line.is_empty()).map(String::from).collect();
        if lines.len() > HEAD_LINE_COUNT + 1 + TAIL_LINE_COUNT {
            lines.splice(HEAD_LINE_COUNT..lines.len() - TAIL_LINE_COUNT, ["...".to_owned()]);
        }
        return lines;
    };
    let is_ignored_line = |line: &str| {
        line.is_empty()
            || is_stack_frame(line) && is_library_location(line)
            || line.ends_with("DEADLYSIGNAL")
            || line.starts_with("=====")
    };
    let text = escape_text(&stderr[cause.range]);
    let lines = text.lines().filter(|line| !is_ignored_line(line)).take(MAX_EXCERPT_LINES);
    let later_exception = cause.later_exception.map(|error| format!("Later exception: {error}"));
    lines.map(String::from).chain(later_exception).collect()
}

#[cfg(test)]
mod tests;
