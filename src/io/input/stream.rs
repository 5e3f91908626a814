//! Splits a stream into blocks.
//!
//! Uncompressed text is read one block at a time. A compressed stream is a sequence of frames, and
//! the reader is either between two frames or inside one:
//!
//! - Between frames, it inspects the next headers. Frames that declare their size go into the block
//!   still compressed, so that any worker can decompress them.
//! - A frame that does not declare its size, or is too large, is decompressed here, one block at a
//!   time. Its checksum is at its end, so those blocks are marked as being in an *open* frame. An
//!   operation that stops at such a block must still [verify](BlockStream::verify_checksum) that
//!   checksum.

use std::io::{self, BufReader, Read};
use std::mem;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::block::{Block, BlockSize, FrameNumber};
use super::frames::collect_frames;
use super::lookahead::Lookahead;
use crate::buffer::Stream;
use crate::compression::{Compression, ForeignArchive, FrameReader};
use crate::format::{MAX_LOOKAHEAD, find_last_case_start};

/// The block size of a stream that is read sequentially.
pub(super) const READER_BLOCK_SIZE: BlockSize = BlockSize::AtMost(256 << 10);

pub(super) struct BlockStream<'a> {
    state: StreamState<'a>,
    size: BlockSize,
    /// The open frame, or the next one to be opened.
    frame: FrameNumber,
    /// A copy of the read error that ended the stream, if any.
    read_error: Option<io::Error>,
}

enum StreamState<'a> {
    Text {
        reader: Stream<'a>,
        /// Whether `reader` transcodes the text of a compressed stream. That hides the frame
        /// boundaries, so the whole stream counts as one open frame.
        has_checksums: bool,
    },
    BetweenFrames(Compression, Lookahead<'a>),
    InFrame(Compression, FrameReader<Lookahead<'a>>),
    Ended,
}

/// Returns whether `bytes` start with neither a compression signature nor a byte order mark.
pub(super) fn is_plain_text(bytes: &[u8]) -> bool {
    Compression::detect_format(bytes).is_none()
        && ForeignArchive::detect_format(bytes).is_none()
        && Encoding::for_bom(bytes).is_none()
}

/// Returns the compression of `stream` and a reader of its decompressed bytes, including any byte
/// order mark.
pub(crate) fn decompress_stream(stream: Stream) -> io::Result<(Option<Compression>, Stream)> {
    let mut stream = Lookahead::new(stream);
    stream.fill_to_len(Compression::MAGIC_LEN)?;
    let compression = Compression::detect_format(&stream.buffered);
    let (blocks, first) = BlockStream::open(Box::new(stream), READER_BLOCK_SIZE)?;
    Ok((compression, blocks.into_reader(first)))
}

impl<'a> BlockStream<'a> {
    /// Opens `stream` and also returns its first block, decompressed. Unless that block is final,
    /// it has at least [`Compression::MAGIC_LEN`] bytes.
    pub(super) fn open(stream: Stream<'a>, size: BlockSize) -> io::Result<(Self, Block<'a>)> {
        let mut stream = Lookahead::new(stream);
        stream.fill_to_len(Compression::MAGIC_LEN)?;
        let state = match Compression::detect_format(&stream.buffered) {
            Some(compression) => StreamState::BetweenFrames(compression, stream),
            None => StreamState::Text { reader: Box::new(stream), has_checksums: false },
        };
        let mut blocks = Self::new(state, size);
        let mut first = Block::default();
        blocks.extend_block_until(&mut first, |text| text.len() >= Compression::MAGIC_LEN);
        match ForeignArchive::detect_format(&first.text) {
            Some(foreign) => Err(io::Error::other(foreign)),
            None => Ok((blocks, first)),
        }
    }

    fn new(state: StreamState<'a>, size: BlockSize) -> Self {
        Self { state, size, frame: FrameNumber(0), read_error: None }
    }

    /// Removes a byte order mark from `first`. If it indicates UTF-16, leaves `first` empty and
    /// returns a stream that transcodes its text, and all later text, to UTF-8.
    pub(super) fn apply_bom(self, first: &mut Block<'a>) -> Self {
        let Some((encoding, bom_len)) = Encoding::for_bom(&first.text) else { return self };
        if encoding == UTF_8 {
            first.text.advance(bom_len);
            return self;
        }
        let size = self.size;
        let has_checksums = !matches!(self.state, StreamState::Text { .. });
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding))
            .build_with_buffer(self.into_reader(mem::take(first)), vec![0; 128 << 10])
            .expect("the buffer exceeds the minimum of 4 bytes");
        // Without `BufReader`, a read of under 3 bytes would truncate the U+FFFD that replaces an
        // incomplete last character.
        Self::new(
            StreamState::Text { reader: Box::new(BufReader::new(decoder)), has_checksums },
            size,
        )
    }

    /// Returns a reader of the text of `first` and of all later blocks.
    pub(super) fn into_reader(mut self, first: Block<'a>) -> Stream<'a> {
        self.size = BlockSize::AtMost(self.size.to_byte_count());
        Box::new(BlockReader { blocks: self, block: first })
    }

    /// Appends later blocks to `block`, on this thread, until `should_stop` accepts its text or the
    /// stream ends.
    pub(super) fn extend_block_until(
        &mut self,
        block: &mut Block,
        should_stop: impl Fn(&[u8]) -> bool,
    ) {
        while !block.is_final() && !should_stop(&block.text) {
            let mut next = Block::default();
            self.read_next_block(&mut next);
            next.load_text();
            if !block.text.is_empty() {
                block.text.extend_from_slice(&next.text);
                mem::swap(&mut block.text, &mut next.text);
            }
            *block = next;
        }
    }

    /// Reads the next block into `block`. Stores any error there, so that it is reported in input
    /// order.
    pub(super) fn read_next_block(&mut self, block: &mut Block) {
        let previous_open_frame = self.get_open_frame();
        block.clear();
        match self.fill_block(block) {
            Ok(true) => block.open_frame = self.get_open_frame(),
            Ok(false) => {
                block.is_last = true;
                self.state = StreamState::Ended;
            }
            Err(error) => {
                self.read_error = Some(io::Error::new(error.kind(), error.to_string()));
                self.state = StreamState::Ended;
                block.clear();
                block.open_frame = previous_open_frame;
                block.error = Some(error);
            }
        }
    }

    /// Reads up to the checksum of `frame`, unless it has already been read.
    ///
    /// If `has_parse_error` is set, stops at a block that exceeds the maximum span of a case
    /// without starting one, so that such input is rejected without being read to its end.
    pub(super) fn verify_checksum(
        &mut self,
        frame: FrameNumber,
        has_parse_error: bool,
    ) -> io::Result<()> {
        let mut block = Block::default();
        while self.get_open_frame() == Some(frame) {
            self.read_next_block(&mut block);
            block.load_text();
            if has_parse_error
                && block.text.len() > MAX_LOOKAHEAD
                && find_last_case_start(&block.text).is_none()
            {
                break;
            }
        }
        match self.read_error.take() {
            Some(error) if self.frame == frame => Err(error),
            _ => Ok(()),
        }
    }

    fn get_open_frame(&self) -> Option<FrameNumber> {
        matches!(
            self.state,
            StreamState::InFrame(..) | StreamState::Text { has_checksums: true, .. }
        )
        .then_some(self.frame)
    }

    /// Reads text or compressed frames into `block`. Returns `false` at EOF.
    fn fill_block(&mut self, block: &mut Block) -> io::Result<bool> {
        match &mut self.state {
            StreamState::Ended => Ok(false),
            StreamState::Text { reader, .. } => self.size.read_block(reader, &mut block.text),
            StreamState::InFrame(_, reader) => {
                if !self.size.read_block(reader, &mut block.text)? {
                    self.frame.0 += 1;
                    self.cross_frame_boundary()?;
                }
                Ok(true)
            }
            StreamState::BetweenFrames(compression, stream) => {
                let has_more = collect_frames(*compression, stream, block, self.size)?;
                if has_more && block.frames.is_empty() {
                    self.cross_frame_boundary()?;
                    return self.fill_block(block);
                }
                Ok(has_more)
            }
        }
    }

    /// Enters the next frame, or leaves the frame that has just ended.
    fn cross_frame_boundary(&mut self) -> io::Result<()> {
        self.state = match mem::replace(&mut self.state, StreamState::Ended) {
            StreamState::BetweenFrames(compression, stream) => {
                StreamState::InFrame(compression, FrameReader::new(compression, stream)?)
            }
            StreamState::InFrame(compression, reader) => {
                StreamState::BetweenFrames(compression, reader.into_inner())
            }
            other => other,
        };
        Ok(())
    }
}

/// Reads the concatenated text of a stream's blocks.
struct BlockReader<'a> {
    blocks: BlockStream<'a>,
    block: Block<'a>,
}

impl Read for BlockReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.block.text.is_empty() && !self.block.is_last {
            if let Some(error) = self.block.error.take() {
                return Err(error);
            }
            // Read uncompressed text directly, to avoid copying it through a block.
            if let StreamState::Text { reader, .. } = &mut self.blocks.state {
                return reader.read(buffer);
            }
            self.blocks.read_next_block(&mut self.block);
            self.block.load_text();
        }
        let len = (&self.block.text[..]).read(buffer)?;
        self.block.text.advance(len);
        Ok(len)
    }
}
