//! SIMD level detection, prefetching, and wrappers for platform-specific calls.

mod prefetch;
mod simd_level;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use prefetch::Prefetcher;
pub use simd_level::{LevelError, VectorLevel};

/// Locks `mutex`, ignoring poisoning. The panic that poisoned it propagates to the caller when its
/// thread is joined.
pub fn lock_mutex<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns whether `error` reports a symbolic link loop.
pub(crate) fn is_symlink_loop(error: &io::Error) -> bool {
    #[cfg(unix)]
    let code = libc::ELOOP;
    #[cfg(windows)]
    let code = windows_sys::Win32::Foundation::ERROR_CANT_RESOLVE_FILENAME as i32;
    error.raw_os_error() == Some(code)
}

/// Returns `path` as an absolute path. Resolves symbolic links only on Unix, because on Windows
/// `canonicalize` returns a `\\?\` path, which many programs reject.
pub(crate) fn resolve_path(path: &Path) -> io::Result<PathBuf> {
    if cfg!(unix) { path.canonicalize() } else { std::path::absolute(path) }
}
