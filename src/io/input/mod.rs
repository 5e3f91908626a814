//! The source of an operation's input.

mod block;
mod cancel;
mod frames;
mod in_memory;
mod lookahead;
mod mapping;
mod snapshot;
mod source;
mod stream;

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use crate::buffer::Stream;
use crate::error::add_context;
use crate::render::escape_path;
pub(crate) use block::{Block, BlockSize, FrameNumber};
use cancel::CancellableReader;
use in_memory::InMemory;
use mapping::Mapping;
use snapshot::FileSnapshot;
pub(crate) use source::{BlockSource, Header};
pub(crate) use stream::decompress_stream;
use stream::{BlockStream, READER_BLOCK_SIZE, is_plain_text};

/// Smaller files are streamed, because mapping them costs more than it saves.
pub const MIN_MAPPED_LEN: u64 = 1 << 20;

/// The input of an operation: a slice, a reader or a file.
///
/// Strings and byte slices convert with [`From`], so they can be passed to an operation directly.
/// Gzip, zstd and UTF-16 are detected from the content.
///
/// ```
/// use onemove::{Input, Options};
///
/// let mut answers = Vec::new();
/// onemove::solve(Input::open("data/example.in")?, &mut answers, &Options::default())?;
/// assert!(answers.starts_with(b"Case #1: 3\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Input<'a> {
    data: InputData<'a>,
    snapshot: FileSnapshot,
    name: Option<String>,
}

enum InputData<'a> {
    InMemory(InMemory<'a>),
    Stream(CancellableReader<'a>),
}

impl<'a> Input<'a> {
    /// Creates an input that streams from `reader`, which needs no buffering.
    pub fn reader(reader: impl Read + Send + 'a) -> Self {
        let reader =
            CancellableReader { reader: Box::new(reader), is_cancelled: Box::new(|| false) };
        Self::new(InputData::Stream(reader))
    }

    /// Creates an input that streams from `file`. The operation fails if `file` is a regular file
    /// and is modified while it is being read.
    pub fn file(file: File) -> Self {
        let file = Arc::new(file);
        Self { snapshot: FileSnapshot::capture_metadata(&file), ..Self::reader(file) }
    }

    /// Opens `path` as a [`file`](Self::file) input, with `path` as its [name](Self::named).
    ///
    /// # Errors
    ///
    /// Returns the error of [`File::open`], with `path` added to its message.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let name = escape_path(&path);
        let file = File::open(path).map_err(|cause| add_context("read", &name, cause))?;
        Ok(Self::file(file).named(name))
    }

    /// Memory-maps `file` from its current offset, which is faster than streaming.
    ///
    /// Falls back to streaming where mapping has no benefit: for pipes, compressed files and small
    /// files, and for all files on Windows, which cannot release a range of mapped pages.
    ///
    /// # Safety
    ///
    /// `file` must not be modified until the operation returns. If it is truncated, the process
    /// receives SIGBUS.
    ///
    /// ```
    /// let file = std::fs::File::open("data/example.in")?;
    /// // SAFETY: nothing writes to the example.
    /// let input = unsafe { onemove::Input::map(file) };
    /// assert_eq!(onemove::solve(input, std::io::sink(), &Default::default())?.cases, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub unsafe fn map(file: File) -> Self {
        let file = Arc::new(file);
        let snapshot = FileSnapshot::capture_metadata(&file);
        if cfg!(unix) && file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() >= MIN_MAPPED_LEN)
            // SAFETY: the caller guarantees that `file` is not modified.
            && let Ok(mapping) = unsafe { Mapping::new(&file) }
            && is_plain_text(&mapping)
            // Leave a shared file descriptor at EOF, as streaming would.
            && (&*file).seek(SeekFrom::End(0)).is_ok()
        {
            return Self {
                snapshot,
                ..Self::new(InputData::InMemory(InMemory::Mapped(mapping.into())))
            };
        }
        Self { snapshot, ..Self::reader(file) }
    }

    /// Sets the `name` that error messages use for this input.
    ///
    /// ```
    /// let input = onemove::Input::from("1\n1\nA1-X\n").named("typed.in");
    /// let error = onemove::solve(input, std::io::sink(), &Default::default()).unwrap_err();
    /// assert!(error.to_string().starts_with("typed.in:3:1: case 1: bad kind"));
    /// ```
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    fn new(data: InputData<'a>) -> Self {
        Self { data, snapshot: FileSnapshot::default(), name: None }
    }

    /// Maps `file` regardless of its size and contents.
    ///
    /// # Safety
    ///
    /// The same as for [`map`](Self::map).
    #[cfg(test)]
    pub(crate) unsafe fn from_mapped_file(file: &File) -> io::Result<Self> {
        // SAFETY: the caller guarantees that `file` is not modified.
        let mapping = unsafe { Mapping::new(file) }?;
        Ok(Self::new(InputData::InMemory(InMemory::Mapped(mapping.into()))))
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Returns a second input with the same text, unless this one is a stream.
    pub(crate) fn clone_if_in_memory(&self) -> Option<Self> {
        let InputData::InMemory(text) = &self.data else { return None };
        let data = InputData::InMemory(text.clone());
        Some(Self { data, snapshot: self.snapshot.clone(), name: self.name.clone() })
    }

    /// Returns whether a read can block on another process, as a read from a pipe can.
    pub(crate) fn may_block(&self) -> bool {
        matches!(self.data, InputData::Stream(_)) && !self.snapshot.is_regular_file()
    }

    /// Makes reads fail once `is_cancelled` returns `true`. Has no effect on an input whose reads
    /// cannot block.
    pub(crate) fn with_cancellation(mut self, is_cancelled: impl Fn() -> bool + Send + 'a) -> Self {
        if self.may_block()
            && let InputData::Stream(reader) = &mut self.data
        {
            reader.is_cancelled = Box::new(is_cancelled);
        }
        self
    }

    /// Returns a sequential reader of the decompressed, transcoded text. Its errors do not include
    /// the input's name.
    pub(crate) fn into_text(self) -> io::Result<Stream<'a>> {
        let text: Stream = match self.data {
            InputData::InMemory(text) => Box::new(io::Cursor::new(text)),
            InputData::Stream(stream) => {
                let (blocks, mut first) = BlockStream::open(Box::new(stream), READER_BLOCK_SIZE)?;
                blocks.apply_bom(&mut first).into_reader(first)
            }
        };
        Ok(Box::new(text.chain(self.snapshot)))
    }
}

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Input<'a> {
    fn from(text: &'a T) -> Self {
        match text.as_ref() {
            text if is_plain_text(text) => Self::new(InputData::InMemory(InMemory::Borrowed(text))),
            encoded => Self::reader(encoded),
        }
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("name", &self.name).finish_non_exhaustive()
    }
}
