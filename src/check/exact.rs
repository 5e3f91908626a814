//! Compares a stored answer file with the exact output of [`solve`].

use std::io::{self, Read, Write};

use crate::buffer::{Buffer, Stream};
use crate::compression::Compression;
use crate::io::{Input, decompress_stream};
use crate::options::Options;
use crate::solve::solve;

/// Returns whether `answers` has the given `compression`, and exactly the text that [`solve`] writes
/// for `input`. Any error counts as a difference.
///
/// The compressed bytes are not compared, because they depend on how the input was read.
pub fn is_exact_output<'a>(
    input: Input<'a>,
    answers: impl Read + Send + 'a,
    compression: Option<Compression>,
    options: &Options<'a>,
) -> bool {
    let Ok((actual_compression, text)) = decompress_stream(Box::new(answers)) else { return false };
    let mut comparer = Comparer { text, buffer: Buffer::default() };
    actual_compression == compression
        && solve(input, &mut comparer, options).is_ok()
        && matches!(comparer.text.read(&mut [0]), Ok(0))
}

/// A writer that fails unless it receives the next bytes of `text`.
struct Comparer<'a> {
    text: Stream<'a>,
    buffer: Buffer,
}

impl Write for Comparer<'_> {
    fn write(&mut self, expected: &[u8]) -> io::Result<usize> {
        let actual = self.buffer.reserve_spare(expected.len());
        self.text.read_exact(actual)?;
        if actual == expected { Ok(expected.len()) } else { Err(io::ErrorKind::InvalidData.into()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
