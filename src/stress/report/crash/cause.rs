//! Recognises the crash reports of sanitizers and language runtimes.
//!
//! The cause of a crash is the original error, at the innermost location in the solver's source.
//! Each parser only finds that error's line, and lists its stack from the innermost frame.

use std::ops::Range;

use bstr::ByteSlice;

use super::frame::{
    is_library_location, is_stack_frame, parse_frame_location, parse_location, strip_directory,
};
use super::line::Line;
use super::{CrashSignature, MAX_EXCERPT_LINES};

const JAVA_HEADER: &str = "Exception in thread \"";
const PYTHON_HEADER: &str = "Traceback (most recent call last):";

/// A crash report that was recognised in standard error.
pub(super) struct CrashCause {
    /// The bytes of the report from which an excerpt is taken.
    pub(super) range: Range<usize>,
    /// One escaped line that names the cause.
    pub(super) summary: String,
    /// The escaped line of the last exception, if that is not the original one.
    pub(super) later_exception: Option<String>,
    pub(super) signature: CrashSignature,
}

impl CrashCause {
    /// Creates the cause whose report is the paragraph that starts at `line`.
    fn new(line: Line, summary: String, signature: CrashSignature) -> Self {
        let range = line.start..line.find_paragraph_end();
        Self { range, summary, later_exception: None, signature }
    }
}

pub(super) fn parse_cause(stderr: &[u8]) -> Option<CrashCause> {
    let parsers = [
        parse_go_panic,
        parse_node_error,
        parse_native_error,
        parse_rust_panic,
        parse_java_exception,
        parse_traceback,
        parse_stack_trace,
    ];
    parsers.iter().find_map(|parse| parse(stderr))
}

/// Returns whether `line` consists of the carets that mark a position in the preceding line.
pub(super) fn is_caret_line(line: &[u8]) -> bool {
    line.contains(&b'^') && line.iter().all(|byte| b" \t^".contains(byte))
}

/// Parses the report of a sanitizer, or of the runtime of C or C++. In the sanitizer build, a stack
/// follows each of them.
fn parse_native_error(stderr: &[u8]) -> Option<CrashCause> {
    // `header` is the text before the error, which may have its location.
    let (line, header, label, error) = if let Some((line, header, error)) =
        split_line(stderr, ": runtime error: ")
        && header.ends_with(|last: char| last.is_ascii_digit() || last == ')')
    {
        let words: Vec<&str> = error.split(' ').filter(|word| !word.starts_with("0x")).collect();
        (line, header, "runtime error:", words.join(" "))
    } else if let Some((line, header, condition)) = split_line(stderr, ": Assertion ") {
        // The program's name may precede the location.
        let header = header.split(": ").find(|part| parse_location(part).is_some());
        (line, header.unwrap_or_default().to_owned(), "Assertion", condition)
    } else if let Some((line, header, class)) =
        split_line(stderr, "terminate called after throwing an instance of")
    {
        let next = line.get_next_text();
        let message = next.strip_prefix("  what():  ").map(|message| format!(": {message}"));
        (line, header, "uncaught", class + &message.unwrap_or_default())
    } else {
        let (line, _, error) = split_line(stderr, "ERROR: AddressSanitizer: ")?;
        let kind = error.split(" on ").next()?.split(" 0x").next()?.split(':').next()?;
        (line, String::new(), "AddressSanitizer:", kind.to_owned())
    };
    let location = parse_location(&header).filter(|_| !is_library_location(&header));
    let location = location.or_else(|| find_location(line.iter_following()));
    let prefix = location.as_ref().map(|location| format!("{location}: ")).unwrap_or_default();
    let frame = list_frames(line.iter_following()).find(|frame| !is_library_location(frame));
    let offset = frame.map(|frame| strip_directory(&frame).to_owned());
    let signature = CrashSignature::from_error(&error, location).with_offset(offset);
    Some(CrashCause::new(line, format!("{prefix}{label} {error}"), signature))
}

fn parse_rust_panic(stderr: &[u8]) -> Option<CrashCause> {
    if let Some(line) = Line::find(stderr, " has overflowed its stack") {
        return Some(CrashCause::new(line, "stack overflow".into(), CrashSignature::StackOverflow));
    }
    let (line, _, location) = split_line(stderr, "panicked at ")?;
    let message = line.get_next_text();
    let summary = format!("panicked at {location} {message}");
    Some(CrashCause::new(line, summary, CrashSignature::from_panic(&message, Some(location))))
}

fn parse_java_exception(stderr: &[u8]) -> Option<CrashCause> {
    let line = Line::find(stderr, JAVA_HEADER)?;
    Some(parse_exception_chain(line, line.to_text().split_once("\" ")?.1))
}

/// Parses a Java or JavaScript stack trace that has no header, such as the trace of a caught
/// exception. The exception is the line before the first frame.
fn parse_stack_trace(stderr: &[u8]) -> Option<CrashCause> {
    let offset = ["\n    at ", "\n\tat "].iter().filter_map(|prefix| stderr.find(prefix)).min()?;
    let line = Line::from_offset(stderr, offset);
    (!line.as_bytes().is_empty()).then(|| parse_exception_chain(line, &line.to_text()))
}

/// Parses an uncaught exception of Node.js: its location, the source line, a line of carets, the
/// thrown value, any stack frames, and the version of Node.js.
fn parse_node_error(stderr: &[u8]) -> Option<CrashCause> {
    let version = Line::from_offset(stderr, stderr.rfind("\nNode.js v")? + 1);
    let is_location = |line: &Line| {
        let text = line.to_text();
        text.rsplit_once(':').is_some_and(|(_, number)| number.parse::<u32>().is_ok())
    };
    // The message of a failed assertion may also contain carets.
    let (header, carets) =
        version.iter_preceding().filter(|line| is_caret_line(line.as_bytes())).find_map(
            |carets| Some((carets.iter_preceding().nth(1).filter(is_location)?, carets)),
        )?;
    let error = carets.iter_following().find(|line| !line.as_bytes().is_empty())?;
    let mut cause = parse_exception_chain(error, &error.to_text());
    if list_frames(error.iter_following()).next().is_none() {
        // The thrown value is not an `Error`, so it has no kind.
        cause.signature = CrashSignature::from_error("", parse_location(&header.to_text()));
    }
    if cause.later_exception.is_none() {
        cause.range = header.start..version.start;
    }
    Some(cause)
}

/// Parses the Java or JavaScript `exception` on `line`, which its stack and its causes follow.
fn parse_exception_chain(line: Line, exception: &str) -> CrashCause {
    let parse_chained = |line| {
        let text = Line::to_text(line);
        let error = text.strip_prefix("Caused by: ");
        let error = error.or(text.trim_start().strip_prefix("[cause]: "))?;
        // JavaScript allows any value as a cause.
        list_frames(line.iter_following()).next()?;
        Some((line, error.to_owned()))
    };
    let trace =
        line.iter_following().take_while(|line| !line.as_bytes().starts_with_str(JAVA_HEADER));
    let Some((original, error)) = trace.filter_map(parse_chained).last() else {
        let signature = CrashSignature::from_error(exception, find_location(line.iter_following()));
        return CrashCause::new(line, line.to_text(), signature);
    };
    // The stack of a cause omits the frames that it shares with the exception around it.
    let location = find_location(original.iter_following().chain(line.iter_following()));
    let signature = CrashSignature::from_error(&error, location);
    let later_exception = Some(exception.to_owned());
    CrashCause { later_exception, ..CrashCause::new(original, error, signature) }
}

/// Parses Python's first traceback, which is the original one of a chain. It ends with the
/// innermost frame and the exception.
fn parse_traceback(stderr: &[u8]) -> Option<CrashCause> {
    let find_exception = |header_offset| {
        let header = Line::from_offset(stderr, header_offset);
        header.iter_following().find(|line| !line.as_bytes().starts_with(b" "))
    };
    let header_offset = stderr.find(PYTHON_HEADER)?;
    let exception = find_exception(header_offset)?;
    let last_exception = find_exception(stderr.rfind(PYTHON_HEADER)?);
    let trace = || exception.iter_preceding().take_while(|line| line.end > header_offset);
    let summary = exception.to_text();
    Some(CrashCause {
        range: trace().take(MAX_EXCERPT_LINES - 1).last()?.start..exception.find_paragraph_end(),
        later_exception: last_exception
            .filter(|last| last.start > exception.start)
            .map(Line::to_text),
        signature: CrashSignature::from_error(&summary, find_location(trace())),
        summary,
    })
}

/// Parses a panic or a fatal error of Go: the message, and then the stack of each goroutine.
fn parse_go_panic(stderr: &[u8]) -> Option<CrashCause> {
    let goroutine = Line::from_offset(stderr, stderr.find("\ngoroutine ")? + 1);
    let is_cause = |line: &Line| {
        ["panic: ", "fatal error: "].iter().any(|prefix| line.as_bytes().starts_with_str(prefix))
    };
    let line = goroutine.iter_preceding().find(is_cause)?;
    let summary = line.to_text();
    // The standard library can have any path, but each frame follows the name of its function.
    let trace = line.iter_following().skip_while(|line| !line.as_bytes().starts_with(b"main."));
    let signature = CrashSignature::from_error(&summary, find_location(trace));
    let range = line.start..goroutine.find_paragraph_end();
    Some(CrashCause { range, summary, later_exception: None, signature })
}

/// Returns the first line of `stderr` with `marker`, and its text before and after `marker`.
fn split_line<'a>(stderr: &'a [u8], marker: &str) -> Option<(Line<'a>, String, String)> {
    let line = Line::find(stderr, marker)?;
    let text = line.to_text();
    let (before, after) = text.split_once(marker)?;
    Some((line, before.to_owned(), after.trim().to_owned()))
}

/// Returns the first location in the solver's source among the stack frames in `lines`.
fn find_location<'a>(lines: impl Iterator<Item = Line<'a>>) -> Option<String> {
    list_frames(lines).find_map(|frame| parse_frame_location(&frame))
}

fn list_frames<'a>(lines: impl Iterator<Item = Line<'a>>) -> impl Iterator<Item = String> {
    lines.map(Line::to_text).filter(|line| is_stack_frame(line))
}
