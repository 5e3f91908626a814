//! On Unix, a stack overflow ends in `abort`, which raises SIGABRT on the same thread.

use std::cell::Cell;
use std::ffi::{CString, OsStr};
use std::fs::File;
use std::io::{self, Write};
use std::mem::{self, DropGuard, ManuallyDrop};
use std::os::fd::FromRawFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::Once;

use rustix::fs::{Mode, OFlags};

/// The size of the alternate signal stack during a run. After a stack overflow, the abort handler
/// is nested in the standard library's SIGSEGV handler. The standard library's signal stack can be
/// as small as 8 KiB, of which the kernel's two signal frames take up to 7 KiB.
const SIGNAL_STACK_SIZE: usize = 96 << 10;

thread_local! {
    /// The callback of this thread's innermost [`run_with_abort_callback`]. It has no destructor
    /// and a constant initialiser, so reading it is async-signal-safe.
    static ABORT_CALLBACK: Cell<Option<&'static dyn Fn()>> = const { Cell::new(None) };
}

/// Installs the SIGABRT handler on the first call. A previously installed handler still runs,
/// before [`handle_abort`].
pub(crate) fn install_abort_handler() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        // SAFETY: `handle_abort` is async-signal-safe and does not panic.
        let result = unsafe { signal_hook_registry::register(libc::SIGABRT, handle_abort) };
        result.expect("SIGABRT can be handled");
    });
}

/// Runs on the standard library's small signal stack if the thread is not running a solver, so it
/// must use little stack in that case: `libc::signal` alone takes 300 bytes more than `sigaction`.
fn handle_abort() {
    // SAFETY: all zeros is a valid `sigaction`: `SIG_DFL`, with no flags and an empty mask.
    static DEFAULT_ACTION: libc::sigaction = unsafe { mem::zeroed() };
    if let Some(callback) = ABORT_CALLBACK.get() {
        callback();
    }
    // `abort` terminates the process after a handler returns, but `kill` and `raise` do not.
    // SAFETY: both functions are async-signal-safe, and the old action may be null.
    unsafe {
        libc::sigaction(libc::SIGABRT, &DEFAULT_ACTION, ptr::null_mut());
        libc::raise(libc::SIGABRT);
    }
}

/// Calls `function`. If this thread aborts meanwhile, calls `callback` before the process ends.
///
/// # Safety
///
/// `callback` must be async-signal-safe.
pub(crate) unsafe fn run_with_abort_callback<T>(
    callback: &dyn Fn(),
    function: impl FnOnce() -> T,
) -> T {
    // SAFETY: the transmute only extends the lifetime. The guard removes the reference from the
    // thread-local variable before this function returns or unwinds.
    let callback = unsafe { mem::transmute::<&dyn Fn(), &'static dyn Fn()>(callback) };
    run_with_signal_stack(|| {
        let outer_callback = ABORT_CALLBACK.replace(Some(callback));
        let _restore = DropGuard::new(outer_callback, |outer| ABORT_CALLBACK.set(outer));
        function()
    })
}

/// Calls `function` while this thread has a signal stack of [`SIGNAL_STACK_SIZE`] bytes.
fn run_with_signal_stack<T>(function: impl FnOnce() -> T) -> T {
    let mut memory = Vec::<u8>::with_capacity(SIGNAL_STACK_SIZE);
    let ss_sp = memory.as_mut_ptr().cast();
    let stack = libc::stack_t { ss_sp, ss_size: SIGNAL_STACK_SIZE, ss_flags: 0 };
    let mut previous = libc::stack_t { ss_flags: libc::SS_DISABLE, ..stack };
    // SAFETY: `memory` is freed only after the guard has replaced the stack.
    unsafe { libc::sigaltstack(&stack, &mut previous) };
    let _restore = DropGuard::new(memory, |memory| {
        // SAFETY: the owner of `previous` is further up this thread's call stack.
        if unsafe { libc::sigaltstack(&previous, ptr::null_mut()) } != 0 {
            // macOS refuses to restore a disabled stack of size 0, so `memory` is still in use.
            mem::forget(memory);
        }
    });
    function()
}

/// Writes `bytes` to standard error without its lock, which the solver may hold.
pub(crate) fn write_stderr(bytes: &[u8]) -> io::Result<()> {
    // SAFETY: the standard streams are always open, and `ManuallyDrop` keeps this one open.
    ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDERR_FILENO) }).write_all(bytes)
}

/// A path that is already NUL-terminated, so that opening it does not allocate.
pub(crate) struct SignalSafePath(CString);

impl SignalSafePath {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self(CString::new(path.into_os_string().into_vec()).unwrap_or_default())
    }

    pub(crate) fn as_path(&self) -> &Path {
        OsStr::from_bytes(self.0.as_bytes()).as_ref()
    }

    /// Replaces the file with a new file that holds `contents`. Never follows a symbolic link.
    pub(crate) fn replace_file(&self, contents: &[u8]) -> io::Result<()> {
        let _ = rustix::fs::unlink(&*self.0);
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        File::from(rustix::fs::open(&*self.0, flags, Mode::from(0o644))?).write_all(contents)
    }
}
