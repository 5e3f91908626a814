//! Reads batches from a corpus: input files that the user supplies.

use std::io;
use std::iter::Enumerate;
use std::sync::Arc;

use super::MAX_SEGMENT_SIZE;
use crate::error::Error;
use crate::io::Input;
use crate::pipeline::Cases;
use crate::stress::batch::{Batch, Origin};
use crate::stress::config::Hunt;

/// The inputs of a corpus. The iterator opens each one lazily.
pub(crate) type Inputs<'a> = Box<dyn Iterator<Item = io::Result<Input<'a>>> + Send + 'a>;

pub(super) struct CorpusReader<'a, 'input> {
    config: &'a Hunt<'a>,
    inputs: Enumerate<Inputs<'input>>,
    /// Returns whether to stop waiting for a blocked read, which then counts as the end of the
    /// corpus.
    is_cancelled: &'a (dyn Fn() -> bool + Sync),
    current: Option<OpenInput<'a>>,
    /// Whether a read from the most recently opened input can block indefinitely.
    may_block: bool,
    /// An error that follows the cases of the last batch.
    pending_error: Option<Error>,
    /// The number of cases that `Hunt::skip` has yet to omit.
    skip_count: u64,
    /// The sum of T over the inputs that have been opened.
    pub(super) case_count: Option<u64>,
    /// The number of inputs that have been read completely.
    pub(super) finished_input_count: u64,
}

struct OpenInput<'a> {
    /// The zero-based index of this input in the corpus.
    index: usize,
    cases: Cases<'a>,
    /// The number of cases read so far.
    read_count: u64,
}

impl<'a, 'input: 'a> CorpusReader<'a, 'input> {
    pub(super) fn new(
        config: &'a Hunt,
        inputs: Inputs<'input>,
        is_cancelled: &'a (dyn Fn() -> bool + Sync),
    ) -> Self {
        let inputs = inputs.enumerate();
        Self {
            config,
            inputs,
            pending_error: None,
            is_cancelled,
            current: None,
            may_block: false,
            skip_count: config.skip,
            case_count: None,
            finished_input_count: 0,
        }
    }

    /// Reads the next `max_size` cases, or the remainder of the current input if that is shorter.
    /// Returns `None` at the end of the corpus. Batch boundaries do not depend on I/O timing.
    pub(super) fn read_batch(&mut self, max_size: u64) -> Result<Option<Batch>, Error> {
        if let Some(error) = self.pending_error.take() {
            return Err(error);
        }
        let blank_line_count = self.config.recipe.blank_lines.into();
        let mut batch = Batch::new(Vec::new(), blank_line_count, Origin::Input(0));
        let result = self.fill_batch(&mut batch, max_size);
        if let Err(error) = self.ignore_cancellation(result) {
            // Keep each complete group of `cases_per_file` cases before `error`, so that they are judged
            // as they would be without screening.
            let cases_per_file = self.config.batch.get();
            let case_count = batch.cases.len().min(max_size as usize - 1);
            Arc::make_mut(&mut batch.cases).truncate(case_count - case_count % cases_per_file);
            if batch.cases.is_empty() {
                return Err(error);
            }
            self.pending_error = Some(error);
        }
        Ok(Some(batch).filter(|batch| !batch.cases.is_empty()))
    }

    /// Returns whether the next batch starts a new input.
    pub(super) fn is_between_inputs(&self) -> bool {
        self.current.is_none()
    }

    /// Verifies that the cases read so far from a partly read input were not corrupt.
    pub(super) fn verify_integrity(mut self) -> Result<(), Error> {
        if let Some(error) = self.pending_error.take() {
            return Err(error);
        }
        let result = self.current.take().map_or(Ok(()), |current| current.cases.verify_integrity());
        self.ignore_cancellation(result)
    }

    /// Returns `result`, unless it is a read error that cancellation caused.
    fn ignore_cancellation(&self, result: Result<(), Error>) -> Result<(), Error> {
        match result {
            Err(Error::Read(_)) if self.may_block && (self.is_cancelled)() => Ok(()),
            result => result,
        }
    }

    fn fill_batch(&mut self, batch: &mut Batch, max_size: u64) -> Result<(), Error> {
        while batch.cases.is_empty() {
            let Some(mut current) = self.take_or_open_input()? else { break };
            let case_count = current.cases.get_case_count();
            if self.skip_count > 0 && self.skip_count >= case_count {
                self.skip_count -= case_count;
                self.finished_input_count += 1;
                continue;
            }
            while current.read_count < self.skip_count {
                if self.config.is_interrupted() {
                    return Ok(());
                }
                current.read_count = current.cases.skip_chunk(self.skip_count)?;
            }
            self.skip_count = 0;
            if current.fill_batch(batch, max_size)? {
                self.finished_input_count += 1;
            } else {
                self.current = Some(current);
            }
        }
        Ok(())
    }

    /// Takes the current input, or opens the next one if there is none.
    fn take_or_open_input(&mut self) -> Result<Option<OpenInput<'a>>, Error> {
        if self.current.is_some() {
            return Ok(self.current.take());
        }
        self.may_block = false;
        let Some((index, input)) = self.inputs.next() else { return Ok(None) };
        let input: Input<'a> = input.map_err(Error::Read)?;
        self.may_block = input.may_block();
        let mut cases = input.with_cancellation(self.is_cancelled).cases()?;
        cases.set_level(self.config.vector_level);
        self.case_count = Some(cases.get_case_count().saturating_add(self.case_count.unwrap_or(0)));
        Ok(Some(OpenInput { index, cases, read_count: 0 }))
    }
}

impl OpenInput<'_> {
    /// Appends up to `max_size` cases to `batch`. Returns whether the end of the input was reached.
    fn fill_batch(&mut self, batch: &mut Batch, max_size: u64) -> Result<bool, Error> {
        batch.origin = Origin::Input(self.index);
        // Read once more after the last case, to detect the end of the input or an error in the
        // trailing text.
        let cases = Arc::make_mut(&mut batch.cases);
        cases.reserve(max_size.min(MAX_SEGMENT_SIZE) as usize);
        while (cases.len() as u64) < max_size || self.read_count == self.cases.get_case_count() {
            let Some(case) = self.cases.next() else {
                let is_whole_file = self.read_count > 0 && cases.len() as u64 == self.read_count;
                if is_whole_file
                    && batch.blank_line_count == 0
                    && let Some(text) = self.cases.get_original_text()
                {
                    batch.preserve_formatting(text);
                }
                return Ok(true);
            };
            self.read_count += 1;
            cases.push((self.read_count, case?));
        }
        Ok(false)
    }
}
