//! A buffered reader with unbounded lookahead.

use std::io::{self, BufRead, Read};

use crate::buffer::{Buffer, Stream};

/// A stream whose next bytes can be inspected without consuming them.
pub(super) struct Lookahead<'a> {
    /// `None` after EOF. A terminal would block on another read until the user sent EOF again.
    stream: Option<Stream<'a>>,
    pub(super) buffered: Buffer,
}

impl<'a> Lookahead<'a> {
    /// The number of bytes that a read requests beyond those required.
    const READ_AHEAD_LEN: usize = 64 << 10;

    pub(super) fn new(stream: Stream<'a>) -> Self {
        Self { stream: Some(stream), buffered: Buffer::default() }
    }

    /// Reads until at least `len` bytes are buffered. Returns `false` if EOF comes first.
    pub(super) fn fill_to_len(&mut self, len: usize) -> io::Result<bool> {
        while self.buffered.len() < len {
            let Some(stream) = &mut self.stream else { return Ok(false) };
            self.buffered.shrink_headroom();
            if !self.buffered.append_single_read(stream, len + Self::READ_AHEAD_LEN)? {
                self.stream = None;
            }
        }
        Ok(true)
    }

    /// Moves the first `len` buffered bytes to `destination`, replacing its contents.
    pub(super) fn take_buffered_bytes(&mut self, len: usize, destination: &mut Buffer) {
        destination.clear();
        // Copy whichever part is shorter.
        if 2 * len < self.buffered.len() {
            destination.extend_from_slice(&self.buffered[..len]);
            self.buffered.advance(len);
        } else {
            destination.extend_from_slice(&self.buffered[len..]);
            self.buffered.truncate(len);
            std::mem::swap(&mut self.buffered, destination);
        }
    }
}

impl Read for Lookahead<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.buffered.is_empty()
            && let Some(stream) = &mut self.stream
        {
            return stream.read(buffer);
        }
        let len = (&self.buffered[..]).read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}

impl BufRead for Lookahead<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.fill_to_len(1)?;
        Ok(&self.buffered)
    }

    fn consume(&mut self, len: usize) {
        self.buffered.advance(len);
    }
}
