//! A solver's standard input. It is a file, as judges and shells provide it: unlike a pipe, that
//! cannot block the writer, and it shows whether the solver read it.

use std::fs::{File, FileTimes};
use std::io::{self, Seek, Write};
use std::process::Stdio;
use std::time::SystemTime;

use super::os;

pub(super) struct StdinFile {
    file: File,
    /// The access time before the run, or `None` if the file system has none.
    initial_access_time: Option<SystemTime>,
}

impl StdinFile {
    pub(super) fn new(text: &[u8]) -> io::Result<Self> {
        let mut file = os::create_anonymous_file()?;
        file.write_all(text)?;
        file.rewind()?;
        // Timestamps are coarse, so a read might not change the current access time.
        let _ = file.set_times(FileTimes::new().set_accessed(SystemTime::UNIX_EPOCH));
        Ok(Self { initial_access_time: file.metadata()?.accessed().ok(), file })
    }

    pub(super) fn to_stdio(&self) -> io::Result<Stdio> {
        Ok(self.file.try_clone()?.into())
    }

    /// Returns whether the solver read the file. A read of its descriptor moves the shared offset.
    /// A memory map, or a read through Linux's `/dev/stdin`, changes only the access time.
    pub(super) fn was_read(mut self) -> io::Result<bool> {
        Ok(self.file.stream_position()? > 0
            || self.file.metadata()?.accessed().ok() != self.initial_access_time)
    }
}
