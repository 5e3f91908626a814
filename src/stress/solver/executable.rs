//! A built solver: its command line, environment and working directory contents.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use crate::stress::report::Build;

/// Makes the sanitizers stop at the first error and print its location.
///
/// Leaks are ignored. So are mismatched deallocations, which a solver's own `operator new` can
/// cause. The user's options are appended to these, and so override them.
const SANITIZER_OPTIONS: [(&str, &str); 2] = [
    (
        "ASAN_OPTIONS",
        "detect_leaks=0:alloc_dealloc_mismatch=0:allocator_may_return_null=1:\
         handle_abort=1:handle_sigill=1:handle_sigtrap=1",
    ),
    ("UBSAN_OPTIONS", "halt_on_error=1:print_stacktrace=1"),
];

#[derive(Clone, Default)]
pub(crate) struct Executable {
    pub(crate) path: OsString,
    pub(crate) args: Vec<OsString>,
    pub(crate) env: Vec<(&'static str, OsString)>,
    /// The variables that the solver does not inherit.
    pub(crate) removed_env: Vec<&'static str>,
    pub(crate) directory_contents: DirectoryContents,
    pub(crate) build: Build,
    pub(crate) stack_trace_mode: StackTraceMode,
}

/// The initial contents of a solver's working directory.
#[derive(Clone, Default)]
pub(crate) struct DirectoryContents {
    /// Whether the directory has links to the user's files. Otherwise it is empty, as on a contest
    /// judge.
    pub(crate) links_user_files: bool,
    /// Files that must not be symbolic links, as pairs of a relative name and a copy in the
    /// temporary directory. A script that opens files next to itself would follow a link back to
    /// the user's directory.
    pub(crate) copies: Vec<(PathBuf, PathBuf)>,
}

/// The level of detail of a sanitizer's stack trace.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum StackTraceMode {
    /// Function names and source lines. Symbolizing takes ten times as long as the run itself.
    #[default]
    Symbolized,
    /// Addresses only. A run is repeated with symbols if its crash has no location without them.
    Unsymbolized,
}

impl Executable {
    /// Creates an optimised build whose temporary directory, if it has one, is empty.
    pub(crate) fn new(path: impl Into<OsString>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    pub(crate) fn to_command(&self) -> Command {
        let mut command = Command::new(&self.path);
        for name in &self.removed_env {
            command.env_remove(name);
        }
        command.args(&self.args).envs(self.env.iter().cloned());
        let symbolize = match self.stack_trace_mode {
            StackTraceMode::Symbolized => "symbolize=1",
            StackTraceMode::Unsymbolized => "symbolize=0",
        };
        for (name, defaults) in SANITIZER_OPTIONS {
            let user_options = std::env::var_os(name).unwrap_or_default();
            command.env(name, [defaults.into(), symbolize.into(), user_options].join(":".as_ref()));
        }
        command
    }
}
