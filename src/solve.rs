//! Solves every case of an input.

use crate::error::Error;
use crate::format::{CaptureCounts, Grammar, write_answers};
use crate::io::{AsOutput, Input, OutputBlock, Sink};
use crate::options::{Options, Progress};
use crate::pipeline::{Corpus, NumberedChunk};

/// Writes `Case #x: y` to `output` for every case of `input`, in order, and flushes `output`.
///
/// `output` needs no buffering. On a parse error, it has received the answers to all cases before
/// the invalid one.
///
/// ```
/// let mut answers = Vec::new();
/// onemove::solve("2  2 A1-R A8-K  1 D4-N", &mut answers, &Default::default())?;
/// assert_eq!(answers, b"Case #1: 1\nCase #2: 0\n");
/// # Ok::<(), onemove::Error>(())
/// ```
///
/// # Errors
///
/// Returns [`Error::Fault`] if `input` is invalid, and [`Error::Read`] or [`Error::Write`] on an
/// I/O error.
pub fn solve<'a>(
    input: impl Into<Input<'a>>,
    mut output: impl AsOutput,
    options: &Options<'a>,
) -> Result<Progress, Error> {
    let corpus = Corpus::open(input.into(), Grammar::Lenient, options)?;
    let mut sink = Sink::new(&mut output, "the output");
    let compression = sink.compression;
    let render_answers = |chunk: &NumberedChunk<CaptureCounts>, answers: &mut OutputBlock| {
        answers.render_text(compression, |text| {
            write_answers(text, chunk.get_first_case_number(), chunk.collected)
        });
    };
    let result = corpus.scan_chunks(render_answers, |_, answers| sink.write_block(answers));
    sink.finish_output(result)
}
