//! Platform-specific code that only the binary uses.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod portable;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use portable::*;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// A signal that terminates the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// Ctrl-C or another termination request, with its signal number.
    Interrupt(i32),
    /// SIGBUS: a page of a memory-mapped file can no longer be read.
    #[cfg_attr(
        not(unix),
        expect(dead_code, reason = "a mapped file can be truncated only on Unix")
    )]
    Truncation,
}
