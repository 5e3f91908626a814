//! One parallel pass over an input.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::chunk::{ChunkPosition, NumberedChunk};
use super::stitch::Stitcher;
use crate::error::Error;
use crate::format::{Collector, DecodedChunk, Grammar, decode_chunk};
use crate::io::{Block, BlockSize, BlockSource, FrameNumber, Header, Input};
use crate::options::{Options, Progress};
use crate::scheduler::{ClaimResult, Pipeline};

/// An input whose header has been parsed.
pub(crate) struct Corpus<'a> {
    source: BlockSource<'a>,
    header: Header,
    grammar: Grammar,
    options: Options<'a>,
    /// Set to unblock a worker that is reading a block that is no longer needed.
    cancel_flag: Arc<AtomicBool>,
    /// The number of the last case to process. Parse errors after it are ignored.
    last_case: u64,
    /// The progress of the same operation on earlier inputs.
    initial_progress: Progress,
}

/// A block, with the intermediate results that the stages pass on.
#[derive(Default)]
struct ChunkTask<'a, C, R> {
    block: Block<'a>,
    decoded: Option<DecodedChunk>,
    collected: C,
    position: ChunkPosition,
    error: Option<Error>,
    rendered: R,
}

/// The reason why a scan stopped.
enum StopReason {
    /// The input was read up to the last requested case, to its end, or to an error.
    InputEnded(Option<FrameNumber>, Result<(), Error>),
    /// The `write` callback failed.
    WriteFailed(Error),
}

impl<'a> Corpus<'a> {
    pub(crate) fn open(
        input: Input<'a>,
        grammar: Grammar,
        options: &Options<'a>,
    ) -> Result<Self, Error> {
        let cancel_flag = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&cancel_flag);
        let input = input.with_cancellation(move || flag.load(Relaxed));
        let (source, header) =
            BlockSource::open(input, grammar, BlockSize::Fixed(options.chunk_bytes))?;
        let initial_progress =
            Progress { total_cases: header.body_start.total_cases, ..Progress::default() };
        Ok(Self {
            source,
            header,
            grammar,
            options: *options,
            cancel_flag,
            last_case: u64::MAX,
            initial_progress,
        })
    }

    /// Returns T, the case count in the header.
    pub(crate) fn get_case_count(&self) -> u64 {
        self.header.body_start.total_cases
    }

    /// Stops the scan after case number `last_case` or, in a compressed input, after the frame that
    /// contains it.
    pub(crate) fn with_last_case(self, last_case: u64) -> Self {
        Self { last_case, ..self }
    }

    /// Counts progress from `initial_progress`, the total for earlier inputs.
    pub(crate) fn with_initial_progress(self, initial_progress: Progress) -> Self {
        Self { initial_progress, ..self }
    }

    /// Calls `render` on the chunks in parallel, then `write` on each chunk in order. A parse error
    /// is returned after the cases before it have been written.
    ///
    /// `R` is the value that `render` passes to `write`. It is reused for later chunks.
    pub(crate) fn scan_chunks<C: Collector, R: Default + Send>(
        self,
        render: impl Fn(&NumberedChunk<C>, &mut R) + Sync,
        mut write: impl FnMut(&NumberedChunk<C>, &mut R) -> Result<(), Error> + Send,
    ) -> Result<Progress, Error> {
        let Self { mut source, header, grammar, options, cancel_flag, last_case, initial_progress } =
            self;
        let mut stitcher = Stitcher::default();
        let mut next_start = header.body_start;
        let mut progress = Progress {
            bytes: initial_progress.bytes + header.text.len() as u64,
            ..initial_progress
        };

        let read_block = |task: &mut ChunkTask<'a, C, R>| {
            source.read_next_block(&mut task.block);
            if task.block.is_final() { ClaimResult::Last } else { ClaimResult::Next }
        };
        let stop_reason = Pipeline::new(read_block)
            .with_parallel_stage(|task| task.block.load_text())
            .with_ordered_stage(|task| stitcher.stitch_block(&mut task.block))
            .with_parallel_stage(|ChunkTask { block, decoded, collected, .. }| {
                *decoded =
                    decode_chunk(options.simd_level, block.as_chunk(grammar), grammar, collected);
            })
            .with_ordered_stage(|ChunkTask { block, decoded, position, .. }| {
                *position = ChunkPosition::assign_position(
                    &mut next_start,
                    block.as_chunk(grammar),
                    *decoded,
                );
            })
            .with_parallel_stage(
                |ChunkTask { block, collected, position, error, rendered, .. }| {
                    let parse_error =
                        position.find_parse_error(block.as_chunk(grammar), grammar, collected);
                    *error = block.error.take().map(Error::Read).or(parse_error);
                    render(
                        &NumberedChunk::new(block.as_chunk(grammar), *position, collected),
                        rendered,
                    );
                },
            )
            .with_stopping_stage(
                |ChunkTask { block, collected, position, error, rendered, .. }| {
                    let chunk = NumberedChunk::new(block.as_chunk(grammar), *position, collected);
                    let written = write(&chunk, rendered);
                    progress.bytes += chunk.text_len() as u64;
                    progress.cases = initial_progress.cases + chunk.get_last_case_number();
                    (options.on_progress)(progress);

                    let reached_last_case = chunk.get_last_case_number() >= last_case;
                    let stop_reason = match (error.take(), written) {
                        // A known input error takes precedence over a write error, such as a closed
                        // pipe.
                        (Some(error), _) if !reached_last_case => {
                            StopReason::InputEnded(block.open_frame, Err(error))
                        }
                        (_, Err(error)) => StopReason::WriteFailed(error),
                        _ if reached_last_case || block.is_last => {
                            StopReason::InputEnded(block.open_frame, Ok(()))
                        }
                        _ => return ControlFlow::Continue(()),
                    };
                    // Do not cancel reads in an open frame, whose checksum is still to be verified.
                    cancel_flag
                        .store(!matches!(stop_reason, StopReason::InputEnded(Some(_), _)), Relaxed);
                    ControlFlow::Break(stop_reason)
                },
            )
            .with_parallel_stage(|task| task.block.release_pages())
            .run_tasks(options.max_threads);
        match stop_reason.expect("the final block always stops the scan") {
            StopReason::InputEnded(open_frame, result) => {
                source.verify_integrity(open_frame, result.map(|()| progress))
            }
            StopReason::WriteFailed(error) => Err(error),
        }
    }
}
