//! A block of input, before it is aligned to case boundaries to become a chunk.

use std::io::{self, Read};
use std::ops::Range;

use super::in_memory::InMemory;
use super::mapping::Mapping;
use crate::buffer::Buffer;
use crate::compression::{Compression, FrameSize};
use crate::format::{Chunk, Grammar};

/// A contiguous range of an input. A block from a stream can end anywhere, even inside a token, and
/// can still be compressed. Its buffers are reused for later blocks.
#[derive(Default)]
pub(crate) struct Block<'a> {
    /// The input and this block's range in it, if the whole input is in memory. `text` is then
    /// unused.
    pub(super) in_memory: Option<(InMemory<'a>, Range<usize>)>,
    pub(crate) text: Buffer,
    /// The compressed bytes of `frames`.
    pub(super) compressed: Buffer,
    pub(super) frames: Vec<(Compression, FrameSize)>,
    /// Whether this block's text reaches the end of the input.
    pub(crate) is_last: bool,
    /// The frame in which the text ends, if that frame's checksum has not been verified yet.
    pub(crate) open_frame: Option<FrameNumber>,
    /// The read error that follows the text.
    pub(crate) error: Option<io::Error>,
}

/// Identifies a frame among the frames that are decompressed as streams.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FrameNumber(pub(super) u64);

/// The target length of a block's text.
#[derive(Clone, Copy)]
pub(crate) enum BlockSize {
    /// This many bytes, blocking until they arrive. Block boundaries are then deterministic.
    Fixed(usize),
    /// The bytes that are available, up to this many.
    AtMost(usize),
}

impl BlockSize {
    pub(super) fn to_byte_count(self) -> usize {
        let (Self::Fixed(bytes) | Self::AtMost(bytes)) = self;
        bytes
    }

    /// Reads one block from `reader` into `text`. Returns `false` at EOF.
    pub(super) fn read_block(self, reader: &mut dyn Read, text: &mut Buffer) -> io::Result<bool> {
        match self {
            Self::Fixed(bytes) => text.read_to_len(reader, bytes),
            Self::AtMost(bytes) => text.append_single_read(reader, bytes),
        }
    }
}

impl Block<'_> {
    /// Returns whether the text is a range of an in-memory input.
    pub(crate) fn is_in_memory(&self) -> bool {
        self.in_memory.is_some()
    }

    /// Returns whether no block follows, because of EOF or an error.
    pub(crate) fn is_final(&self) -> bool {
        self.is_last || self.error.is_some()
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.frames.clear();
        self.is_last = false;
        self.open_frame = None;
        self.error = None;
    }

    /// Makes the text available: faults in its mapped pages, or decompresses its frames up to the
    /// first corrupt one.
    pub(crate) fn load_text(&mut self) {
        if let Some((mapping, range)) = self.get_mapped_range() {
            mapping.prefault_pages(range);
        }
        for (compression, FrameSize { len, max_text_len }) in self.frames.drain(..) {
            if let Err(error) =
                compression.decompress_frame(&self.compressed[..len], max_text_len, &mut self.text)
            {
                self.error = Some(error);
                self.is_last = false;
                break;
            }
            self.compressed.advance(len);
        }
    }

    /// Returns the text as a chunk. The block must have been loaded and stitched.
    pub(crate) fn as_chunk(&self, grammar: Grammar) -> Chunk<'_> {
        let text = match &self.in_memory {
            Some((text, range)) => &text[range.clone()],
            None => &self.text[..],
        };
        Chunk::new(text, self.is_last, grammar)
    }

    /// Releases the mapped pages of this block and all earlier ones, which must no longer be in
    /// use.
    pub(crate) fn release_pages(&self) {
        if let Some((mapping, range)) = self.get_mapped_range() {
            mapping.release_pages(range);
        }
    }

    fn get_mapped_range(&self) -> Option<(&Mapping, Range<usize>)> {
        let (text, range) = self.in_memory.as_ref()?;
        match text {
            InMemory::Mapped(mapping) => Some((mapping, range.clone())),
            InMemory::Borrowed(_) => None,
        }
    }
}
