//! Linux-specific file operations. `portable.rs` has the fallbacks for other platforms.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{AtFlags, CWD, Mode, OFlags};

/// Creates an unnamed file in `directory`. Returns `None` if that fails, as on a file system
/// without `O_TMPFILE`.
pub fn create_unnamed_file(directory: &Path) -> Option<File> {
    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(directory, flags, Mode::from(0o666)).ok()?);
    // `link_unnamed_file` needs `/proc` to be mounted.
    get_proc_fd_path(&file).is_symlink().then_some(file)
}

/// Links the file `unnamed` at `path`. Fails if `path` exists.
pub fn link_unnamed_file(unnamed: &File, path: &Path) -> io::Result<()> {
    Ok(rustix::fs::linkat(CWD, get_proc_fd_path(unnamed), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

fn get_proc_fd_path(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

/// A reader with a timeout, for a pipe or any other input that may block.
pub struct TimeoutReader(File);

impl TimeoutReader {
    pub fn new(file: File) -> io::Result<Self> {
        // With a larger pipe buffer, the reader and writer rarely block on each other.
        let _ = rustix::pipe::fcntl_setpipe_size(&file, 1 << 20);
        Ok(Self(file))
    }

    /// Reads into `buffer`, or returns `Interrupted` if nothing is available within `timeout`.
    pub fn read_with_timeout(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        match poll(&mut [PollFd::new(&self.0, PollFlags::IN)], timeout.try_into().ok().as_ref())? {
            0 => Err(io::ErrorKind::Interrupted.into()),
            _ => self.0.read(buffer),
        }
    }
}
