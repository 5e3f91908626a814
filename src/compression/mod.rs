//! Detection, compression and decompression of gzip and zstd streams.
//!
//! A compressed stream is a sequence of *frames* (members, in gzip), each compressed independently
//! and with its own checksum. If a frame's end can be found without decompressing it, any worker
//! can decompress it. This crate writes only such frames, and reads any other frame sequentially.

mod foreign;
mod frame_reader;
mod gzip;
mod zstd;

use std::fmt;
use std::io;
use std::path::Path;

use crate::buffer::Buffer;
pub use foreign::ForeignArchive;
pub(crate) use frame_reader::FrameReader;

/// The maximum text length of a frame that is decompressed in one call. This bounds a worker's
/// memory use.
const MAX_FRAME_LEN: usize = 16 << 20;

/// A compression format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// Gzip. Output is written as BGZF, a variant of gzip that can be decompressed in parallel.
    Gzip,
    /// Zstandard. Requires the `zstd` feature.
    Zstd,
}

/// The compressed and uncompressed sizes of a frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameSize {
    pub(crate) len: usize,
    /// An upper bound on the uncompressed length, at most [`MAX_FRAME_LEN`].
    pub(crate) max_text_len: usize,
}

/// The result of determining a frame's size from its first bytes.
pub(crate) enum Measurement {
    Known(FrameSize),
    /// At least this many bytes are required to determine the size.
    NeedsBytes(usize),
    /// The frame does not declare its size, is too large, or is malformed. It must be read
    /// sequentially.
    Unknown,
}

impl Compression {
    /// The length of the prefix that is common to all frames written in one format.
    pub(crate) const MAGIC_LEN: usize = 4;

    /// Returns the compression that the extension of `path` indicates: `.gz` or `.zst`, ignoring
    /// case.
    ///
    /// ```
    /// use onemove::Compression;
    ///
    /// assert_eq!(Compression::for_name("a.in.GZ"), Ok(Some(Compression::Gzip)));
    /// assert_eq!(Compression::for_name("a.in"), Ok(None));
    /// assert!(Compression::for_name("a.in.xz").is_err());
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`ForeignArchive`] if the extension indicates an unsupported format.
    #[doc(alias = "from_path")]
    pub fn for_name(path: impl AsRef<Path>) -> Result<Option<Self>, ForeignArchive> {
        let get_extension = |path: &Path| {
            path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
        };
        let inner_extension = get_extension(path.as_ref().file_stem().unwrap_or_default().as_ref());
        match &*get_extension(path.as_ref()) {
            "gz" | "zst" if inner_extension == "tar" => Self::from_extension("tar"),
            other => Self::from_extension(other),
        }
    }

    fn from_extension(extension: &str) -> Result<Option<Self>, ForeignArchive> {
        match extension {
            "gz" | "gzip" => Ok(Some(Self::Gzip)),
            "zst" | "zstd" => Ok(Some(Self::Zstd)),
            "tgz" | "tbz2" | "txz" | "tzst" => Self::from_extension("tar"),
            other => ForeignArchive::from_extension(other).map_or(Ok(None), Err),
        }
    }

    /// Returns the compression whose magic number is at the start of `bytes`.
    pub(crate) fn detect_format(bytes: &[u8]) -> Option<Self> {
        match bytes {
            _ if gzip::has_magic(bytes) => Some(Self::Gzip),
            _ if zstd::has_magic(bytes) => Some(Self::Zstd),
            _ => None,
        }
    }

    /// Determines the size of the frame at the start of `bytes`. Returns `Known` only if `bytes`
    /// contain the entire frame.
    pub(crate) fn measure_frame(self, bytes: &[u8]) -> Measurement {
        let measured = match self {
            Self::Gzip => gzip::measure_frame(bytes),
            Self::Zstd => zstd::measure_frame(bytes),
        };
        match measured {
            Ok(frame) => Measurement::Known(frame),
            Err(measurement) => measurement,
        }
    }

    /// Returns whether the stream can end in zero padding, as it does from a tape or a block
    /// device.
    pub(crate) fn allows_padding(self) -> bool {
        self == Self::Gzip
    }

    /// Appends the decompressed text of the frame `bytes` to `text`. Appends nothing if the frame
    /// is corrupt.
    pub(crate) fn decompress_frame(
        self,
        bytes: &[u8],
        max_text_len: usize,
        text: &mut Buffer,
    ) -> io::Result<()> {
        if self == Self::Zstd && zstd::decompress_frame(bytes, max_text_len, text).is_some() {
            return Ok(());
        }
        // Only the streaming decoder builds errors, so that they are the same on every code path.
        let initial_len = text.len();
        let mut reader = FrameReader::new(self, bytes)?;
        let result = match text.read_to_len(&mut reader, initial_len + max_text_len + 1) {
            Ok(false) if reader.into_inner().is_empty() => return Ok(()),
            Ok(_) => Err(self.add_corruption_context(io::Error::other(
                "a frame's declared size does not match its contents",
            ))),
            Err(error) => Err(error),
        };
        text.truncate(initial_len);
        result
    }

    /// Appends `text` to `frames` as one or more frames. An empty `text` gives one empty frame.
    pub(crate) fn compress_text(self, text: &[u8], frames: &mut Buffer) -> io::Result<()> {
        match self {
            Self::Gzip => gzip::compress_text(text, frames),
            Self::Zstd => zstd::compress_text(text, frames),
        }
    }

    /// Reports `error` as a truncated or corrupt stream.
    pub(crate) fn add_corruption_context(self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("the {self} stream is truncated or corrupt: {error}"))
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        })
    }
}

/// Returns the little-endian integer in `bytes[offset..offset + len]`.
fn read_le_integer(bytes: &[u8], offset: usize, len: usize) -> Result<u64, Measurement> {
    let field = bytes.get(offset..offset + len).ok_or(Measurement::NeedsBytes(offset + len))?;
    Ok(field.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}
