//! Extracts cases from an input.
//!
//! Text after the last selected case is not validated, so a parse error there is ignored. A
//! compressed input is still read up to the checksum of the frame that contains that case.

mod list;
mod merge;
mod parts;

use std::io::{self, Write};
use std::num::NonZeroU64;

use crate::chess::Case;
use crate::error::{Error, create_modified_error};
use crate::format::Grammar;
use crate::io::{AsOutput, Input};
use crate::options::Options;
use crate::pipeline::{Corpus, NumberedChunk};
pub use list::{CaseList, CaseListError};
pub use merge::Merge;
pub use parts::Part;

/// Returns the case of `input` with the one-based `number`.
///
/// ```
/// let case = onemove::find_case("2  1 D4-N  2 H8-Q A1-K", 2, &Default::default())?;
/// assert_eq!(case.board().count(), 1);
/// # Ok::<(), onemove::Error>(())
/// ```
///
/// # Errors
///
/// Returns [`Error::NoSuchCase`] if `number` is out of range, [`Error::Fault`] if `input` is
/// invalid, and [`Error::Read`] on an I/O error.
pub fn find_case<'a>(
    input: impl Into<Input<'a>>,
    number: u64,
    options: &Options<'a>,
) -> Result<Case, Error> {
    let corpus = Corpus::open(input.into(), Grammar::Lenient, options)?.with_last_case(number);
    CaseList::from(number..=number).to_index_ranges(corpus.get_case_count())?;
    let mut found = None;
    let search_chunk =
        |chunk: &NumberedChunk<()>, found: &mut Option<Case>| *found = chunk.parse_case(number);
    corpus.scan_chunks(search_chunk, |_, found_in_chunk| {
        found = found.take().or(found_in_chunk.take());
        Ok(())
    })?;
    found.ok_or_else(|| Error::Read(create_modified_error()))
}

/// Writes the selected `cases` (one-based) of `input` to `output` as a new input with normalized
/// formatting. The order of the pieces is preserved.
///
/// ```
/// let mut text = Vec::new();
/// onemove::extract("2  1 D4-N  2 h8-q a1-k", 2.., &mut text, &Default::default())?;
/// assert_eq!(text, b"1\n2\nH8-Q\nA1-K\n");
/// # Ok::<(), onemove::Error>(())
/// ```
///
/// # Errors
///
/// Returns [`Error::NoSuchCase`] if `cases` is out of range, [`Error::Fault`] if `input` is
/// invalid, and [`Error::Read`] or [`Error::Write`] on an I/O error.
pub fn extract<'a>(
    input: impl Into<Input<'a>>,
    cases: impl Into<CaseList>,
    output: impl AsOutput,
    options: &Options<'a>,
) -> Result<(), Error> {
    create_merge(input.into(), options)?.extract(cases, output)
}

/// Splits the selected `cases` of `input` into inputs of `per_part` cases each. The last part can
/// have fewer.
///
/// Calls `create` for each part's writer in order, after the previous writer has been flushed and
/// dropped.
///
/// ```
/// use std::{fs::File, num::NonZero};
///
/// let directory = tempfile::tempdir()?;
/// let create = |part: onemove::Part| File::create(directory.path().join(format!("{}.in", part.number)));
/// onemove::split("3  0  0  1 D4-N", .., NonZero::new(2).unwrap(), create, &Default::default())?;
/// assert_eq!(std::fs::read(directory.path().join("2.in"))?, b"1\n1\nD4-N\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// The same as for [`extract`]. An error from `create` is returned as [`Error::Write`].
pub fn split<'a, W: Write + Send>(
    input: impl Into<Input<'a>>,
    cases: impl Into<CaseList>,
    per_part: NonZeroU64,
    create: impl FnMut(Part) -> io::Result<W> + Send,
    options: &Options<'a>,
) -> Result<(), Error> {
    create_merge(input.into(), options)?.split(cases, per_part, create)
}

fn create_merge<'a>(input: Input<'a>, options: &Options<'a>) -> Result<Merge<'a>, Error> {
    let mut merge = Merge::new(options);
    merge.add(input)?;
    Ok(merge)
}
