//! Concatenation of several inputs.

use std::fmt;
use std::io::{self, Write};
use std::num::NonZeroU64;
use std::ops::Range;

use super::list::CaseList;
use super::parts::{Part, PartWriter};
use crate::compression::Compression;
use crate::error::{Error, create_modified_error};
use crate::format::{Grammar, write_case_count};
use crate::io::{AsOutput, Input, OutputBlock, Sink};
use crate::options::{Options, Progress};
use crate::pipeline::{Corpus, NumberedChunk};

/// A sequence of inputs whose cases are numbered consecutively, as if they were one file.
///
/// ```
/// use onemove::{Input, Merge, Options};
///
/// let mut merge = Merge::new(&Options::default());
/// merge.add("1  1 d4-n")?;
/// merge.add_reopened(|| Input::open("data/example.in"))?;
///
/// let mut text = Vec::new();
/// merge.extract("1,3".parse::<onemove::CaseList>()?, &mut text)?;
/// assert_eq!(text, b"2\n1\nD4-N\n2\nD4-N\nF5-R\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Merge<'a> {
    options: Options<'a>,
    /// Each input, with its case count.
    inputs: Vec<(u64, PendingInput<'a>)>,
    total: u64,
}

enum PendingInput<'a> {
    Open(Box<Corpus<'a>>),
    Closed(Box<dyn Fn() -> io::Result<Input<'a>> + 'a>),
}

/// The selected cases, across all inputs.
struct Selection {
    /// Sorted ranges of zero-based case indices.
    indices: Vec<Range<u64>>,
    count: u64,
    last: Option<u64>,
}

impl<'a> Merge<'a> {
    /// Creates a merge with no inputs.
    pub fn new(options: &Options<'a>) -> Self {
        Self { options: *options, inputs: Vec::new(), total: 0 }
    }

    /// Appends `input`. Parses its header now, and keeps it open until its cases are read.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Fault`] if the header is invalid, and [`Error::Read`] on an I/O error.
    pub fn add(&mut self, input: impl Into<Input<'a>>) -> Result<(), Error> {
        let corpus = Corpus::open(input.into(), Grammar::Lenient, &self.options)?;
        self.push_input(corpus.get_case_count(), PendingInput::Open(corpus.into()))
    }

    /// Appends an input like [`add`](Self::add), but does not keep it open, so the number of files
    /// is not limited. Calls `open` once now to parse the header, and again to read the cases.
    ///
    /// # Errors
    ///
    /// The same as for [`add`](Self::add).
    pub fn add_reopened(
        &mut self,
        open: impl Fn() -> io::Result<Input<'a>> + 'a,
    ) -> Result<(), Error> {
        let total = open().map_err(Error::Read)?.cases()?.get_case_count();
        self.push_input(total, PendingInput::Closed(Box::new(open)))
    }

    fn push_input(&mut self, total: u64, input: PendingInput<'a>) -> Result<(), Error> {
        let create_overflow_error =
            || Error::Read(io::Error::other("the total case count of the inputs exceeds 2^64 - 1"));
        self.total = self.total.checked_add(total).ok_or_else(create_overflow_error)?;
        self.inputs.push((total, input));
        Ok(())
    }

    /// Writes the selected `cases` to `output`, as [`extract`](super::extract) does for one input.
    ///
    /// # Errors
    ///
    /// The same as for [`extract`](super::extract).
    pub fn extract(
        self,
        cases: impl Into<CaseList>,
        mut output: impl AsOutput,
    ) -> Result<(), Error> {
        let selection = self.select_cases(&cases.into())?;
        let mut sink = Sink::new(&mut output, "the output");
        let compression = sink.compression;
        let mut header = OutputBlock::default();
        header.render_text(compression, |text| write_case_count(text, selection.count));

        // Defer the header until the first case, so that an earlier error leaves the output empty.
        let mut header = Some(header);
        let mut write = |block: &mut OutputBlock| {
            if let Some(mut header) = header.take() {
                sink.write_block(&mut header)?;
            }
            sink.write_block(block)
        };
        let result = self.scan_inputs(&selection, compression, &mut write);
        // If no case was selected, this writes the header.
        let result = result.and_then(|()| write(&mut OutputBlock::default()));
        sink.finish_output(result)
    }

    /// Splits the selected `cases` into parts, as [`split`](super::split) does for one input.
    ///
    /// # Errors
    ///
    /// The same as for [`split`](super::split).
    pub fn split<W: Write + Send>(
        self,
        cases: impl Into<CaseList>,
        per_part: NonZeroU64,
        create: impl FnMut(Part) -> io::Result<W> + Send,
    ) -> Result<(), Error> {
        let selection = self.select_cases(&cases.into())?;
        let mut parts = PartWriter::new(selection.count, per_part, create);
        self.scan_inputs(&selection, None, |block| parts.write_cases(&block.text))
    }

    fn select_cases(&self, cases: &CaseList) -> Result<Selection, Error> {
        let indices = cases.to_index_ranges(self.total)?;
        let count = indices.iter().map(|range| range.end - range.start).sum();
        Ok(Selection { indices, count, last: cases.get_last_case_number() })
    }

    /// Scans the inputs in order, and calls `write` with the selected cases of each chunk that has
    /// any.
    fn scan_inputs(
        self,
        selection: &Selection,
        compression: Option<Compression>,
        mut write: impl FnMut(&mut OutputBlock) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let Self { options, inputs, total } = self;
        let last_case = selection.last.unwrap_or(u64::MAX);
        let mut progress = Progress { bytes: 0, cases: 0, total_cases: total };
        for (case_count, input) in inputs {
            let case_offset = progress.cases;
            if last_case <= case_offset {
                break;
            }
            let render_cases = |chunk: &NumberedChunk<()>, block: &mut OutputBlock| {
                let ranges = intersect_ranges(
                    &selection.indices,
                    case_offset + chunk.get_first_case_number() - 1
                        ..case_offset + chunk.get_last_case_number(),
                );
                block.render_text(compression, |text| {
                    chunk.copy_cases(options.simd_level, ranges, text)
                });
            };
            let corpus = input
                .into_corpus(case_count, &options)?
                .with_initial_progress(progress)
                .with_last_case(last_case - case_offset);
            progress = corpus.scan_chunks(render_cases, |_, block| match block.text.len() {
                0 => Ok(()),
                _ => write(block),
            })?;
        }
        Ok(())
    }
}

impl<'a> PendingInput<'a> {
    fn into_corpus(self, total: u64, options: &Options<'a>) -> Result<Corpus<'a>, Error> {
        let input = match self {
            Self::Open(corpus) => return Ok(*corpus),
            Self::Closed(open) => open().map_err(Error::Read)?,
        };
        let modified_error = Error::Read(create_modified_error()).with_input_name(input.name());
        let corpus = Corpus::open(input, Grammar::Lenient, options)?;
        if corpus.get_case_count() == total { Ok(corpus) } else { Err(modified_error) }
    }
}

/// Returns the intersections of `ranges` with `window`, relative to the start of `window`.
fn intersect_ranges(ranges: &[Range<u64>], window: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    let first_index = ranges.partition_point(|range| range.end <= window.start);
    let overlapping =
        ranges[first_index..].iter().take_while(move |range| range.start < window.end);
    overlapping.map(move |range| {
        range.start.max(window.start) - window.start..range.end.min(window.end) - window.start
    })
}

impl fmt::Debug for Merge<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Merge")
            .field("inputs", &self.inputs.len())
            .field("total", &self.total)
            .finish_non_exhaustive()
    }
}
