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
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use onemove::__private::{escape_path, lock_mutex};

use super::fifos::Pending;
use crate::platform::TimeoutReader;

/// How long a pipe must be empty to count as stalled.
const STALL_TIMEOUT: Duration = Duration::from_millis(10);

/// How long a read of a stalled pipe waits, between two transfers from the other pipes.
const RETRY_TIMEOUT: Duration = Duration::from_millis(1);

/// How long a pipe may stall while the backlog of another is full. Failing at once would also fail
/// a slow writer that does not depend on the other pipe.
const DEADLOCK_TIMEOUT: Duration = Duration::from_secs(5);

/// The maximum number of bytes in one transfer to a temporary file.
const TRANSFER_LEN: usize = 1 << 20;

/// The pipes that one operation reads concurrently.
#[derive(Clone, Default)]
pub struct PipeGroup(Arc<Mutex<Vec<Weak<Mutex<Pipe>>>>>);

impl PipeGroup {
    /// Adds `source` to the group and returns its reader. It is no longer drained while
    /// `max_backlog_len` of its bytes are unread. Error messages call it `name`.
    pub fn add_pipe(
        &self,
        source: Pending<TimeoutReader>,
        name: &str,
        max_backlog_len: u64,
    ) -> PipeReader {
        let pipe = Arc::new(Mutex::new(Pipe {
            name: name.to_owned(),
            source: Some(source),
            backlog: Backlog::default(),
            max_backlog_len,
        }));
        lock_mutex(&self.0).push(Arc::downgrade(&pipe));
        PipeReader {
            pipe,
            group: self.clone(),
            timeout: STALL_TIMEOUT,
            deadlock_deadline: None,
            transfer_buffer: Vec::new(),
        }
    }
}

/// The reader of one pipe of a group. A stalled read returns `Interrupted`, so that an operation
/// that has ended can stop waiting.
pub struct PipeReader {
    pipe: Arc<Mutex<Pipe>>,
    group: PipeGroup,
    timeout: Duration,
    /// Set while this pipe is stalled and the backlog of another is full.
    deadlock_deadline: Option<Instant>,
    transfer_buffer: Vec<u8>,
}

impl PipeReader {
    /// Moves the available data of the other pipes to their backlogs, in case this pipe's writer is
    /// waiting for theirs.
    fn drain_other_pipes(&mut self) -> io::Result<()> {
        for other in lock_mutex(&self.group.0).iter().filter_map(Weak::upgrade) {
            // Skip a locked pipe: it is either this reader's pipe, or being read by another thread.
            let Ok(mut other) = other.try_lock() else { continue };
            if other.backlog.len() < other.max_backlog_len {
                other.transfer_to_backlog(&mut self.transfer_buffer)?;
                self.timeout = RETRY_TIMEOUT;
                continue;
            }
            let now = Instant::now();
            if now >= *self.deadlock_deadline.get_or_insert(now + DEADLOCK_TIMEOUT) {
                return Err(io::Error::other(format!(
                    "no data arrived for {DEADLOCK_TIMEOUT:?} after {} reached the buffer limit of {}; its writer may be printing in an infinite loop",
                    other.name,
                    ByteSize(other.max_backlog_len),
                )));
            }
        }
        Ok(())
    }
}

impl Read for PipeReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let pipe = Arc::clone(&self.pipe);
        let mut pipe = lock_mutex(&pipe);
        let result = if pipe.backlog.len() > 0 {
            pipe.backlog.dequeue_bytes(buffer)
        } else {
            pipe.read_source(buffer, self.timeout)
        };
        self.timeout = STALL_TIMEOUT;
        match &result {
            Err(error) if error.kind() == ErrorKind::Interrupted => self.drain_other_pipes()?,
            _ => self.deadlock_deadline = None,
        }
        result
    }
}

struct Pipe {
    name: String,
    /// `None` after EOF. The source is dropped because a terminal would block if it were read
    /// again.
    source: Option<Pending<TimeoutReader>>,
    backlog: Backlog,
    max_backlog_len: u64,
}

impl Pipe {
    fn read_source(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        let Some(source) = &mut self.source else { return Ok(0) };
        let len = source.wait_until_open(timeout)?.read_with_timeout(buffer, timeout)?;
        if len == 0 && !buffer.is_empty() {
            self.source = None;
        }
        Ok(len)
    }

    /// Moves the data that can be read without blocking from the pipe to the backlog, using
    /// `buffer` as scratch space.
    fn transfer_to_backlog(&mut self, buffer: &mut Vec<u8>) -> io::Result<()> {
        buffer.resize(TRANSFER_LEN, 0);
        let len = match self.read_source(buffer, Duration::ZERO) {
            Ok(0) => return Ok(()),
            Ok(len) => len,
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
            Err(cause) => {
                return Err(io::Error::other(format!("cannot read {}: {cause}", self.name)));
            }
        };
        self.backlog.enqueue_bytes(&buffer[..len]).map_err(|cause| {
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
