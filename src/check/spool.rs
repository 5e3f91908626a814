//! A *spool* buffers cases in a temporary file. An input starts with its case count, so it cannot
//! be written until all its cases are known.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use crate::error::{Error, add_context};
use crate::io::{AsOutput, Sink};
use crate::options::Options;
use crate::render::escape_path;
use crate::sys::lock_mutex;

/// A sequence of cases in a temporary file.
///
/// Several spools can share one file, so that concurrent checks can each append to their own spool,
/// and the spools can then be concatenated in a fixed order without copying.
#[derive(Debug)]
pub struct Spool {
    /// Append-only. Every access seeks first, under the lock.
    file: Arc<Mutex<File>>,
    /// The byte ranges of `file` that contain this spool's cases, in order.
    extents: Vec<Range<u64>>,
    case_count: u64,
}

impl Spool {
    /// Creates an empty spool.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Write`] if the temporary file cannot be created.
    pub fn new() -> Result<Self, Error> {
        let file = tempfile::tempfile().map_err(wrap_temp_file_error)?;
        Ok(Self { file: Arc::new(file.into()), extents: Vec::new(), case_count: 0 })
    }

    /// Creates an empty spool that shares this spool's file.
    pub fn create_sibling(&self) -> Self {
        Self { file: Arc::clone(&self.file), extents: Vec::new(), case_count: 0 }
    }

    /// Appends the cases of `sibling`, which must share this spool's file.
    pub fn append_sibling(&mut self, sibling: Self) {
        debug_assert!(Arc::ptr_eq(&self.file, &sibling.file));
        self.extents.extend(sibling.extents);
        self.case_count += sibling.case_count;
    }

    /// Appends `text`, which contains `case_count` cases in the strict format.
    pub(crate) fn append_text(&mut self, text: &[u8], case_count: u64) -> Result<(), Error> {
        let mut file = lock_mutex(&self.file);
        let start = file.seek(SeekFrom::End(0)).map_err(wrap_temp_file_error)?;
        file.write_all(text).map_err(wrap_temp_file_error)?;
        let end = start + text.len() as u64;
        match self.extents.last_mut() {
            Some(last) if last.end == start => last.end = end,
            _ => self.extents.push(start..end),
        }
        self.case_count += case_count;
        Ok(())
    }

    /// Discards all cases.
    pub(super) fn clear(&mut self) {
        *self = self.create_sibling();
    }

    /// Returns an independent reader of the case count and the cases, which form a complete input.
    pub(crate) fn create_reader(&self) -> impl Read + Send + use<> {
        let cases =
            ExtentReader { file: Arc::clone(&self.file), unread: self.extents.clone().into() };
        io::Cursor::new(format!("{}\n", self.case_count)).chain(cases)
    }

    /// Writes the case count and the cases to `output`, as a complete input.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Write`] if `output` cannot be written or the temporary file cannot be read.
    pub fn write_input(&self, output: &mut dyn AsOutput, options: &Options) -> Result<(), Error> {
        Sink::new(output, "the wrong cases").copy_and_finish(self.create_reader(), options)
    }
}

/// Reads the concatenation of byte ranges of a file.
struct ExtentReader {
    file: Arc<Mutex<File>>,
    unread: VecDeque<Range<u64>>,
}

impl Read for ExtentReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.pop_front_if(|extent| extent.is_empty()).is_some() {}
        let Some(extent) = self.unread.front_mut() else { return Ok(0) };
        let len = (extent.end - extent.start).min(buffer.len() as u64) as usize;
        let mut file = lock_mutex(&self.file);
        file.seek(SeekFrom::Start(extent.start))?;
        file.read_exact(&mut buffer[..len])?;
        extent.start += len as u64;
        Ok(len)
    }
}

pub(crate) fn wrap_temp_file_error(cause: io::Error) -> Error {
    let name = format!("a temporary file in {}", escape_path(std::env::temp_dir()));
    Error::Write(add_context("write", &name, cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_text(spool: &Spool) -> String {
        io::read_to_string(spool.create_reader()).unwrap()
    }

    #[test]
    fn interleaved_siblings_are_concatenated_in_append_order() {
        let mut spool = Spool::new().unwrap();
        let [mut first, mut second, mut dropped] = [(); 3].map(|()| spool.create_sibling());
        second.append_text(b"1\nC3-B\n", 1).unwrap();
        first.append_text(b"1\nA1-K\n", 1).unwrap();
        dropped.append_text(b"1\nH8-P\n", 1).unwrap();
        first.append_text(b"", 0).unwrap();
        second.append_text(b"0\n0\n", 2).unwrap();
        first.append_text(b"1\nB2-Q\n", 1).unwrap();
        spool.append_sibling(first);
        spool.append_sibling(second);
        assert_eq!(read_text(&spool), "5\n1\nA1-K\n1\nB2-Q\n1\nC3-B\n0\n0\n");
    }

    #[test]
    fn spool_can_be_extended_and_read_again() {
        let mut spool = Spool::new().unwrap();
        spool.append_text(b"1\nA1-K\n", 1).unwrap();
        assert_eq!(read_text(&spool), "1\n1\nA1-K\n");
        spool.append_text(b"0\n", 1).unwrap();
        assert_eq!(read_text(&spool), "2\n1\nA1-K\n0\n");
    }
}
