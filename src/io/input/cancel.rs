//! Cancellation of reads from a blocked stream.

use std::io::{self, Read};

use crate::buffer::Stream;

/// Wraps the caller's reader, below decompression and transcoding. Once `is_cancelled` returns
/// `true`, reads fail, and the error propagates like any other.
///
/// `is_cancelled` is polled again after each [`io::ErrorKind::Interrupted`], so a reader that can
/// block indefinitely becomes cancellable by returning that error periodically.
pub(super) struct CancellableReader<'a> {
    pub(super) reader: Stream<'a>,
    pub(super) is_cancelled: Box<dyn Fn() -> bool + Send + 'a>,
}

impl Read for CancellableReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !(self.is_cancelled)() {
            match self.reader.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
        Err(io::Error::other("the read was cancelled"))
    }
}
