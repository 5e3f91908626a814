//! Recognises stack frames, and finds the solver's own source location among them.

/// Substrings that identify a location as part of a runtime or a library.
const LIBRARY_MARKERS: &[&str] = &[
    // C and C++
    "/usr/include/",
    "/include/c++/",
    "/lib/gcc/",
    "/lib/clang/",
    "libsanitizer",
    "compiler-rt",
    "libasan",
    "libubsan",
    "libc.so",
    "libstdc++",
    "sysdeps/",
    "nptl/",
    " stdlib/",
    "./stdlib/",
    // Go
    "/src/runtime/",
    // Java
    "at java.",
    "at jdk.",
    // Node.js
    "(node:",
    " node:",
    "node_modules",
    // Python
    "/lib/python3",
    "/lib/pypy",
    "\\Lib\\",
    "File \"<frozen ",
];

/// The starts of sanitizer frames in the C library, whose paths vary between systems.
const LIBRARY_FUNCTION_PREFIXES: [&str; 3] = ["in __", "in _IO_", "in _start "];

pub(super) fn is_stack_frame(line: &str) -> bool {
    let is_go_frame = line.starts_with('\t') && (line.contains(".go:") || line.contains(".s:"));
    is_go_frame
        || split_sanitizer_frame(line).is_some()
        || ["at ", "File \""].iter().any(|prefix| line.trim_start().starts_with(prefix))
}

pub(super) fn is_library_location(text: &str) -> bool {
    let (_, description) = split_sanitizer_frame(text).unwrap_or_default();
    LIBRARY_MARKERS.iter().any(|marker| text.contains(marker))
        || LIBRARY_FUNCTION_PREFIXES.iter().any(|prefix| description.starts_with(prefix))
}

/// Splits a frame such as `#0 0x4011e0 in main sol.c:7` into its address, `4011e0`, and the rest.
pub(crate) fn split_sanitizer_frame(line: &str) -> Option<(&str, &str)> {
    let (index, rest) = line.trim_start().strip_prefix('#')?.split_once(" 0x")?;
    index.parse::<u32>().ok()?;
    rest.split_once(' ')
}

/// Returns the `file:line` or `file:line:column` of `frame`, unless it is in a library.
pub(super) fn parse_frame_location(frame: &str) -> Option<String> {
    let frame = Some(frame).filter(|frame| !is_library_location(frame))?.trim_start();
    if let Some((_, description)) = split_sanitizer_frame(frame) {
        // The path is absolute, or the last word.
        let offset = description.rfind(['/', '\\']).or(description.rfind(' '))?;
        let location = parse_location(&description[offset + 1..])?;
        // Only clang adds a column, which would give one line several locations.
        Some(location.split(':').take(2).collect::<Vec<_>>().join(":"))
    } else if let Some(call) = frame.strip_prefix("at ") {
        parse_location(call.split_once('(').map_or(call, |(_, location)| location))
    } else if let Some(location) = frame.strip_prefix("File \"") {
        parse_location(&location.replace("\", line ", ":"))
    } else {
        parse_location(frame)
    }
}

/// Returns the `file:line` or `file:line:column` at the start of `text`. It omits the directory,
/// which can differ between jobs.
pub(super) fn parse_location(text: &str) -> Option<String> {
    let (name, rest) = strip_directory(text).split_once(':')?;
    let position = rest.split(|next: char| !next.is_ascii_digit() && next != ':').next()?;
    let position = position.trim_end_matches(':');
    (!position.is_empty()).then(|| format!("{name}:{position}"))
}

/// Returns `text` after its last path separator.
pub(super) fn strip_directory(text: &str) -> &str {
    text.rsplit(['/', '\\']).next().unwrap_or(text)
}
