//! Sequential decompression of one frame.

use std::io::{self, BufRead, Read};

use super::{Compression, zstd};

/// Decompresses one frame, and verifies its checksum on reaching the end. Errors of the underlying
/// reader are returned unchanged, and all others are reported as corruption.
pub(crate) enum FrameReader<R: BufRead> {
    Gzip(Box<flate2::bufread::GzDecoder<TaggingReader<R>>>),
    Zstd(zstd::Decoder<TaggingReader<R>>),
}

impl<R: BufRead> FrameReader<R> {
    /// Creates a reader for the next frame of `compressed`, whose buffer must contain the frame's
    /// header unless that is truncated.
    pub(crate) fn new(compression: Compression, compressed: R) -> io::Result<Self> {
        let compressed = TaggingReader(compressed);
        Ok(match compression {
            Compression::Gzip => Self::Gzip(flate2::bufread::GzDecoder::new(compressed).into()),
            Compression::Zstd => Self::Zstd(zstd::Decoder::new(compressed)?),
        })
    }

    /// Returns the underlying reader, which is positioned after the frame once that has been read.
    pub(crate) fn into_inner(self) -> R {
        match self {
            Self::Gzip(decoder) => decoder.into_inner().0,
            Self::Zstd(decoder) => decoder.into_inner().0,
        }
    }
}

impl<R: BufRead> Read for FrameReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (compression, result) = match self {
            Self::Gzip(decoder) => (Compression::Gzip, decoder.read(buffer)),
            Self::Zstd(decoder) => (Compression::Zstd, decoder.read(buffer)),
        };
        result.map_err(|error| match error.downcast() {
            Ok(ReaderError(original)) => original,
            Err(error) => compression.add_corruption_context(error),
        })
    }
}

/// An error of the underlying reader, as opposed to one that the decoder raised.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct ReaderError(io::Error);

/// Wraps every error of a reader in a [`ReaderError`].
pub(crate) struct TaggingReader<R>(R);

fn tag_error(error: io::Error) -> io::Error {
    io::Error::other(ReaderError(error))
}

impl<R: Read> Read for TaggingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(tag_error)
    }
}

impl<R: BufRead> BufRead for TaggingReader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.fill_buf().map_err(tag_error)
    }

    fn consume(&mut self, len: usize) {
        self.0.consume(len);
    }
}
