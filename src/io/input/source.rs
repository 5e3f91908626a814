//! Reads an input's header, and then its blocks in order.

use std::io;

use super::block::{Block, BlockSize, FrameNumber};
use super::in_memory::InMemory;
use super::snapshot::FileSnapshot;
use super::stream::BlockStream;
use super::{Input, InputData};
use crate::buffer::Stream;
use crate::error::Error;
use crate::format::{
    CASE_START_LOOKAHEAD, Chunk, ChunkStart, Grammar, MAX_LOOKAHEAD, ScalarParser, find_chunk_end,
};

/// Yields the blocks that follow an input's header. There is at least one, which can be empty.
pub(crate) struct BlockSource<'a> {
    producer: BlockProducer<'a>,
    snapshot: FileSnapshot,
    name: Option<String>,
}

enum BlockProducer<'a> {
    /// Text that is split at case boundaries without copying.
    InMemory { text: InMemory<'a>, next_offset: usize, block_bytes: usize },
    /// `first` holds the block that contained the header, until it is yielded.
    Stream { blocks: Box<BlockStream<'a>>, first: Option<Box<Block<'a>>> },
}

/// An input's header.
pub(crate) struct Header {
    pub(crate) text: Vec<u8>,
    /// The position of the first case, and T.
    pub(crate) body_start: ChunkStart,
}

impl<'a> BlockSource<'a> {
    /// Opens `input` and parses its header according to `grammar`.
    pub(crate) fn open(
        input: Input<'a>,
        grammar: Grammar,
        size: BlockSize,
    ) -> Result<(Self, Header), Error> {
        let Input { data, snapshot, name } = input;
        let (producer, header, open_frame) = match data {
            InputData::InMemory(text) => {
                let header = Header::from_text(&text, true, grammar);
                let next_offset = header.as_ref().map_or(0, |header| header.text.len());
                let producer = BlockProducer::InMemory {
                    text,
                    next_offset,
                    block_bytes: size.to_byte_count(),
                };
                (producer, header, None)
            }
            InputData::Stream(stream) => {
                let (blocks, mut first) = read_to_first_case(Box::new(stream), grammar, size)
                    .map_err(|cause| Error::Read(cause).with_input_name(name.as_deref()))?;
                let header = Header::from_text(&first.text, first.is_last, grammar)
                    .map_err(|error| first.error.take().map_or(error, Error::Read));
                first.text.advance(header.as_ref().map_or(0, |header| header.text.len()));
                let open_frame = first.open_frame;
                let producer =
                    BlockProducer::Stream { blocks: blocks.into(), first: Some(first.into()) };
                (producer, header, open_frame)
            }
        };
        let mut source = Self { producer, snapshot, name };
        match header {
            Ok(header) => Ok((source, header)),
            Err(error) => source.verify_integrity(open_frame, Err(error)),
        }
    }

    /// Reads the next block into `block`. Must not be called after a [final](Block::is_final)
    /// block.
    pub(crate) fn read_next_block(&mut self, block: &mut Block<'a>) {
        match &mut self.producer {
            BlockProducer::InMemory { text, next_offset, block_bytes } => {
                let start = *next_offset;
                *next_offset += find_chunk_end(&text[start..], *block_bytes);
                block.in_memory = Some((text.clone(), start..*next_offset));
                block.is_last = *next_offset == text.len();
            }
            BlockProducer::Stream { blocks, first } => match first.take() {
                Some(first) => *block = *first,
                None => blocks.read_next_block(block),
            },
        }
    }

    /// Returns `result`, unless the checksum of `open_frame` fails or the file's size or mtime has
    /// changed. In those cases neither valid cases nor a parse error can be trusted.
    ///
    /// Every pass over an input ends here, so this also adds the input's name to the error.
    pub(crate) fn verify_integrity<T>(
        &mut self,
        open_frame: Option<FrameNumber>,
        result: Result<T, Error>,
    ) -> Result<T, Error> {
        let mut checksum = Ok(());
        if let (BlockProducer::Stream { blocks, .. }, Some(frame)) =
            (&mut self.producer, open_frame)
            && !matches!(result, Err(Error::Read(_)))
        {
            checksum = blocks.verify_checksum(frame, result.is_err());
        }
        let result =
            self.snapshot.verify_unmodified().and(checksum).map_err(Error::Read).and(result);
        result.map_err(|error| error.with_input_name(self.name.as_deref()))
    }
}

/// Opens `stream`, and returns its blocks and a first block that is long enough to parse the
/// header.
fn read_to_first_case<'a>(
    stream: Stream<'a>,
    grammar: Grammar,
    size: BlockSize,
) -> io::Result<(BlockStream<'a>, Block<'a>)> {
    let (mut blocks, mut first) = BlockStream::open(stream, size)?;
    if grammar == Grammar::Lenient {
        blocks = blocks.apply_bom(&mut first);
    }
    // A valid header of typical length needs only the first bytes of the next token.
    let contains_header = |text: &[u8]| {
        let start = &text[..text.len().min(1024)];
        text.len() >= MAX_LOOKAHEAD
            || Header::from_text(start, false, grammar)
                .is_ok_and(|header| header.text.len() + CASE_START_LOOKAHEAD <= start.len())
    };
    blocks.extend_block_until(&mut first, contains_header);
    Ok((blocks, first))
}

impl Header {
    fn from_text(text: &[u8], is_last: bool, grammar: Grammar) -> Result<Self, Error> {
        let start = Chunk::new(
            &text[..text.len().min(MAX_LOOKAHEAD)],
            is_last && text.len() < MAX_LOOKAHEAD,
            grammar,
        );
        let (len, body_start) = ScalarParser::parse_header(start, grammar)?;
        Ok(Self { text: text[..len].to_vec(), body_start })
    }
}
