//! Parallel generation of an input file, written in case order.

use std::ops::Range;

use fearless_simd::dispatch;

use super::{EMPTY_SCRATCH, Generator};
use crate::buffer::Buffer;
use crate::error::Error;
use crate::format::{
    CaptureCounts, Chunk, Grammar, compute_case_len, decode_chunk, write_answers, write_case_count,
};
use crate::io::{AsOutput, OutputBlock, Sink};
use crate::options::{Options, Progress};
use crate::scheduler::{ClaimResult, Pipeline};
use crate::sys::VectorLevel;

/// A range of consecutive cases, with their formatted text and answers.
#[derive(Default)]
struct GeneratedChunk {
    /// The zero-based indices of the cases.
    indices: Range<u64>,
    cases: OutputBlock,
    counts: CaptureCounts,
    answers: OutputBlock,
}

impl Generator {
    /// Writes an input file of the first `total` cases to `output`, and their answers to `answers`,
    /// if given. Neither writer needs buffering, and both are flushed.
    ///
    /// # Errors
    ///
    /// Returns [`Error::NoSuchCase`] if the shape has fewer than `total` cases, or [`Error::Write`]
    /// if a write fails.
    pub fn write(
        &self,
        total: u64,
        mut output: impl AsOutput,
        answers: Option<&mut dyn AsOutput>,
        options: &Options,
    ) -> Result<Progress, Error> {
        if let Some(available) = self.total().filter(|&available| available < total) {
            return Err(Error::NoSuchCase { case: total, total: available });
        }
        let mut sink = Sink::new(&mut output, "the output");
        let mut answer_sink = answers.map(|answers| Sink::new(answers, "the answers"));
        let compression = sink.compression;
        let answer_compression = answer_sink.as_ref().map(|sink| sink.compression);
        let cases_per_chunk =
            options.chunk_bytes.div_ceil(compute_case_len(*self.recipe.pieces.end())) as u64;
        let mut progress = Progress { bytes: 0, cases: 0, total_cases: total };

        // There is always at least one chunk, because the header T is written even if `total` is 0.
        let mut claimed_count = 0;
        let claim_chunk = |chunk: &mut GeneratedChunk| {
            chunk.indices =
                claimed_count..claimed_count + cases_per_chunk.min(total - claimed_count);
            claimed_count = chunk.indices.end;
            if claimed_count == total { ClaimResult::Last } else { ClaimResult::Next }
        };
        let render_chunk = |chunk: &mut GeneratedChunk| {
            let GeneratedChunk { indices, cases, counts, answers } = chunk;
            let mut header_len = 0;
            cases.render_text(compression, |text| {
                if indices.start == 0 {
                    write_case_count(text, total);
                }
                header_len = text.len();
                self.write_cases(options.simd_level, indices.clone(), total, text);
            });
            if let Some(compression) = answer_compression {
                // Decoding the generated text is faster than counting captures one case at a
                // time.
                let chunk = Chunk { text: &cases.text[header_len..], is_last: false };
                decode_chunk(options.simd_level, chunk, Grammar::Lenient, counts)
                    .expect("generated cases are valid");
                answers.render_text(compression, |text| {
                    write_answers(text, indices.start + 1, counts)
                });
            }
        };
        let write_chunk = |chunk: &mut GeneratedChunk| {
            sink.write_block(&mut chunk.cases)?;
            if let Some(sink) = &mut answer_sink {
                sink.write_block(&mut chunk.answers)?;
            }
            progress.bytes += chunk.cases.text.len() as u64;
            progress.cases = chunk.indices.end;
            (options.on_progress)(progress);
            Ok(())
        };
        let mut result = Pipeline::new(claim_chunk)
            .with_parallel_stage(render_chunk)
            .try_run_tasks(options.max_threads, write_chunk);
        if let Some(answer_sink) = answer_sink {
            result = answer_sink.finish_output(result);
        }
        sink.finish_output(result).map(|()| progress)
    }

    /// Appends the case with the one-based `number` to `text`. This is faster than formatting the
    /// result of [`Self::case`].
    pub(crate) fn write_case(&self, level: VectorLevel, number: u64, text: &mut Buffer) {
        self.write_cases(level, number - 1..number, number, text);
    }

    fn write_cases(&self, level: VectorLevel, indices: Range<u64>, total: u64, text: &mut Buffer) {
        let mut scratch = EMPTY_SCRATCH;
        let mut next_header = self.draw_header(indices.start + 1);
        // AVX-512 makes small cases up to 1.7 times slower, and large cases no faster.
        dispatch!(level.get_token_without_avx512(), _ => for index in indices {
            // Draw each header one iteration early, so that the branches on its piece count resolve
            // sooner.
            let header = std::mem::replace(&mut next_header, self.draw_header(index.wrapping_add(2)));
            self.generate_pieces(header, &mut scratch, text);
            if self.recipe.blank_lines && index + 1 < total {
                text.extend_from_slice(b"\n");
            }
        });
    }
}
