//! Saves the wrongly answered cases of an in-memory input by reading it a second time, which is
//! faster than writing them to a [`Spool`](super::Spool) and reading them back.
//!
//! Both passes split the input into the same chunks. The second does not decode them again, and
//! skips those without a selected case.

use std::ops::Range;

use crate::error::Error;
use crate::format::{Grammar, normalize_text, retain_normalized_cases, write_case_count};
use crate::io::{AsOutput, Block, BlockSize, BlockSource, Input, OutputBlock, Sink};
use crate::options::Options;
use crate::scheduler::{ClaimResult, Pipeline};

/// The selected cases of each chunk of an input.
#[derive(Default)]
pub(super) struct Selection {
    /// For each chunk, one bit for each case, up to the last selected one.
    masks: Vec<Vec<u8>>,
    case_count: u64,
}

#[derive(Default)]
struct CopyTask<'a> {
    input: Block<'a>,
    mask: Vec<u8>,
    output: OutputBlock,
}

impl Selection {
    /// Selects `case_numbers`, which must be ascending, in the next chunk. That chunk starts at
    /// `first_case`.
    pub(super) fn push_chunk(&mut self, first_case: u64, case_numbers: &[u64]) {
        let indices = case_numbers.iter().map(|number| (number - first_case) as usize);
        let mut mask = vec![0; indices.clone().next_back().map_or(0, |index| index / 8 + 1)];
        for index in indices {
            mask[index / 8] |= 1 << (index % 8);
        }
        self.masks.push(mask);
        self.case_count += case_numbers.len() as u64;
    }

    /// Writes the selected cases of `input` to `output`, as a complete input. `options` must be
    /// those of the first pass.
    pub(super) fn write_input<'a>(
        self,
        input: Input<'a>,
        output: &mut dyn AsOutput,
        options: &Options,
    ) -> Result<(), Error> {
        let (mut source, _) =
            BlockSource::open(input, Grammar::Lenient, BlockSize::Fixed(options.chunk_bytes))?;
        let mut sink = Sink::new(output, "the wrong cases");
        let compression = sink.compression;
        let mut header = OutputBlock::default();
        header.render_text(compression, |text| write_case_count(text, self.case_count));
        sink.write_block(&mut header)?;

        let mut masks = self.masks.into_iter();
        let written = Pipeline::new(|task: &mut CopyTask<'a>| {
            let Some(mask) = masks.next() else { return ClaimResult::Exhausted };
            task.mask = mask;
            source.read_next_block(&mut task.input);
            if task.input.is_final() { ClaimResult::Last } else { ClaimResult::Next }
        })
        .with_parallel_stage(|CopyTask { input, mask, output }| {
            output.render_text(compression, |text| {
                if !mask.is_empty() {
                    input.load_text();
                    let chunk = input.as_chunk(Grammar::Lenient);
                    normalize_text(options.simd_level.token(), chunk.text, text);
                    retain_normalized_cases(text, 0, iter_set_ranges(mask));
                }
            });
        })
        .try_run_tasks(options.max_threads, |task| {
            task.input.release_pages();
            sink.write_block(&mut task.output)
        });
        sink.finish_output(source.verify_integrity(None, written))
    }
}

/// Returns the ranges of consecutive set bits in `mask`.
fn iter_set_ranges(mask: &[u8]) -> impl Iterator<Item = Range<u64>> {
    let bit_count = 8 * mask.len();
    let is_set = |index: &usize| mask[index / 8] >> (index % 8) & 1 == 1;
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = (end..bit_count).find(is_set)?;
        end = (start..bit_count).find(|index| !is_set(index)).unwrap_or(bit_count);
        Some(start as u64..end as u64)
    })
}
