//! Reads pipes, and other inputs that may block, without deadlock.
//!
//! The pipes of one command can depend on each other. In `gen | tee f | solver | onemove check f -`,
//! a full output pipe stops the solver and therefore `f`, and a full `f` stops the solver's input
//! and therefore its output. A solver can also read all cases before it prints an answer, so no
//! buffer of fixed size is enough. While one pipe is stalled, its reader therefore moves the data
//! of the other pipes to temporary files.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use onemove::__private::{escape_path, lock_mutex};

use crate::platform::TimeoutReader;

/// How long a pipe must be empty to count as stalled.
const STALL_TIMEOUT: Duration = Duration::from_millis(10);

/// How long a read of a stalled pipe waits, between two transfers from the other pipes.
const RETRY_TIMEOUT: Duration = Duration::from_millis(1);

/// The maximum number of bytes in one transfer to a temporary file.
const TRANSFER_LEN: usize = 1 << 20;

/// The pipes that one operation reads concurrently.
#[derive(Clone, Default)]
pub struct PipeGroup(Arc<Mutex<Vec<Weak<Mutex<Pipe>>>>>);

impl PipeGroup {
    /// Adds `file` to the group and returns its reader. The file is no longer drained while
    /// `max_backlog_len` of its bytes are unread. Error messages call it `name`.
    pub fn add_pipe(&self, file: File, name: &str, max_backlog_len: u64) -> io::Result<PipeReader> {
        let pipe = Arc::new(Mutex::new(Pipe {
            name: name.to_owned(),
            source: Some(TimeoutReader::new(file)?),
            backlog: Backlog::default(),
            max_backlog_len,
        }));
        lock_mutex(&self.0).push(Arc::downgrade(&pipe));
        Ok(PipeReader {
            pipe,
            group: self.clone(),
            timeout: STALL_TIMEOUT,
            transfer_buffer: Vec::new(),
        })
    }
}

/// The reader of one pipe of a group. A stalled read returns `Interrupted`, so that an operation
/// that has ended can stop waiting.
pub struct PipeReader {
    pipe: Arc<Mutex<Pipe>>,
    group: PipeGroup,
    timeout: Duration,
    transfer_buffer: Vec<u8>,
}

impl Read for PipeReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut pipe = lock_mutex(&self.pipe);
        let result = pipe.read_bytes_with_timeout(buffer, self.timeout);
        self.timeout = STALL_TIMEOUT;
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Interrupted) {
            for other in lock_mutex(&self.group.0).iter().filter_map(Weak::upgrade) {
                // Skip a locked pipe: it is either this reader's pipe, or being read by another
                // thread.
                if let Ok(mut other) = other.try_lock() {
                    other.transfer_to_backlog(&mut self.transfer_buffer)?;
                    self.timeout = RETRY_TIMEOUT;
                }
            }
        }
        result
    }
}

struct Pipe {
    name: String,
    /// `None` after EOF. The source is dropped because a terminal would block if it were read
    /// again.
    source: Option<TimeoutReader>,
    backlog: Backlog,
    max_backlog_len: u64,
}

impl Pipe {
    fn read_bytes_with_timeout(
        &mut self,
        buffer: &mut [u8],
        timeout: Duration,
    ) -> io::Result<usize> {
        if self.backlog.len() > 0 {
            self.backlog.dequeue_bytes(buffer)
        } else {
            self.read_source(buffer, timeout)
        }
    }

    fn read_source(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        let Some(source) = &mut self.source else { return Ok(0) };
        let len = source.read_with_timeout(buffer, timeout)?;
        if len == 0 && !buffer.is_empty() {
            self.source = None;
        }
        Ok(len)
    }

    /// Moves the data that can be read without blocking from the pipe to the backlog, using
    /// `buffer` as scratch space.
    fn transfer_to_backlog(&mut self, buffer: &mut Vec<u8>) -> io::Result<()> {
        if self.backlog.len() >= self.max_backlog_len {
            return Ok(());
        }
        buffer.resize(TRANSFER_LEN, 0);
        let result = match self.read_source(buffer, Duration::ZERO) {
            Ok(0) => Ok(()),
            Ok(len) => self.backlog.enqueue_bytes(&buffer[..len]),
            Err(error) if error.kind() == ErrorKind::Interrupted => Ok(()),
            Err(error) => Err(error),
        };
        result.map_err(|cause| {
            let directory = escape_path(std::env::temp_dir());
            io::Error::other(format!(
                "cannot buffer {} in a temporary file in {directory}: {cause}",
                self.name
            ))
        })
    }
}

/// A byte queue in a temporary file, which is created on demand and deleted when it is empty.
#[derive(Default)]
struct Backlog {
    file: Option<File>,
    read_offset: u64,
    write_offset: u64,
}

impl Backlog {
    fn len(&self) -> u64 {
        self.write_offset - self.read_offset
    }

    fn enqueue_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        file.seek(SeekFrom::Start(self.write_offset))?;
        file.write_all(bytes)?;
        self.write_offset += bytes.len() as u64;
        Ok(())
    }

    fn dequeue_bytes(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let unread_len = self.len();
        let Some(file) = &mut self.file else { return Ok(0) };
        file.seek(SeekFrom::Start(self.read_offset))?;
        let len = file.take(unread_len).read(buffer)?;
        self.read_offset += len as u64;
        if self.len() == 0 {
            *self = Self::default();
        }
        Ok(len)
    }
}
