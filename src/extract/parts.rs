//! Splits a sequence of cases into separate inputs.

use std::io::{self, Write};
use std::num::NonZeroU64;

use crate::error::{Error, add_context, create_modified_error};
use crate::format::measure_normalized_cases;

/// Identifies one of the inputs that [`split`](super::split) writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// The one-based number of this part.
    pub number: u64,
    /// The total number of parts.
    #[doc(alias = "part_count")]
    pub of: u64,
}

/// Distributes a stream of normalized cases over parts.
pub(super) struct PartWriter<W, F> {
    create: F,
    per_part: u64,
    /// The most recently started part.
    part: Part,
    /// The number of cases that belong to later parts.
    unassigned_count: u64,
    /// The writer of an incomplete part, and the number of cases that it still needs.
    open_part: Option<(W, u64)>,
}

impl<W: Write, F: FnMut(Part) -> io::Result<W>> PartWriter<W, F> {
    pub(super) fn new(case_count: u64, per_part: NonZeroU64, create: F) -> Self {
        let part = Part { number: 0, of: case_count.div_ceil(per_part.get()) };
        Self {
            create,
            per_part: per_part.get(),
            part,
            unassigned_count: case_count,
            open_part: None,
        }
    }

    pub(super) fn write_cases(&mut self, mut text: &[u8]) -> Result<(), Error> {
        while !text.is_empty() {
            let len = self.write_to_current_part(text).map_err(|cause| {
                Error::Write(add_context("write", &format!("part {}", self.part.number), cause))
            })?;
            text = &text[len..];
        }
        Ok(())
    }

    /// Writes as many cases from `text` as fit in the current part, and returns their length in
    /// bytes.
    fn write_to_current_part(&mut self, text: &[u8]) -> io::Result<usize> {
        let (mut writer, missing_count) = match self.open_part.take() {
            Some(open_part) => open_part,
            None => self.start_part()?,
        };
        let (len, case_count) = measure_normalized_cases(text, missing_count);
        writer.write_all(&text[..len])?;
        if case_count == missing_count {
            writer.flush()?;
        } else {
            self.open_part = Some((writer, missing_count - case_count));
        }
        Ok(len)
    }

    fn start_part(&mut self) -> io::Result<(W, u64)> {
        if self.unassigned_count == 0 {
            return Err(create_modified_error());
        }
        let case_count = self.per_part.min(self.unassigned_count);
        self.unassigned_count -= case_count;
        self.part.number += 1;
        let mut writer = (self.create)(self.part)?;
        writer.write_all(format!("{case_count}\n").as_bytes())?;
        Ok((writer, case_count))
    }
}
