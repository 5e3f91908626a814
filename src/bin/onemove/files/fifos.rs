//! Opens FIFOs without deadlock.
//!
//! Opening a FIFO blocks until its other end is open, so two processes that open two FIFOs in
//! different orders wait for each other. Each FIFO is therefore opened on its own thread.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use onemove::__private::lock_mutex;

use crate::platform::TimeoutReader;

/// The FIFOs among the command's inputs that [`take_reader`] has not returned yet.
static READERS: Mutex<BTreeMap<PathBuf, Pending<TimeoutReader>>> = Mutex::new(BTreeMap::new());

/// Starts to open the FIFO at `path` for a later call of [`take_reader`].
pub fn preopen_reader(path: &Path) -> io::Result<()> {
    let reader = take_reader(path)?;
    lock_mutex(&READERS).insert(path.to_owned(), reader);
    Ok(())
}

/// Returns the preopened reader of the FIFO at `path`, or starts to open a new one.
pub fn take_reader(path: &Path) -> io::Result<Pending<TimeoutReader>> {
    if let Some(reader) = lock_mutex(&READERS).remove(path) {
        return Ok(reader);
    }
    let path = path.to_owned();
    Pending::spawn_opener(|| TimeoutReader::new(File::open(path)?))
}

/// A file that another thread may still be opening.
pub enum Pending<T> {
    Opening(Receiver<io::Result<T>>),
    Open(T),
}

impl<T: Send + 'static> Pending<T> {
    fn spawn_opener(open: impl FnOnce() -> io::Result<T> + Send + 'static) -> io::Result<Self> {
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || sender.send(open()))?;
        Ok(Self::Opening(receiver))
    }

    /// Returns the open file, or `Interrupted` if it is not open within `timeout`.
    pub fn wait_until_open(&mut self, timeout: Duration) -> io::Result<&mut T> {
        match self {
            Self::Open(file) => Ok(file),
            Self::Opening(receiver) => {
                *self = Self::Open(match receiver.recv_timeout(timeout) {
                    Ok(result) => result?,
                    Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::Interrupted.into()),
                    Err(error) => return Err(io::Error::other(error)),
                });
                self.wait_until_open(timeout)
            }
        }
    }
}

/// Writes to a FIFO, and waits for its reader only at the first write.
pub struct FifoWriter(Pending<File>);

impl FifoWriter {
    pub fn new(path: PathBuf) -> io::Result<Self> {
        Pending::spawn_opener(|| File::options().write(true).open(path)).map(Self)
    }
}

impl Write for FifoWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.wait_until_open(Duration::MAX)?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.wait_until_open(Duration::MAX)?.flush()
    }
}

impl Drop for FifoWriter {
    /// Waits for the reader even if nothing was written, because it would otherwise never get EOF.
    fn drop(&mut self) {
        let _ = self.flush();
    }
}
