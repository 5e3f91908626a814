//! A reusable byte buffer with initialized spare capacity.

use std::io::{self, Read};
use std::ops::{Deref, Range};

pub(crate) type Stream<'a> = Box<dyn Read + Send + 'a>;

/// The number of bytes that [`Buffer::clear`] reserves before the contents, so that the start of a
/// case can be [prepended](Buffer::prepend) without moving them. It also keeps the source and
/// destination of a file read from having nearly the same page offset, which makes the copy several
/// times slower on some processors.
const HEADROOM: usize = 1024;

/// A `Vec<u8>`-like buffer whose spare capacity stays initialized. Writers can use wide stores that
/// extend past the contents, and readers can fill it, without `unsafe` and without zeroing it on
/// each reuse.
#[derive(Debug, Default)]
pub(crate) struct Buffer {
    bytes: Vec<u8>,
    /// The contents are `bytes[start..end]`.
    start: usize,
    end: usize,
}

impl Buffer {
    /// Returns `len` bytes of spare capacity, growing the buffer if necessary. Call [`Self::commit_spare`]
    /// after writing to them.
    #[inline]
    pub(crate) fn reserve_spare(&mut self, len: usize) -> &mut [u8] {
        if self.bytes.len() < self.end + len {
            self.bytes.resize(self.end + len, 0);
        }
        &mut self.bytes[self.end..][..len]
    }

    /// Appends the first `len` bytes of the spare capacity to the contents.
    #[inline]
    pub(crate) fn commit_spare(&mut self, len: usize) {
        self.end += len;
    }

    /// Returns `len` bytes starting at `offset`. Bytes past the end of the contents have arbitrary
    /// values.
    #[inline]
    pub(crate) fn get_window(&mut self, offset: usize, len: usize) -> &[u8] {
        self.reserve_spare(offset + len);
        &self.bytes[self.start + offset..][..len]
    }

    #[inline]
    pub(crate) fn extend_from_slice(&mut self, bytes: &[u8]) {
        self.reserve_spare(bytes.len()).copy_from_slice(bytes);
        self.commit_spare(bytes.len());
    }

    /// Inserts `bytes` before the contents, which are moved only if the headroom is too small.
    pub(crate) fn prepend(&mut self, bytes: &[u8]) {
        if let Some(missing_len) = bytes.len().checked_sub(self.start) {
            self.reserve_spare(missing_len);
            self.bytes.copy_within(self.start..self.end, bytes.len());
            self.start = bytes.len();
            self.end += missing_len;
        }
        self.start -= bytes.len();
        self.bytes[self.start..][..bytes.len()].copy_from_slice(bytes);
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.end = self.end.min(self.start + len);
    }

    pub(crate) fn copy_within(&mut self, range: Range<usize>, destination: usize) {
        self.bytes[self.start..self.end].copy_within(range, destination);
    }

    /// Discards the first `len` bytes, which become headroom.
    #[inline]
    pub(crate) fn advance(&mut self, len: usize) {
        debug_assert!(len <= self.len());
        self.start += len;
    }

    /// Moves the contents so that the headroom is at most [`HEADROOM`] bytes.
    pub(crate) fn shrink_headroom(&mut self) {
        if self.start > HEADROOM {
            self.bytes.copy_within(self.start..self.end, HEADROOM);
            self.end -= self.start - HEADROOM;
            self.start = HEADROOM;
        }
    }

    pub(crate) fn clear(&mut self) {
        self.start = HEADROOM;
        self.end = HEADROOM;
        self.reserve_spare(0);
    }

    /// Appends the result of one read from `reader`, up to a total length of `len`. Returns `false`
    /// at end of input.
    pub(crate) fn append_single_read(
        &mut self,
        reader: &mut dyn Read,
        len: usize,
    ) -> io::Result<bool> {
        // Grow by doubling, so that a small input does not allocate a large buffer.
        let max_read_len = (self.bytes.len() - self.end).max(self.len()).max(16 << 10);
        let read_len = reader.read(self.reserve_spare(max_read_len.min(len - self.len())))?;
        self.commit_spare(read_len);
        Ok(read_len > 0)
    }

    /// Reads from `reader` until the buffer holds `len` bytes. Returns `false` if the input ends
    /// first.
    pub(crate) fn read_to_len(&mut self, reader: &mut dyn Read, len: usize) -> io::Result<bool> {
        while self.len() < len {
            if !self.append_single_read(reader, len)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }
}
