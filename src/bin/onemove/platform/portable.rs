//! Fallbacks for the items of `linux.rs`, which documents them.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

pub fn create_unnamed_file(_: &Path) -> Option<File> {
    None
}

pub fn link_unnamed_file(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Performs the blocking reads on a dedicated thread. Windows cannot poll a pipe, and `poll` on
/// macOS does not report that the last writer has closed a FIFO.
pub struct TimeoutReader {
    receiver: Receiver<io::Result<Vec<u8>>>,
    unread: Cursor<Vec<u8>>,
}

impl TimeoutReader {
    pub fn new(mut file: File) -> io::Result<Self> {
        let (sender, receiver) = mpsc::sync_channel(16);
        thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            loop {
                let read = file.read(&mut buffer).map(|len| buffer[..len].to_vec());
                if read.as_ref().is_ok_and(Vec::is_empty) || sender.send(read).is_err() {
                    return;
                }
            }
        })?;
        Ok(Self { receiver, unread: Cursor::default() })
    }

    pub fn read_with_timeout(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        if self.unread.position() == self.unread.get_ref().len() as u64 {
            match self.receiver.recv_timeout(timeout) {
                Ok(read) => self.unread = Cursor::new(read?),
                Err(RecvTimeoutError::Timeout) => return Err(io::ErrorKind::Interrupted.into()),
                Err(RecvTimeoutError::Disconnected) => {}
            }
        }
        self.unread.read(buffer)
    }
}
