//! The user's description of an external solver.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::toolchain::{Language, Toolchain};

/// A solver in any language: a command, or a source file to build.
///
/// A stress test of a program interacts with the calling process:
///
/// - The solver and its compiler inherit the environment, and are looked up on `PATH`. The stress
///   test itself reads `TMPDIR`, `ASAN_OPTIONS` and `UBSAN_OPTIONS`, but takes its compilers only
///   from the [`Toolchain`].
/// - On Unix, the solver inherits a stack limit of 256 MiB, or a quarter of the memory limit if
///   that is more, and core dumps are disabled. To achieve this, both resource limits of the
///   calling process are changed for the duration of the stress test. A `/bin/sh` watchdog runs for
///   the same duration, to clean up if the process is killed.
/// - On Windows, the error mode of the calling process is changed permanently, so that a crash does
///   not open a dialog box.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    /// The path of the executable, a name to look up on `PATH`, or the path of the source file.
    pub path: OsString,
    /// The command-line arguments.
    pub args: Vec<OsString>,
    /// The wall-time limit of one run.
    pub timeout: Duration,
    /// The wall-time limit for building a source file.
    pub build_timeout: Duration,
    /// The limit on the total resident memory of a run's processes, in bytes.
    pub memory_limit: u64,
    /// The file that the solver reads instead of standard input. The path is relative to its
    /// working directory, which is then a temporary directory.
    pub reads: Option<PathBuf>,
    /// The file that the solver writes instead of standard output, with the same rules as for
    /// [`reads`](Self::reads).
    pub writes: Option<PathBuf>,
    /// Whether a C or C++ source also gets a sanitizer build. The default is `true`.
    pub sanitizer: bool,
    /// The language and toolchain, if `path` is a source file.
    pub(crate) source: Option<(Language, Toolchain)>,
}

impl Program {
    /// The default [`timeout`](Self::timeout).
    pub const TIMEOUT: Duration = Duration::from_secs(10);

    /// The default [`build_timeout`](Self::build_timeout).
    pub const BUILD_TIMEOUT: Duration = Duration::from_secs(60);

    /// The default [`memory_limit`](Self::memory_limit).
    pub const MEMORY_LIMIT: u64 = 1_000_000_000;

    /// Creates a program that runs the command `path` without arguments.
    pub fn command(path: impl Into<OsString>) -> Self {
        Self {
            path: path.into(),
            args: Vec::new(),
            timeout: Self::TIMEOUT,
            build_timeout: Self::BUILD_TIMEOUT,
            memory_limit: Self::MEMORY_LIMIT,
            reads: None,
            writes: None,
            sanitizer: true,
            source: None,
        }
    }

    /// Creates a program that runs the command `path` with `args`. No shell is involved.
    pub fn new(path: impl Into<OsString>, args: impl IntoIterator<Item: Into<OsString>>) -> Self {
        Self { args: args.into_iter().map(Into::into).collect(), ..Self::command(path) }
    }

    /// Creates a program that is built from the source file at `path` with `toolchain`, as on a
    /// contest judge. Returns `None` if the extension of `path` matches no [`Language`].
    ///
    /// ```no_run
    /// use onemove::stress::{Hunt, Program, Toolchain};
    ///
    /// let program = Program::source("sol.cpp", Toolchain::default()).unwrap();
    /// assert!(Hunt::default().program(&program, None)?.finding.is_none());
    /// # Ok::<(), onemove::stress::HuntError>(())
    /// ```
    pub fn source(path: impl AsRef<Path>, toolchain: Toolchain) -> Option<Self> {
        let source = Some((Language::of(path.as_ref())?, toolchain));
        Some(Self { source, ..Self::command(path.as_ref()) })
    }

    /// Returns the command line: the path, followed by the arguments.
    #[doc(alias = "argv")]
    pub fn words(&self) -> impl Iterator<Item = &OsString> {
        [&self.path].into_iter().chain(&self.args)
    }

    /// Returns the solver's stack size in bytes. At the default `memory_limit`, unbounded recursion
    /// overflows it before exceeding that limit, and so gives a stack trace.
    pub(crate) fn get_stack_size(&self) -> u64 {
        (self.memory_limit / 4).max(256 << 20)
    }

    /// Returns the paths in `reads` and `writes`.
    pub(crate) fn iter_io_files(&self) -> impl Iterator<Item = &Path> {
        self.reads.as_deref().into_iter().chain(self.writes.as_deref())
    }

    /// Returns the language, if the program is a source file.
    pub fn language(&self) -> Option<Language> {
        self.source.as_ref().map(|&(language, _)| language)
    }
}
