//! On Windows, a stack overflow or an abort terminates the process without a signal, so neither is
//! reported.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub(crate) fn install_abort_handler() {}

/// Calls `function`.
///
/// # Safety
///
/// Always safe. It is `unsafe` only to match the signature of the Unix function.
pub(crate) unsafe fn run_with_abort_callback<T>(_: &dyn Fn(), function: impl FnOnce() -> T) -> T {
    function()
}

pub(crate) fn write_stderr(bytes: &[u8]) -> io::Result<()> {
    io::stderr().write_all(bytes)
}

pub(crate) struct SignalSafePath(PathBuf);

impl SignalSafePath {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub(crate) fn as_path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn replace_file(&self, contents: &[u8]) -> io::Result<()> {
        fs::write(&self.0, contents)
    }
}
