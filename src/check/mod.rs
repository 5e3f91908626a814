//! Checks a solver's output against the correct answers.

pub(crate) mod exact;
mod judge;
mod numbering;
mod parser;
mod report;
pub(crate) mod scan;
mod selection;
pub(crate) mod spool;

pub(crate) use judge::Judge;
pub(crate) use parser::AnswerBlocks;
pub use report::{Flaw, FlawKind, Report, WrongAnswer};
pub(crate) use spool::Spool;
pub(crate) use spool::wrap_temp_file_error;

use std::fmt;

use crate::error::Error;
use crate::io::{AsOutput, Input};
use crate::options::Options;
use scan::{judge_chunks, judge_output};
use selection::Selection;

/// Compares `output` with the correct answers to `input`.
///
/// Like a contest judge, this requires one answer per line, and ignores other whitespace, letter
/// case and a byte order mark.
///
/// `input` is read megabytes ahead of `output`, so the writer of one must not wait for the other to
/// be read.
///
/// ```
/// let input = "2  2 A1-R A8-K  1 D4-N";
/// let report = onemove::check(input, "case #1: 1\r\nCase #2: 7", &Default::default())?;
/// assert!(!report.is_right());
/// assert_eq!(report.wrong[0].to_string(), "Case #2: expected 0, got 7");
/// # Ok::<(), onemove::Error>(())
/// ```
///
/// # Errors
///
/// Returns [`Error::Fault`] if `input` has a parse error, and [`Error::Read`] if `input` or
/// `output` cannot be read. An incorrect `output` is not an error: the [`Report`] describes it.
pub fn check<'a>(
    input: impl Into<Input<'a>>,
    output: impl Into<Input<'a>>,
    options: &Options<'a>,
) -> Result<Report, Error> {
    Check::default().run(input, output, options)
}

/// A [`check`] that can also verify stored answers and save the failing cases, in the same pass.
///
/// ```
/// use onemove::check::Check;
///
/// let mut wrong_cases = Vec::new();
/// let check = Check { save_wrong: Some(&mut wrong_cases), ..Check::default() };
/// check.run("2  2 A1-R A8-K  1 D4-N", "Case #1: 1\nCase #2: 7\n", &Default::default())?;
/// assert_eq!(wrong_cases, b"1\n1\nD4-N\n");
/// # Ok::<(), onemove::Error>(())
/// ```
#[derive(Default)]
pub struct Check<'a> {
    /// The expected answers that are stored with the input. They are also verified.
    pub stored_answers: Option<Input<'a>>,
    /// Receives an input that contains every case with a wrong answer, even if there are none. Their
    /// count (T) must be written first, so those of a streamed input are buffered in a temporary file.
    pub save_wrong: Option<&'a mut dyn AsOutput>,
}

impl Check<'_> {
    /// Compares `output` with the correct answers to `input`.
    ///
    /// # Errors
    ///
    /// Returns the errors of [`check`], [`Error::StoredAnswers`] if `stored_answers` is incorrect,
    /// and [`Error::Write`] if `save_wrong` or its temporary file cannot be written.
    pub fn run<'a>(
        self,
        input: impl Into<Input<'a>>,
        output: impl Into<Input<'a>>,
        options: &Options<'a>,
    ) -> Result<Report, Error> {
        let Self { stored_answers, save_wrong } = self;
        let (input, output) = (input.into(), output.into());
        let Some(destination) = save_wrong else {
            return judge_output(input, output, stored_answers, None, options);
        };
        let Some(second_input) = input.clone_if_in_memory() else {
            let mut spool = Spool::new()?;
            let report = judge_output(input, output, stored_answers, Some(&mut spool), options)?;
            spool.write_input(destination, options)?;
            return Ok(report);
        };
        let mut selection = Selection::default();
        let report = judge_chunks(
            input,
            output,
            stored_answers,
            Some(&mut |chunk, case_numbers| {
                selection.push_chunk(chunk.get_first_case_number(), case_numbers);
                Ok(())
            }),
            options,
        )?;
        if report.wrong_cases == 0 {
            selection = Selection::default();
        }
        selection.write_input(second_input, destination, options)?;
        Ok(report)
    }
}

impl fmt::Debug for Check<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Check")
            .field("stored_answers", &self.stored_answers)
            .finish_non_exhaustive()
    }
}
