//! Splits an output into blocks, which any worker can read and parse ahead of the judge.

use std::collections::VecDeque;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::entry::strip_case_keyword;
use super::segments::Segments;
use crate::buffer::{Buffer, Stream};
use crate::format::token::{MAX_SPAN, is_line_end, starts_with_whitespace, trim_eof_marker};
use crate::sys::lock_mutex;

/// The read size in bytes for the first block. It doubles with each block, up to [`MAX_READ_SIZE`].
const INITIAL_READ_SIZE: usize = 16 << 10;
const MAX_READ_SIZE: usize = 256 << 10;

/// The maximum number of prefetched blocks. Only an output that skips cases reaches this limit.
const MAX_QUEUED_BLOCKS: usize = 64;

/// A part of an output that ends at the start of an answer's line, or at the end of the output.
#[derive(Default)]
pub(super) struct AnswerBlock {
    pub(super) text: Buffer,
    segments: OnceLock<Segments>,
}

impl AnswerBlock {
    /// Returns the block's segments, parsing them on the first call.
    pub(super) fn get_segments(&self) -> &Segments {
        self.segments.get_or_init(|| Segments::from_text(&self.text))
    }
}

/// A queue of the blocks of one output, shared between the judge and the prefetching workers.
pub(crate) struct AnswerBlocks<'a> {
    /// `None` after the end of the output or a read error.
    reader: Mutex<Option<BlockReader<'a>>>,
    queue: Mutex<VecDeque<io::Result<Arc<AnswerBlock>>>>,
    /// Reusable buffers from blocks that have been judged.
    buffer_pool: Mutex<Vec<Buffer>>,
    /// The highest case number that prefetching has reached.
    max_prefetched_case: AtomicU64,
}

struct BlockReader<'a> {
    /// The text that was read past the end of the previous block.
    carryover: Vec<u8>,
    stream: Stream<'a>,
    read_size: usize,
}

impl<'a> AnswerBlocks<'a> {
    pub(crate) fn new(stream: Stream<'a>) -> Self {
        let reader = BlockReader { carryover: Vec::new(), stream, read_size: INITIAL_READ_SIZE };
        Self {
            reader: Mutex::new(Some(reader)),
            queue: Mutex::default(),
            buffer_pool: Mutex::default(),
            max_prefetched_case: AtomicU64::new(0),
        }
    }

    /// Reads and parses the answers through `last_case`, so that the judge does not have to.
    pub(crate) fn prefetch_answers(&self, last_case: u64) {
        while self.max_prefetched_case.load(Relaxed) < last_case
            && lock_mutex(&self.queue).len() < MAX_QUEUED_BLOCKS
            && let Some(block) = self.enqueue_block()
            && let Some(case) = block.get_segments().get_last_case()
        {
            self.max_prefetched_case.fetch_max(case, Relaxed);
        }
    }

    /// Returns the next block to judge, reading it if necessary, or `None` at the end.
    pub(super) fn dequeue_block(&self) -> io::Result<Option<Arc<AnswerBlock>>> {
        if lock_mutex(&self.queue).is_empty() {
            self.enqueue_block();
        }
        lock_mutex(&self.queue).pop_front().transpose()
    }

    /// Returns the buffer of a judged `block` to the pool, unless a worker still references it.
    pub(super) fn recycle_block(&self, block: Arc<AnswerBlock>) {
        if let Some(mut block) = Arc::into_inner(block) {
            block.text.clear();
            lock_mutex(&self.buffer_pool).push(block.text);
        }
    }

    /// Reads the next block and queues it, or queues the read error. Returns the block, or `None`
    /// on an error or after the end of the output.
    fn enqueue_block(&self) -> Option<Arc<AnswerBlock>> {
        // Holding this lock until the block is queued keeps the blocks in order.
        let mut reader = lock_mutex(&self.reader);
        let mut text = lock_mutex(&self.buffer_pool).pop().unwrap_or_default();
        let has_more = reader.as_mut()?.read_block(&mut text);
        if !matches!(has_more, Ok(true)) {
            *reader = None;
        }
        let result = has_more.map(|_| Arc::new(AnswerBlock { text, segments: OnceLock::new() }));
        let block = result.as_ref().ok().cloned();
        lock_mutex(&self.queue).push_back(result);
        block
    }
}

impl BlockReader<'_> {
    /// Reads one block into `text`. Returns `false` if the output has ended.
    ///
    /// This returns at the first read that contains a block boundary, instead of filling `text`,
    /// because the writer may be waiting for the input to be consumed.
    fn read_block(&mut self, text: &mut Buffer) -> io::Result<bool> {
        text.extend_from_slice(&self.carryover);
        text.reserve_spare(self.read_size);
        self.read_size = MAX_READ_SIZE.min(2 * self.read_size);
        let end = loop {
            let searched_len = text.len().saturating_sub("Case".len());
            let max_len = (text.len() + 1).next_multiple_of(MAX_READ_SIZE);
            if !text.append_single_read(&mut self.stream, max_len)? {
                text.truncate(trim_eof_marker(text).len());
                return Ok(false);
            }
            if let Some(end) =
                rfind_answer_starts(text, searched_len).find(|&offset| is_line_start(text, offset))
            {
                break end;
            }
            // Either the text contains no answers, or they are all on one line.
            if text.len() >= MAX_SPAN {
                break rfind_answer_starts(text, 0).next().unwrap_or(MAX_SPAN);
            }
        };
        self.carryover = text[end..].to_vec();
        text.truncate(end);
        Ok(true)
    }
}

/// Returns the offsets of `Case` in `text` that are greater than `start`, in descending order.
fn rfind_answer_starts(text: &[u8], start: usize) -> impl Iterator<Item = usize> {
    (start + 1..text.len()).rev().filter(|&offset| strip_case_keyword(&text[offset..]).is_some())
}

/// Returns whether only whitespace separates `offset` from the previous line terminator in `text`.
fn is_line_start(text: &[u8], offset: usize) -> bool {
    let mut whitespace = (0..offset).rev().take_while(|&i| starts_with_whitespace(&text[i..]));
    whitespace.any(|i| is_line_end(text[i]))
}
