//! Checks an output against its input, reading both in a single pass.

use std::io;
use std::ops::Range;

use super::judge::Judge;
use super::parser::AnswerBlocks;
use super::report::Report;
use super::spool::Spool;
use crate::buffer::Buffer;
use crate::error::Error;
use crate::format::{CaptureCounts, Grammar};
use crate::io::Input;
use crate::options::Options;
use crate::pipeline::{Corpus, NumberedChunk};

/// Compares `output`, and any `stored_answers`, with the correct answers to `input`. Adds the
/// wrongly answered cases to `spool`, which must be empty.
///
/// # Errors
///
/// The same as for [`Check::run`](super::Check::run).
pub fn judge_output<'a>(
    input: Input<'a>,
    output: Input<'a>,
    stored_answers: Option<Input<'a>>,
    spool: Option<&mut Spool>,
    options: &Options<'a>,
) -> Result<Report, Error> {
    let Some(spool) = spool else {
        return judge_chunks(input, output, stored_answers, None, options);
    };
    let mut text = Buffer::default();
    let mut append_cases = |chunk: &NumberedChunk<CaptureCounts>, case_numbers: &[u64]| {
        if case_numbers.is_empty() {
            return Ok(());
        }
        text.clear();
        chunk.copy_cases(options.simd_level, group_indices(chunk, case_numbers), &mut text);
        spool.append_text(&text, case_numbers.len() as u64)
    };
    let report = judge_chunks(input, output, stored_answers, Some(&mut append_cases), options)?;
    if report.wrong_cases == 0 {
        spool.clear();
    }
    Ok(report)
}

/// Receives each chunk in order, with the numbers of its wrongly answered cases.
type RecordFn<'a> =
    dyn FnMut(&NumberedChunk<CaptureCounts>, &[u64]) -> Result<(), Error> + Send + 'a;

/// Like [`judge_output`], but passes the wrongly answered cases to `record_cases`. The caller must
/// discard them if the report has none, because it has then reclassified them as misnumbered.
pub(super) fn judge_chunks<'a>(
    input: Input<'a>,
    output: Input<'a>,
    stored_answers: Option<Input<'a>>,
    mut record_cases: Option<&mut RecordFn>,
    options: &Options<'a>,
) -> Result<Report, Error> {
    let corpus = Corpus::open(input, Grammar::Lenient, options)?;
    let output = AnswerSource::new(output, "the output to be checked")?;
    let stored = stored_answers.map(|stored| AnswerSource::new(stored, "the answer file"));
    let stored = stored.transpose()?;
    let mut judge = Judge::new(&output.blocks, corpus.get_case_count());
    let mut stored_judge =
        stored.as_ref().map(|stored| (stored, Judge::new(&stored.blocks, corpus.get_case_count())));
    judge.wrong_cases = record_cases.is_some().then(Vec::new);

    let prefetch_answers = |chunk: &NumberedChunk<CaptureCounts>, (): &mut ()| {
        output.prefetch_answers(chunk.get_last_case_number());
        if let Some(stored) = &stored {
            stored.prefetch_answers(chunk.get_last_case_number());
        }
    };
    corpus.scan_chunks(prefetch_answers, |chunk, ()| {
        output.judge_chunk(&mut judge, chunk)?;
        if let Some((stored, judge)) = &mut stored_judge {
            stored.judge_chunk(judge, chunk)?;
        }
        if let (Some(record_cases), Some(case_numbers)) =
            (&mut record_cases, &mut judge.wrong_cases)
        {
            record_cases(chunk, case_numbers)?;
            case_numbers.clear();
        }
        Ok(())
    })?;

    let report = judge.finish_report().map_err(|cause| output.wrap_read_error(cause))?;
    if let Some((stored, judge)) = stored_judge {
        let report = judge.finish_report().map_err(|cause| stored.wrap_read_error(cause))?;
        if !report.is_right() {
            let name = &stored.name;
            let message = format!("the stored answers in {name} are incorrect\n{report}");
            return Err(Error::StoredAnswers(message.trim_end().to_owned()));
        }
    }
    Ok(report)
}

/// Returns the ascending `case_numbers` as ranges of zero-based indices in `chunk`.
fn group_indices(
    chunk: &NumberedChunk<CaptureCounts>,
    case_numbers: &[u64],
) -> impl Iterator<Item = Range<u64>> {
    let first_case = chunk.get_first_case_number();
    let groups = case_numbers.chunk_by(|previous, next| previous + 1 == *next);
    groups.map(move |group| group[0] - first_case..group[group.len() - 1] - first_case + 1)
}

/// An open stream of answers: either the output to judge or the stored answers.
struct AnswerSource<'a> {
    blocks: AnswerBlocks<'a>,
    name: String,
    /// Whether a read may block indefinitely, as on a pipe.
    may_block: bool,
}

impl<'a> AnswerSource<'a> {
    /// Opens `answers`. If it has no name, error messages use `default_name`.
    fn new(answers: Input<'a>, default_name: &str) -> Result<Self, Error> {
        let name = answers.name().unwrap_or(default_name).to_owned();
        let may_block = answers.may_block();
        let text =
            answers.into_text().map_err(|cause| Error::Read(cause).with_input_name(Some(&name)))?;
        Ok(Self { blocks: AnswerBlocks::new(text), name, may_block })
    }

    /// Reads and parses the answers through `last_case`, unless a read may block. The writer of a
    /// pipe may be waiting for the input to be consumed, so only the judge may block on it.
    fn prefetch_answers(&self, last_case: u64) {
        if !self.may_block {
            self.blocks.prefetch_answers(last_case);
        }
    }

    fn judge_chunk(
        &self,
        judge: &mut Judge,
        chunk: &NumberedChunk<CaptureCounts>,
    ) -> Result<(), Error> {
        let get_board = |case_number| Some(chunk.parse_case(case_number)?.board());
        let result = judge.judge_cases(chunk.get_first_case_number(), chunk.collected, get_board);
        result.map_err(|cause| self.wrap_read_error(cause))
    }

    fn wrap_read_error(&self, cause: io::Error) -> Error {
        Error::Read(cause).with_input_name(Some(&self.name))
    }
}
