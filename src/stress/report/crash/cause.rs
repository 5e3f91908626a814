//! Recognises the crash reports of sanitizers and language runtimes.

use std::ops::Range;

use bstr::ByteSlice;

use super::{MAX_EXCERPT_LINES, escape_text};

/// The signature of every stack overflow. It has no location, which would vary with the recursion
/// depth.
pub(super) const STACK_OVERFLOW: &str = "stack overflow";

/// The prefixes by which runtimes name a stack overflow.
const STACK_OVERFLOW_PREFIXES: [&str; 5] = [
    "stack-overflow",
    "java.lang.StackOverflowError",
    "RecursionError",
    "RangeError: Maximum call stack size exceeded",
    "fatal error: stack overflow",
];

/// Substrings that identify a stack frame as part of the runtime or a library.
const LIBRARY_FRAME_MARKERS: [&str; 16] = [
    "/include/",
    "libsanitizer",
    "compiler-rt",
    "libasan",
    "libubsan",
    "libc.so",
    "libstdc++",
    "sysdeps/",
    "nptl/",
    "__libc_start",
    "stdlib/abort",
    " in _start",
    "at java.base/",
    "(node:",
    " node:",
    "/src/runtime/",
];

/// A crash report that was recognised in standard error.
pub(super) struct CrashCause {
    /// The bytes of the report from which an excerpt is taken.
    pub(super) range: Range<usize>,
    /// One escaped line that names the cause.
    pub(super) summary: String,
    /// The cause and location, without input-dependent values. Equal signatures identify the same
    /// crash.
    pub(super) signature: String,
}

pub(super) fn parse_cause(stderr: &[u8]) -> Option<CrashCause> {
    let parsers = [
        parse_go_panic,
        parse_node_error,
        parse_native_crash,
        parse_java_exception,
        parse_traceback,
        parse_stack_trace,
    ];
    parsers.iter().find_map(|parse| parse(stderr))
}

pub(super) fn is_stack_frame(line: &str) -> bool {
    let is_go_frame = line.starts_with('\t') && (line.contains(".go:") || line.contains(".s:"));
    is_go_frame
        || ["#", "at ", "File \""].iter().any(|prefix| line.trim_start().starts_with(prefix))
}

pub(super) fn is_library_frame(frame: &str) -> bool {
    LIBRARY_FRAME_MARKERS.iter().any(|marker| frame.contains(marker))
}

/// Returns whether `line` consists of the carets that mark a position in the preceding line.
pub(super) fn is_caret_line(line: &[u8]) -> bool {
    line.contains(&b'^') && line.iter().all(|byte| b" \t^".contains(byte))
}

/// Parses the report of a sanitizer, or of the runtime of C, C++ or Rust.
fn parse_native_crash(stderr: &[u8]) -> Option<CrashCause> {
    // Returns the first line with `marker`, and its text before and after `marker`.
    let split_line = |marker: &str| {
        let line = Line::find(stderr, marker)?;
        let text = line.to_text();
        let (before, after) = text.split_once(marker)?;
        Some((line, before.to_owned(), after.trim().to_owned()))
    };
    let get_next_text = |line: Line| line.iter_following().next().map(Line::to_text);

    let (line, summary, signature) = if let Some((line, location, _)) =
        split_line(": runtime error: ")
        && location.ends_with(|last: char| last.is_ascii_digit() || last == ')')
    {
        (line, line.to_text(), location)
    } else if let Some((line, location, _)) = split_line(": Assertion ") {
        (line, line.to_text(), location)
    } else if let Some((line, _, class)) =
        split_line("terminate called after throwing an instance of")
    {
        let next = get_next_text(line).unwrap_or_default();
        let message = next.strip_prefix("  what():  ").map(|message| format!(": {message}"));
        (line, format!("uncaught {class}{}", message.unwrap_or_default()), class)
    } else if let Some((line, _, error)) = split_line("ERROR: AddressSanitizer: ") {
        let signature = build_signature(&error, list_solver_frames(line.iter_following()).next());
        (line, format!("AddressSanitizer: {error}"), signature)
    } else if let Some((line, ..)) = split_line(" has overflowed its stack") {
        (line, STACK_OVERFLOW.to_owned(), STACK_OVERFLOW.to_owned())
    } else {
        let (line, _, location) = split_line(" panicked at ")?;
        let message = get_next_text(line).unwrap_or_default();
        (line, format!("panicked at {location} {message}"), location)
    };
    Some(CrashCause { range: line.start..line.find_paragraph_end(), summary, signature })
}

fn parse_java_exception(stderr: &[u8]) -> Option<CrashCause> {
    let line = Line::find(stderr, "Exception in thread \"")?;
    let summary = line.to_text();
    let (_, exception) = summary.split_once("\" ")?;
    let signature = build_signature(exception, list_solver_frames(line.iter_following()).next());
    Some(CrashCause { range: line.start..line.find_paragraph_end(), summary, signature })
}

/// Parses Python's last traceback, which ends with the innermost frame and the exception.
fn parse_traceback(stderr: &[u8]) -> Option<CrashCause> {
    let header = Line::from_offset(stderr, stderr.rfind("Traceback (most recent call last):")?);
    let exception = header.iter_following().find(|line| !line.as_bytes().starts_with(b" "))?;
    let trace = header.iter_following().take_while(|line| line.start < exception.start);
    let summary = exception.to_text();
    let signature = build_signature(&summary, list_solver_frames(trace).last());
    let first = exception.iter_preceding().take(MAX_EXCERPT_LINES - 1).last()?;
    let range = first.start.max(header.start)..exception.find_paragraph_end();
    Some(CrashCause { range, summary, signature })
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
    let (location, carets) = version
        .iter_preceding()
        .filter(|line| is_caret_line(line.as_bytes()))
        .find_map(|carets| Some((carets.iter_preceding().nth(1).filter(is_location)?, carets)))?;
    let error = carets.iter_following().find(|line| !line.as_bytes().is_empty())?;
    let summary = error.to_text();
    let signature = match list_solver_frames(error.iter_following()).next() {
        None => location.to_text(),
        frame => build_signature(&summary, frame),
    };
    Some(CrashCause { range: location.start..version.start, summary, signature })
}

/// Parses a Java or JavaScript stack trace that has no header, such as the trace of a caught
/// exception. The exception is the line before the first frame.
fn parse_stack_trace(stderr: &[u8]) -> Option<CrashCause> {
    let offset = ["\n    at ", "\n\tat "].iter().filter_map(|prefix| stderr.find(prefix)).min()?;
    let error = Line::from_offset(stderr, offset);
    let summary = Some(error.to_text()).filter(|summary| !summary.is_empty())?;
    let signature = build_signature(&summary, list_solver_frames(error.iter_following()).next());
    Some(CrashCause { range: error.start..error.find_paragraph_end(), summary, signature })
}

/// Parses a panic or a fatal error of Go: the message, and then the stack of each goroutine.
fn parse_go_panic(stderr: &[u8]) -> Option<CrashCause> {
    let goroutine = Line::from_offset(stderr, stderr.find("\ngoroutine ")? + 1);
    let is_cause = |line: &Line| {
        ["panic: ", "fatal error: "].iter().any(|prefix| line.as_bytes().starts_with_str(prefix))
    };
    let line = goroutine.iter_preceding().find(is_cause)?;
    let summary = line.to_text();
    let signature = build_signature(&summary, list_solver_frames(line.iter_following()).next());
    Some(CrashCause { range: line.start..goroutine.find_paragraph_end(), summary, signature })
}

/// Returns the signature of `error`, which starts with its type, at the solver's innermost `frame`.
fn build_signature(error: &str, frame: Option<String>) -> String {
    if STACK_OVERFLOW_PREFIXES.iter().any(|prefix| error.starts_with(prefix)) {
        return STACK_OVERFLOW.to_owned();
    }
    error.split([' ', ':']).next().unwrap_or_default().to_owned() + &frame.unwrap_or_default()
}

/// Returns the solver's stack frames among `lines`, without addresses, which vary between runs.
fn list_solver_frames<'a>(lines: impl Iterator<Item = Line<'a>>) -> impl Iterator<Item = String> {
    let frames =
        lines.map(Line::to_text).filter(|line| is_stack_frame(line) && !is_library_frame(line));
    frames.map(|frame| frame.split_whitespace().filter(|word| !word.contains("0x")).collect())
}

/// A line of `text`, as the byte offsets of its start and its terminator.
#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a [u8],
    start: usize,
    end: usize,
}

impl<'a> Line<'a> {
    /// Returns the line of `text` that contains the byte at `offset`.
    fn from_offset(text: &'a [u8], offset: usize) -> Self {
        let start = text[..offset].rfind_byte(b'\n').map_or(0, |end| end + 1);
        let end = text[offset..].find_byte(b'\n').map_or(text.len(), |len| offset + len);
        Self { text, start, end }
    }

    /// Returns the first line of `text` that contains `marker`.
    fn find(text: &'a [u8], marker: &str) -> Option<Self> {
        Some(Self::from_offset(text, text.find(marker)?))
    }

    fn as_bytes(self) -> &'a [u8] {
        self.text[self.start..self.end].trim_ascii_end()
    }

    fn to_text(self) -> String {
        escape_text(self.as_bytes())
    }

    fn iter_following(self) -> impl Iterator<Item = Self> {
        let get_next = |line: &Self| {
            (line.end + 1 < line.text.len()).then(|| Self::from_offset(line.text, line.end + 1))
        };
        std::iter::successors(get_next(&self), get_next)
    }

    /// Returns the lines before `self`, nearest first.
    fn iter_preceding(self) -> impl Iterator<Item = Self> {
        let get_previous =
            |line: &Self| Some(Self::from_offset(line.text, line.start.checked_sub(1)?));
        std::iter::successors(get_previous(&self), get_previous)
    }

    /// Returns the offset of the next empty line, or the length of the text.
    fn find_paragraph_end(self) -> usize {
        let empty_line = self.iter_following().find(|line| line.as_bytes().is_empty());
        empty_line.map_or(self.text.len(), |line| line.start)
    }
}
