//! Aligns a stream's blocks to case boundaries, which turns them into chunks.

use std::mem;

use crate::format::{
    CASE_START_LOOKAHEAD, MAX_LOOKAHEAD, find_last_case_start, trim_partial_token,
};
use crate::io::Block;

/// Moves the text from each block's last case start onward to the front of the next block.
#[derive(Default)]
pub(super) struct Stitcher {
    /// The text since the last case start.
    remainder: Vec<u8>,
}

impl Stitcher {
    /// Aligns `block` to case boundaries. Blocks must be passed in input order.
    pub(super) fn stitch_block(&mut self, block: &mut Block) {
        if block.is_in_memory() {
            // The block was already split at a case start.
        } else if block.is_final() {
            block.text.prepend(&mem::take(&mut self.remainder));
            if block.error.is_some() {
                block.text.truncate(trim_partial_token(&block.text).len());
            }
        } else if let Some(start) = find_last_case_start(&block.text) {
            let rest = block.text[start..].to_vec();
            block.text.truncate(start);
            block.text.prepend(&mem::replace(&mut self.remainder, rest));
        } else {
            let search_start = self.remainder.len().saturating_sub(CASE_START_LOOKAHEAD);
            self.remainder.extend_from_slice(&block.text);
            let len = match find_last_case_start(&self.remainder[search_start..]) {
                // A case start straddled the block boundary.
                Some(start) => search_start + start,
                // This case is over the maximum span, and this much of it lets the parser reject
                // it.
                None if self.remainder.len() > MAX_LOOKAHEAD => self.remainder.len(),
                None => 0,
            };
            block.text.clear();
            block.text.extend_from_slice(self.remainder.drain(..len).as_slice());
        }
    }
}
