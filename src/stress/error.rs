//! Errors that prevent a stress test from running.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use bstr::ByteSlice;

use super::report::escape_text;
use crate::generate::RecipeError;
use crate::render::escape_path;

/// An error that prevents a stress test from running.
///
/// A solver's failure is not an error. It is reported as a [`Finding`](super::Finding).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[doc(alias = "StressTestError")]
pub enum HuntError {
    /// The source file could not be built.
    #[error(transparent)]
    Build(#[from] BuildError),
    /// The solver could not be started, or a system call failed while it ran.
    #[error("cannot run the solver")]
    Solver(#[source] io::Error),
    /// The path of the solver's input or output file is outside its temporary directory.
    #[error(
        "invalid solver file name '{}': expected a relative file path that stays below the root directory, such as input.txt",
        escape_path(.0)
    )]
    FileName(PathBuf),
    /// A run of the sanitizer build timed out, although it has at least five times
    /// [`Program::timeout`](super::Program::timeout). The string describes its input.
    #[error("the sanitizer build timed out on {0}")]
    SanitizerTimeout(String),
    /// The recipe is invalid: no board satisfies it.
    #[error(transparent)]
    Recipe(#[from] RecipeError),
    /// The corpus could not be read.
    #[error(transparent)]
    Job(#[from] crate::error::Error),
}

/// An error from building a source file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The source could not be read, or could not be copied to the temporary directory.
    #[error(transparent)]
    Source(#[from] io::Error),
    /// The compiler could not be started.
    #[error("cannot run {name}")]
    NoCompiler {
        /// The name of the compiler.
        name: String,
        /// The underlying I/O error.
        source: io::Error,
    },
    /// The compiler rejected the source.
    #[error("{compiler} failed:\n{}", escape_text(.message).trim_end())]
    #[doc(alias = "CompileError")]
    Refused {
        /// The name of the compiler.
        compiler: String,
        /// The compiler's standard output, followed by its standard error. Warnings before the
        /// first error are omitted.
        message: Vec<u8>,
    },
    /// The source is in a compiled language, and has no `main` function.
    #[error("the source has no entry point: expected a `main` function (in Go, in `package main`)")]
    NoEntryPoint,
    /// The build exceeded this timeout.
    #[error("the build timed out after {0:.1?}")]
    TimedOut(Duration),
    /// The optimised build succeeded, but the sanitizer build exceeded this timeout.
    /// [`Program::sanitizer`](super::Program::sanitizer) disables that build.
    #[error("compiling the sanitizer build timed out after {0:.1?}")]
    SanitizerTimedOut(Duration),
    /// The stress test was interrupted during the build.
    #[error("interrupted")]
    Interrupted,
    /// The temporary directory cannot hold the build.
    #[error(
        "the temporary directory '{}' {problem}; set TMPDIR to another directory",
        escape_path(.path)
    )]
    #[non_exhaustive]
    TempDirectory {
        /// The directory, as selected by `TMPDIR`.
        path: PathBuf,
        /// Why it is unsuitable.
        problem: &'static str,
    },
}

impl BuildError {
    /// Returns a one-line summary. For a compile error, this is the compiler's first error message.
    pub fn reason(&self) -> String {
        let Self::Refused { message, .. } = self else { return self.to_string() };
        let text = escape_text(message.trim_ascii());
        let first_error = text.lines().find(|line| is_error_line(line.as_bytes()));
        first_error.or(text.lines().next()).unwrap_or_default().to_owned()
    }
}

/// Returns whether `line` of a compiler's output reports an error.
pub(super) fn is_error_line(line: &[u8]) -> bool {
    const MARKERS: [&str; 4] = ["rror: ", "error[", "SyntaxError [", "undefined reference"];
    contains_marker(line, &MARKERS)
}

/// Returns whether the compiler output `message` reports that the program has no `main` function.
pub(super) fn is_missing_main(message: &[u8]) -> bool {
    const MARKERS: [&str; 7] = [
        // The linkers of GNU, LLVM, Apple, MinGW and Microsoft.
        "undefined reference to `main'",
        "undefined symbol: main\n",
        "\"_main\", referenced from",
        "undefined reference to `WinMain",
        "entry point must be defined",
        // rustc and Go.
        "error[E0601]",
        "function main is undeclared",
    ];
    message.lines_with_terminator().any(|line| contains_marker(line, &MARKERS))
}

/// Returns whether `line` contains one of `markers`, and is not source code that a compiler quotes
/// as `  12 | code`.
fn contains_marker(line: &[u8], markers: &[&str]) -> bool {
    let is_quoted_source = line.iter().find(|byte| !b" 0123456789".contains(byte)) == Some(&b'|');
    !is_quoted_source && markers.iter().any(|marker| line.contains_str(marker))
}
