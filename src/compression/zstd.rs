//! Zstandard frames (RFC 8878): a header, blocks that each declare their size, and an optional
//! checksum.

use super::{FrameSize, MAX_FRAME_LEN, Measurement, read_le_integer};
pub(super) use codec::{Decoder, compress_text, decompress_frame};

const MAGIC: u64 = 0xfd2f_b528;

/// The maximum uncompressed length of a block.
const MAX_BLOCK_LEN: usize = 128 << 10;

/// The maximum window size: how much earlier text a frame can reference, and its decoder must keep.
const MAX_WINDOW_LEN: u64 = 128 << 20;

/// A parsed frame header.
struct Header {
    len: usize,
    window: u64,
    text_len: Option<u64>,
    has_checksum: bool,
    /// The dictionary ID, or 0 if there is none.
    #[cfg_attr(not(feature = "zstd"), expect(dead_code))]
    dictionary: u64,
}

/// Returns whether `bytes` start with a skippable frame, which contains no text. `pzstd` writes one
/// before each data frame.
fn is_skippable(bytes: &[u8]) -> bool {
    matches!(bytes, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

pub(super) fn has_magic(bytes: &[u8]) -> bool {
    is_skippable(bytes) || matches!(read_le_integer(bytes, 0, 4), Ok(MAGIC))
}

fn parse_header(bytes: &[u8]) -> Result<Header, Measurement> {
    if read_le_integer(bytes, 0, 4)? != MAGIC {
        return Err(Measurement::Unknown);
    }
    let flags = read_le_integer(bytes, 4, 1)? as usize;
    let has_window_descriptor = flags & 0x20 == 0;
    let dictionary_offset = 5 + usize::from(has_window_descriptor);
    let dictionary_width = [0, 1, 2, 4][flags & 3];
    let dictionary = read_le_integer(bytes, dictionary_offset, dictionary_width)?;
    let text_len_offset = dictionary_offset + dictionary_width;
    let width = [usize::from(!has_window_descriptor), 2, 4, 8][flags >> 6];
    let text_len =
        read_le_integer(bytes, text_len_offset, width)? + if width == 2 { 256 } else { 0 };
    let window = match read_le_integer(bytes, 5, 1)? {
        code if has_window_descriptor => (8 + (code & 7)) << (7 + (code >> 3)),
        _ => text_len,
    };
    let text_len = (width > 0).then_some(text_len);
    Ok(Header {
        len: text_len_offset + width,
        window,
        text_len,
        has_checksum: flags & 4 != 0,
        dictionary,
    })
}

pub(super) fn measure_frame(bytes: &[u8]) -> Result<FrameSize, Measurement> {
    let check_limit = |size: u64| {
        usize::try_from(size).ok().filter(|&size| size <= MAX_FRAME_LEN).ok_or(Measurement::Unknown)
    };
    let require_complete_frame = |len: usize, max_text_len| {
        read_le_integer(bytes, len, 0).map(|_| FrameSize { len, max_text_len })
    };
    if is_skippable(bytes) {
        return require_complete_frame(8 + check_limit(read_le_integer(bytes, 4, 4)?)?, 0);
    }
    let header = parse_header(bytes)?;
    let declared_len = header.text_len.map(check_limit).transpose()?;
    if header.window > MAX_WINDOW_LEN {
        return Err(Measurement::Unknown);
    }
    let mut len = header.len;
    // Limiting the block count bounds this loop for any input.
    for block_count in 1..=4 * MAX_FRAME_LEN / MAX_BLOCK_LEN {
        let block = read_le_integer(bytes, len, 3)? as usize;
        let is_last = block & 1 == 1;
        let is_rle = block >> 1 & 3 == 1;
        len = check_limit((len + 3 + if is_rle { 1 } else { block >> 3 }) as u64)?;
        let max_text_len =
            declared_len.map_or_else(|| check_limit((block_count * MAX_BLOCK_LEN) as u64), Ok)?;
        if is_last {
            return require_complete_frame(
                len + 4 * usize::from(header.has_checksum),
                max_text_len,
            );
        }
    }
    Err(Measurement::Unknown)
}

#[cfg(feature = "zstd")]
mod codec {
    use std::io::{self, BufRead, Read};

    use zstd::zstd_safe::{CParameter, compress_bound};

    use super::{MAX_WINDOW_LEN, parse_header};
    use crate::buffer::Buffer;

    /// On contest inputs, the default level of 3 is only 5% smaller and takes up to 50% longer.
    const LEVEL: i32 = 1;

    /// A streaming decoder for one frame.
    pub(crate) struct Decoder<R: BufRead>(zstd::Decoder<'static, R>);

    impl<R: BufRead> Decoder<R> {
        pub(crate) fn new(mut compressed: R) -> io::Result<Self> {
            let header = parse_header(compressed.fill_buf()?);
            if header.as_ref().is_ok_and(|header| header.dictionary != 0) {
                return Err(io::Error::other(
                    "the zstd stream requires a dictionary: use `zstd -dc -D DICTIONARY FILE | onemove ...`",
                ));
            }
            if header.is_ok_and(|header| header.window > MAX_WINDOW_LEN) {
                return Err(io::Error::other(format!(
                    "the zstd stream's window size exceeds the limit of {} MiB: use `zstd -dc --long=31 FILE | onemove ...`",
                    MAX_WINDOW_LEN >> 20
                )));
            }
            Ok(Self(zstd::Decoder::with_buffer(compressed)?.single_frame()))
        }

        pub(crate) fn into_inner(self) -> R {
            self.0.into_inner()
        }
    }

    impl<R: BufRead> Read for Decoder<R> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(buffer)
        }
    }

    /// Appends the text of `frame` to `text` without the copy that a [`Decoder`] makes. Returns
    /// `None` on any error, so that the caller can fall back to a `Decoder`.
    pub(crate) fn decompress_frame(
        frame: &[u8],
        max_text_len: usize,
        text: &mut Buffer,
    ) -> Option<()> {
        let len = zstd::bulk::decompress_to_buffer(frame, text.reserve_spare(max_text_len)).ok()?;
        text.commit_spare(len);
        Some(())
    }

    pub(crate) fn compress_text(text: &[u8], frames: &mut Buffer) -> io::Result<()> {
        let mut compressor = zstd::bulk::Compressor::new(LEVEL)?;
        compressor.set_parameter(CParameter::ChecksumFlag(true))?;
        let len = compressor
            .compress_to_buffer(text, frames.reserve_spare(compress_bound(text.len())))?;
        frames.commit_spare(len);
        Ok(())
    }
}

#[cfg(not(feature = "zstd"))]
mod codec {
    use std::io::{self, Read};

    use crate::buffer::Buffer;

    const MISSING_FEATURE_MESSAGE: &str =
        "zstd is not supported: this build was compiled without the `zstd` feature";

    /// A stub that is never constructed.
    pub(crate) struct Decoder<R>(R);

    impl<R> Decoder<R> {
        pub(crate) fn new(_: R) -> io::Result<Self> {
            Err(io::Error::other(MISSING_FEATURE_MESSAGE))
        }

        pub(crate) fn into_inner(self) -> R {
            self.0
        }
    }

    impl<R> Read for Decoder<R> {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other(MISSING_FEATURE_MESSAGE))
        }
    }

    pub(crate) fn decompress_frame(_: &[u8], _: usize, _: &mut Buffer) -> Option<()> {
        None
    }

    pub(crate) fn compress_text(_: &[u8], _: &mut Buffer) -> io::Result<()> {
        Err(io::Error::other(MISSING_FEATURE_MESSAGE))
    }
}
