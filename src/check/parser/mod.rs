//! Parses a solver's output as contest judges do: one answer per line, as case-insensitive tokens.
//!
//! The output is split into [`blocks`] at answer boundaries. Any worker can parse a block into
//! [`segments`] of consecutive well-formed answers, each of which is then judged in bulk. All other
//! text, and any segment with an error that the report lists, is parsed one [`Entry`] at a time.

mod blocks;
mod entry;
mod segments;
mod template;

use std::sync::Arc;
use std::{io, mem};

use crate::format::token::MAX_SPAN;
use blocks::AnswerBlock;
pub(crate) use blocks::AnswerBlocks;
use entry::Cursor;
pub(crate) use entry::{Entry, EntryKind, LineLayout};

/// Parses an output sequentially, in bounded memory.
pub(crate) struct OutputParser<'b, 'a> {
    blocks: &'b AnswerBlocks<'a>,
    block: Arc<AnswerBlock>,
    /// The offset of the next byte in `block`.
    offset: usize,
    /// The index in `block` at which to resume the search for the segment at `offset`.
    segment_index: usize,
    /// The number of answers already consumed from the segment that starts at `offset`.
    consumed_answers: usize,
    /// The 1-based line number at `offset`.
    line: u64,
    /// The number of bytes read since a case was last judged.
    bytes_since_progress: usize,
}

impl<'b, 'a> OutputParser<'b, 'a> {
    pub(crate) fn new(blocks: &'b AnswerBlocks<'a>) -> Self {
        Self {
            blocks,
            block: Arc::default(),
            offset: 0,
            segment_index: 0,
            consumed_answers: 0,
            line: 1,
            bytes_since_progress: 0,
        }
    }

    /// Records that a case was judged, which resets the limit on output without an answer.
    pub(crate) fn record_progress(&mut self) {
        self.bytes_since_progress = 0;
    }

    /// Passes up to `max_answers` values of the next segment to `accept`, if they start at
    /// `first_case`. If `accept` returns `true`, consumes the values and returns their count.
    pub(crate) fn consume_segment(
        &mut self,
        first_case: u64,
        max_answers: usize,
        accept: impl FnOnce(&[u16]) -> bool,
    ) -> io::Result<Option<usize>> {
        self.skip_whitespace()?;
        let Some((segment, values)) =
            self.block.get_segments().find_segment(self.offset, &mut self.segment_index)
        else {
            return Ok(None);
        };
        let remaining = &values[self.consumed_answers..];
        let answer_count = remaining.len().min(max_answers);
        if self.is_limit_exceeded()
            || segment.first_case + self.consumed_answers as u64 != first_case
            || !accept(&remaining[..answer_count])
        {
            return Ok(None);
        }
        self.bytes_since_progress = 0;
        self.consumed_answers += answer_count;
        if self.consumed_answers == values.len() {
            self.offset = segment.end;
            self.line += segment.newline_count;
            self.consumed_answers = 0;
        }
        Ok(Some(answer_count))
    }

    pub(crate) fn read_entry(&mut self) -> io::Result<Entry> {
        // A segment does not store the offset of each answer, so reparse the consumed ones.
        for _ in 0..mem::take(&mut self.consumed_answers) {
            self.advance_cursor(|cursor| cursor.skip_whitespace());
            self.advance_cursor(|cursor| cursor.parse_entry());
            self.record_progress();
        }
        self.skip_whitespace()?;
        if self.is_limit_exceeded() {
            return Ok(Entry::new(self.line, EntryKind::LimitExceeded));
        }
        Ok(self.advance_cursor(|cursor| cursor.parse_entry()))
    }

    /// Advances to the next token, which may be in a later block. Stops reading blocks once the
    /// limit on output without an answer is exceeded.
    fn skip_whitespace(&mut self) -> io::Result<()> {
        self.advance_cursor(|cursor| cursor.skip_whitespace());
        while self.offset == self.block.text.len()
            && !self.is_limit_exceeded()
            && let Some(block) = self.blocks.dequeue_block()?
        {
            self.blocks.recycle_block(mem::replace(&mut self.block, block));
            self.offset = 0;
            self.segment_index = 0;
            self.advance_cursor(|cursor| cursor.skip_whitespace());
        }
        Ok(())
    }

    /// Calls `parse` with a cursor at the current position, and advances past the text it consumes.
    fn advance_cursor<T>(&mut self, parse: impl FnOnce(&mut Cursor) -> T) -> T {
        let mut cursor = Cursor { remaining: &self.block.text[self.offset..], line: self.line };
        let result = parse(&mut cursor);
        let consumed_len = self.block.text.len() - cursor.remaining.len() - self.offset;
        self.line = cursor.line;
        self.offset += consumed_len;
        self.bytes_since_progress += consumed_len;
        result
    }

    fn is_limit_exceeded(&self) -> bool {
        self.bytes_since_progress > MAX_SPAN
    }
}
