//! The destination of an operation's output.

use std::io::{self, Read, Write};

use crate::buffer::Buffer;
use crate::compression::Compression;
use crate::error::{Error, add_context};
use crate::options::Options;
use crate::scheduler::{ClaimResult, Pipeline};

/// A writer, with the compression to apply to the text that an operation writes to it.
///
/// Worker threads compress in parallel, and the bytes do not depend on the thread count. If the
/// operation fails, the compressed stream is left truncated, so it cannot be mistaken for a
/// complete one.
///
/// ```
/// use onemove::{Compression, Options, Output};
///
/// let mut compressed = Vec::new();
/// let output = Output::new(&mut compressed, Some(Compression::Gzip));
/// onemove::extract("1  2 a1-r a8-k", .., output, &Options::default())?;
///
/// let mut answers = Vec::new();
/// onemove::solve(&compressed, &mut answers, &Options::default())?;
/// assert_eq!(answers, b"Case #1: 1\n");
/// # Ok::<(), onemove::Error>(())
/// ```
#[derive(Debug)]
pub struct Output<W> {
    writer: W,
    compression: Option<Compression>,
    name: Option<String>,
}

impl<W: Write + Send> Output<W> {
    /// Creates an output that writes to `writer`, which needs no buffering. To choose `compression`
    /// from a file name, use [`Compression::for_name`].
    pub fn new(writer: W, compression: Option<Compression>) -> Self {
        Self { writer, compression, name: None }
    }

    /// Sets the `name` that error messages use for this output.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Writes `text` as the entire output. Only the binary uses this.
    #[doc(hidden)]
    pub fn write_all_text(mut self, text: &[u8]) -> Result<(), Error> {
        Sink::new(&mut self, "the output").copy_and_finish(text, &Options::default())
    }
}

/// A destination for an operation's output: any writer, or an [`Output`].
pub trait AsOutput {
    /// Borrows the writer, with its compression and name.
    fn as_output(&mut self) -> Output<&mut (dyn Write + Send)>;
}

impl<W: Write + Send> AsOutput for W {
    fn as_output(&mut self) -> Output<&mut (dyn Write + Send)> {
        Output { writer: self, compression: None, name: None }
    }
}

impl<W: Write + Send> AsOutput for Output<W> {
    fn as_output(&mut self) -> Output<&mut (dyn Write + Send)> {
        Output { writer: &mut self.writer, compression: self.compression, name: self.name.clone() }
    }
}

/// A block of output, buffered from when a worker renders it until it is written.
#[derive(Default)]
pub(crate) struct OutputBlock {
    pub(crate) text: Buffer,
    /// The compressed form of `text`. Empty if the output is not compressed.
    frames: Buffer,
    error: Option<io::Error>,
}

impl OutputBlock {
    /// Replaces the text with what `write` appends, and applies `compression` to it.
    pub(crate) fn render_text(
        &mut self,
        compression: Option<Compression>,
        write: impl FnOnce(&mut Buffer),
    ) {
        self.text.clear();
        write(&mut self.text);
        self.compress_frames(compression);
    }

    fn compress_frames(&mut self, compression: Option<Compression>) {
        self.frames.clear();
        if let Some(compression) = compression
            && !self.text.is_empty()
            && let Err(error) = compression.compress_text(&self.text, &mut self.frames)
        {
            self.error = Some(error);
        }
    }
}

/// Writes blocks in order.
///
/// Any sequence of complete frames is a valid compressed stream. To keep partial output from
/// looking valid, each write ends with the magic number of the next frame, and only `finish_output`
/// completes that frame, as an empty one. If the operation stops earlier, the stream is truncated.
pub(crate) struct Sink<'a> {
    writer: &'a mut (dyn Write + Send),
    pub(crate) compression: Option<Compression>,
    name: String,
    /// The number of bytes of the next frame that have already been written.
    written_prefix_len: usize,
}

impl<'a> Sink<'a> {
    /// Creates a sink for `output`. Error messages use `default_name` if `output` has no name.
    pub(crate) fn new(output: &'a mut dyn AsOutput, default_name: &str) -> Self {
        let Output { writer, compression, name } = output.as_output();
        Self {
            writer,
            compression,
            name: name.unwrap_or_else(|| default_name.to_owned()),
            written_prefix_len: 0,
        }
    }

    pub(crate) fn write_block(&mut self, block: &mut OutputBlock) -> Result<(), Error> {
        let written = if let Some(error) = block.error.take() {
            Err(error)
        } else if let Some(&magic) = block.frames.first_chunk::<{ Compression::MAGIC_LEN }>() {
            block.frames.extend_from_slice(&magic);
            let start = std::mem::replace(&mut self.written_prefix_len, magic.len());
            self.writer.write_all(&block.frames[start..])
        } else {
            self.writer.write_all(&block.text)
        };
        written.map_err(|cause| self.wrap_error(cause))
    }

    /// Compresses all of `text` in parallel, writes it, and finishes the output.
    pub(crate) fn copy_and_finish(
        mut self,
        mut text: impl Read + Send,
        options: &Options,
    ) -> Result<(), Error> {
        let compression = self.compression;
        let read_block = |block: &mut OutputBlock| {
            block.text.clear();
            let has_more = block.text.read_to_len(&mut text, options.chunk_bytes);
            let claimed =
                if matches!(has_more, Ok(true)) { ClaimResult::Next } else { ClaimResult::Last };
            block.error = has_more.err();
            claimed
        };
        let written = Pipeline::new(read_block)
            .with_parallel_stage(|block| block.compress_frames(compression))
            .try_run_tasks(options.max_threads, |block| self.write_block(block));
        self.finish_output(written)
    }

    /// Flushes the output and returns `result`. Writes the final frame only if `result` is `Ok`.
    pub(crate) fn finish_output<T>(mut self, result: Result<T, Error>) -> Result<T, Error> {
        let finished = if result.is_ok() { self.write_final_frame() } else { Ok(()) };
        let flushed = finished.and_then(|()| self.writer.flush());
        let value = result?;
        flushed.map_err(|cause| self.wrap_error(cause))?;
        Ok(value)
    }

    fn write_final_frame(&mut self) -> io::Result<()> {
        let Some(compression) = self.compression else { return Ok(()) };
        let mut final_frame = Buffer::default();
        compression.compress_text(&[], &mut final_frame)?;
        self.writer.write_all(&final_frame[self.written_prefix_len..])
    }

    fn wrap_error(&self, cause: io::Error) -> Error {
        Error::Write(add_context("write", &self.name, cause))
    }
}
