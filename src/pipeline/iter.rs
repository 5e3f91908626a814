//! Sequential iteration over an input's cases or boards, on the calling thread.

use std::fmt;
use std::iter::FusedIterator;

use super::chunk::{ChunkPosition, NumberedChunk};
use super::stitch::Stitcher;
use crate::buffer::Buffer;
use crate::chess::{Board, Case};
use crate::error::Error;
use crate::format::{
    ChunkStart, Collector, Grammar, MAX_LOOKAHEAD, decode_chunk, take_normalized_case,
};
use crate::io::{Block, BlockSize, BlockSource, Input};
use crate::sys::VectorLevel;

/// The chunk size: small enough that a chunk's boards are still in the cache when they are used.
const CHUNK_BYTES: usize = 128 << 10;

/// An iterator over an input's cases, created by [`Input::cases`]. It ends after the first error.
pub struct Cases<'a> {
    chunks: ChunkReader<'a>,
    /// The normalized text of the current chunk's remaining valid cases.
    text: Buffer,
}

/// Reads chunks sequentially, each as soon as its text is available.
struct ChunkReader<'a> {
    source: BlockSource<'a>,
    stitcher: Stitcher,
    block: Block<'a>,
    /// The start of the chunk after the one in `block`.
    next_start: ChunkStart,
    /// The error that follows the valid cases in `block`.
    parse_error: Option<Error>,
    level: VectorLevel,
    has_ended: bool,
    /// All text read so far, while T and the length are within the limits of a contest file.
    original_text: Option<Vec<u8>>,
}

impl<'a> Input<'a> {
    /// Parses the header and returns an iterator over the cases. It runs on the calling thread, in
    /// bounded memory.
    ///
    /// ```
    /// let mut cases = onemove::Input::from("1\n2\nH8-Q\nA1-K\n").cases()?;
    /// assert_eq!(cases.next().unwrap()?.pieces()[0].to_string(), "H8-Q");
    /// assert!(cases.next().is_none());
    /// # Ok::<(), onemove::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::Fault`] or [`Error::Read`] for an error in the header. A later error is the
    /// iterator's last item.
    pub fn cases(self) -> Result<Cases<'a>, Error> {
        Cases::open(self, CHUNK_BYTES)
    }

    /// Returns an iterator over the boards. This is faster than [`cases`](Self::cases), but does
    /// not preserve the order of the pieces.
    ///
    /// ```
    /// let mut max_count = 0;
    /// for board in onemove::Input::open("data/example.in")?.boards()? {
    ///     max_count = max_count.max(board?.count());
    /// }
    /// assert_eq!(max_count, 8);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The same as for [`cases`](Self::cases).
    pub fn boards(self) -> Result<impl Iterator<Item = Result<Board, Error>> + use<'a>, Error> {
        iterate_boards(self, CHUNK_BYTES)
    }
}

/// Returns T, the case count in the header of `input`.
///
/// # Errors
///
/// The same as for [`Input::cases`].
pub fn read_case_count(input: Input) -> Result<u64, Error> {
    Ok(input.cases()?.get_case_count())
}

pub(super) fn iterate_boards(
    input: Input,
    chunk_bytes: usize,
) -> Result<impl Iterator<Item = Result<Board, Error>>, Error> {
    let mut chunks = ChunkReader::open(input, chunk_bytes)?;
    let mut boards = Vec::<Board>::new();
    let mut index = 0;
    Ok(std::iter::from_fn(move || {
        while index == boards.len() {
            if let Err(error) = chunks.read_next_chunk(&mut boards)? {
                return Some(Err(error));
            }
            index = 0;
        }
        index += 1;
        Some(Ok(boards[index - 1]))
    }))
}

impl<'a> ChunkReader<'a> {
    fn open(input: Input<'a>, chunk_bytes: usize) -> Result<Self, Error> {
        let (source, header) =
            BlockSource::open(input, Grammar::Lenient, BlockSize::AtMost(chunk_bytes))?;
        let original_text =
            (header.body_start.total_cases <= Case::MOST_IN_A_FILE as u64).then_some(header.text);
        Ok(Self {
            source,
            stitcher: Stitcher::default(),
            block: Block::default(),
            next_start: header.body_start,
            parse_error: None,
            level: VectorLevel::default(),
            has_ended: false,
            original_text,
        })
    }

    /// Decodes the next chunk into `collector`. An error in a chunk is returned by the following
    /// call.
    fn read_next_chunk<'c, C: Collector>(
        &'c mut self,
        collector: &'c mut C,
    ) -> Option<Result<NumberedChunk<'c, C>, Error>> {
        if self.has_ended {
            return None;
        }
        let error = self.block.error.take().map(Error::Read).or(self.parse_error.take());
        if error.is_some() || self.block.is_last {
            self.has_ended = true;
            let result =
                self.source.verify_integrity(self.block.open_frame, error.map_or(Ok(()), Err));
            return result.err().map(Err);
        }
        self.block.release_pages();
        self.source.read_next_block(&mut self.block);
        self.block.load_text();
        self.stitcher.stitch_block(&mut self.block);

        let chunk = self.block.as_chunk(Grammar::Lenient);
        if let Some(text) = &mut self.original_text {
            text.extend(chunk.text);
        }
        self.original_text.take_if(|text| text.len() > MAX_LOOKAHEAD);
        let decoded = decode_chunk(self.level, chunk, Grammar::Lenient, collector);
        let mut position = ChunkPosition::assign_position(&mut self.next_start, chunk, decoded);
        self.parse_error = position.find_parse_error(chunk, Grammar::Lenient, collector);
        Some(Ok(NumberedChunk::new(chunk, position, collector)))
    }
}

impl<'a> Cases<'a> {
    pub(super) fn open(input: Input<'a>, chunk_bytes: usize) -> Result<Self, Error> {
        Ok(Self { chunks: ChunkReader::open(input, chunk_bytes)?, text: Buffer::default() })
    }

    /// Loads the next chunk's cases, of which there can be none, into `text`. Omits the input's first
    /// `skip_count` cases, and returns how many of them have been read.
    fn refill_text(&mut self, skip_count: u64) -> Option<Result<u64, Error>> {
        let level = self.chunks.level;
        self.text.clear();
        Some(self.chunks.read_next_chunk(&mut ())?.map(|chunk| {
            let (start, end) = (chunk.get_first_case_number() - 1, chunk.get_last_case_number());
            if skip_count < end {
                let indices = skip_count.saturating_sub(start)..end - start;
                chunk.copy_cases(level, std::iter::once(indices), &mut self.text);
            }
            skip_count.min(end)
        }))
    }

    /// Reads one chunk, and omits those of its cases that are among the input's first `skip_count`,
    /// which must be below T. Returns how many cases have been omitted in total.
    pub(crate) fn skip_chunk(&mut self, skip_count: u64) -> Result<u64, Error> {
        self.refill_text(skip_count).unwrap_or(Ok(skip_count))
    }

    pub(crate) fn set_level(&mut self, level: VectorLevel) {
        self.chunks.level = level;
    }

    /// Returns T, the case count in the header.
    pub(crate) fn get_case_count(&self) -> u64 {
        self.chunks.next_start.total_cases
    }

    /// Returns the input's text with its original formatting, if it has been read to the end and is
    /// within the limits of a contest file.
    pub(crate) fn get_original_text(&self) -> Option<&[u8]> {
        self.chunks.original_text.as_deref().filter(|_| self.chunks.has_ended)
    }

    /// Stops early, and verifies the checksum and the file's size and mtime for the cases read so
    /// far.
    pub(crate) fn verify_integrity(mut self) -> Result<(), Error> {
        self.chunks.source.verify_integrity(self.chunks.block.open_frame, Ok(()))
    }
}

impl Iterator for Cases<'_> {
    type Item = Result<Case, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        while self.text.is_empty() {
            if let Err(error) = self.refill_text(0)? {
                return Some(Err(error));
            }
        }
        Some(Ok(take_normalized_case(&mut self.text)))
    }
}

impl FusedIterator for Cases<'_> {}

impl fmt::Debug for Cases<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cases").field("total", &self.get_case_count()).finish_non_exhaustive()
    }
}
