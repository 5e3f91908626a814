//! Files and signals on Unix.

use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, RawFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::sync::mpsc;

use onemove::render::printable;
use signal_hook::consts::{SIGBUS, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::Signal;

pub fn get_arguments() -> Vec<OsString> {
    std::env::args_os().collect()
}

/// The identity of a file, independent of its path. Character devices (terminals, `/dev/null`) and
/// sockets have none, because writing to them cannot overwrite input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    pub fn from_file(file: &File) -> Option<Self> {
        Self::new(&file.metadata().ok()?)
    }

    pub fn from_path(path: &Path) -> Option<Self> {
        Self::new(&path.metadata().ok()?)
    }

    fn new(metadata: &Metadata) -> Option<Self> {
        let is_bidirectional =
            metadata.file_type().is_char_device() || metadata.file_type().is_socket();
        (!is_bidirectional).then(|| Self { device: metadata.dev(), inode: metadata.ino() })
    }
}

pub fn is_regular_file(file: &File) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.is_file())
}

/// Returns whether `file` is a character device, such as a terminal or `/dev/null`.
pub fn is_device(file: &File) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.file_type().is_char_device())
}

pub fn is_fifo(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.file_type().is_fifo())
}

/// Returns whether `path` is a reserved device name, such as `NUL` on Windows.
pub fn is_device_name(_: &Path) -> bool {
    false
}

/// Duplicates the standard `stream` as a `File` that shares its offset.
pub fn duplicate_stream(stream: impl AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

/// Duplicates the inherited descriptor that the canonical `path` names, or returns `None` if `path`
/// is not in `/dev/fd`. Reopening the path would lose the descriptor's offset and append mode.
pub fn duplicate_descriptor_at(path: &Path) -> Option<io::Result<File>> {
    let number: RawFd = path.file_name()?.to_str()?.parse().ok()?;
    if path.parent()? != Path::new("/dev/fd").canonicalize().ok()? {
        return None;
    }
    // This process opens all its descriptors as close-on-exec, so one without that flag was
    // inherited.
    // SAFETY: `fcntl` accepts any number, and fails if it is not an open descriptor.
    if unsafe { libc::fcntl(number, libc::F_GETFD) } != 0 {
        return Some(Err(io::Error::other(format!("file descriptor {number} is not open"))));
    }
    // SAFETY: the descriptor is open, and this process never closes an inherited descriptor.
    Some(duplicate_stream(unsafe { BorrowedFd::borrow_raw(number) }))
}

/// Creates a file at `path` with the permissions in `old_metadata`, if any. The file is private
/// until they are applied.
pub fn create_replacement_file(path: &Path, old_metadata: Option<&Metadata>) -> io::Result<File> {
    let Some(old_metadata) = old_metadata else { return File::create_new(path) };
    let file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    copy_permissions(old_metadata, &file);
    Ok(file)
}

/// Copies the mode and, if permitted, the owner from `old_metadata` to `file`. Ignores errors,
/// because some file systems support neither.
pub fn copy_permissions(old_metadata: &Metadata, file: &File) {
    let _ = std::os::unix::fs::fchown(file, None, Some(old_metadata.gid()));
    let _ = std::os::unix::fs::fchown(file, Some(old_metadata.uid()), None);
    let _ = file.set_permissions(old_metadata.permissions());
}

/// Starts a thread that calls `handler` for each signal that would terminate the process.
pub fn install_signal_handler(handler: fn(Signal)) -> io::Result<()> {
    // Reset SIGBUS, because Rust's handler would be chained to ours and restores the default
    // action. Reset SIGCHLD, because solvers cannot be waited for if it was inherited as ignored.
    for signal in [SIGBUS, SIGCHLD] {
        // SAFETY: the default action is valid for any signal.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }

    // Start the thread first, so that all signals keep their default action if that fails.
    let (sender, receiver) = mpsc::channel::<Signals>();
    std::thread::Builder::new().spawn(move || {
        let Ok(mut signals) = receiver.recv() else { return };
        for number in signals.forever() {
            match number {
                SIGXFSZ => {}
                SIGBUS => handler(Signal::Truncation),
                _ => handler(Signal::Interrupt(number)),
            }
        }
    })?;

    // Catching SIGXFSZ turns an exceeded file size limit into a write error. Signals that were
    // inherited as ignored, as under `nohup` or a script's `&`, stay ignored.
    let watched = [SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGBUS, SIGXFSZ];
    let signals = Signals::new(watched.into_iter().filter(|&signal| !is_ignored(signal)))?;
    // The faulting thread would fault again if it returned, so it blocks in the handler. Actions
    // run in registration order, so `signals` has already been notified.
    // SAFETY: `pause` is async-signal-safe.
    unsafe {
        signal_hook::low_level::register(SIGBUS, || {
            loop {
                libc::pause();
            }
        })
    }?;
    let _ = sender.send(signals);
    Ok(())
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: a zeroed `sigaction` is valid, and with a null new action the call only writes
    // `action`.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Terminates the process with the default action of `signal`, so that an enclosing shell loop also
/// stops.
pub fn reraise_signal(signal: i32) -> ! {
    // SAFETY: the default action is valid for any signal.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
    // The default action does not terminate PID 1, the init process of a container.
    if std::process::id() != 1 {
        let _ = signal_hook::low_level::raise(signal);
    }
    std::process::exit(128 + signal)
}

/// Returns whether `path` is a regular file with an execute permission bit set.
pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.mode() & 0o111 != 0)
}

/// Splits `text`, such as the value of `CXXFLAGS`, into shell words. Returns `None` if a quote is
/// unterminated.
pub fn split_shell_words(text: &str) -> Option<Vec<String>> {
    shlex::split(text)
}

/// Quotes `word` as a single shell argument, and escapes terminal control characters.
pub fn quote_shell_word(word: &OsStr) -> String {
    let bytes = word.as_encoded_bytes();
    let is_safe = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-./,:+@".contains(byte);
    match word.to_str() {
        Some(text) if !text.is_empty() && bytes.iter().all(is_safe) => text.to_owned(),
        Some(text) if printable(bytes) == text => format!("'{}'", text.replace('\'', r"'\''")),
        // Bash, zsh and POSIX.1-2024 shells support `$'...'` quoting.
        _ => format!("$'{}'", bytes.escape_ascii()),
    }
}

/// Formats the command prefix that sets the environment variable `name` to `value`.
pub fn format_env_assignment(name: &str, value: &OsStr) -> String {
    format!("{name}={} ", quote_shell_word(value))
}
