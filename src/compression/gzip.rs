//! BGZF: gzip members of up to 64 KiB, whose headers declare their size.

use std::io;

use flate2::{Compress, Crc, FlushCompress, Status};

use super::{FrameSize, Measurement, read_le_integer};
use crate::buffer::Buffer;

/// A gzip header with the extra field `BC`. It is followed by the member's length minus one, as a
/// `u16`.
const HEADER: [u8; 16] = *b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0";

/// The lengths of the header and trailer around the deflate data. The trailer's last four bytes are
/// the uncompressed length.
const HEADER_LEN: usize = HEADER.len() + 2;
const TRAILER_LEN: usize = 8;

const MAX_MEMBER_LEN: usize = 1 << 16;

/// A text length that fits in a member even if the text is incompressible.
const MAX_MEMBER_TEXT_LEN: usize = MAX_MEMBER_LEN - 256;

/// The fastest level whose output on contest inputs is within 10% of the size of `gzip`'s.
const LEVEL: u32 = 4;

pub(super) fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(&HEADER[..2])
}

pub(super) fn measure_frame(bytes: &[u8]) -> Result<FrameSize, Measurement> {
    let len = read_le_integer(bytes, HEADER.len(), 2)? as usize + 1;
    // Bytes 4 to 9 (MTIME, XFL and OS) can have any value.
    if bytes[..4] != HEADER[..4] || bytes[10..16] != HEADER[10..] || len < HEADER_LEN + TRAILER_LEN
    {
        return Err(Measurement::Unknown);
    }
    match read_le_integer(bytes, len - 4, 4)? as usize {
        max_text_len @ ..=MAX_MEMBER_LEN => Ok(FrameSize { len, max_text_len }),
        _ => Err(Measurement::Unknown),
    }
}

pub(super) fn compress_text(text: &[u8], members: &mut Buffer) -> io::Result<()> {
    let mut deflate = Compress::new(flate2::Compression::new(LEVEL), false);
    for part in text.chunks(MAX_MEMBER_TEXT_LEN).chain(text.is_empty().then_some(text)) {
        let member = members.reserve_spare(MAX_MEMBER_LEN);
        let body = &mut member[HEADER_LEN..MAX_MEMBER_LEN - TRAILER_LEN];
        deflate.reset();
        if deflate.compress(part, body, FlushCompress::Finish)? != Status::StreamEnd {
            return Err(io::Error::other(
                "the compressed text exceeds the BGZF member limit of 64 KiB",
            ));
        }
        let len = HEADER_LEN + deflate.total_out() as usize + TRAILER_LEN;
        let mut checksum = Crc::new();
        checksum.update(part);

        member[..HEADER.len()].copy_from_slice(&HEADER);
        member[HEADER.len()..HEADER_LEN].copy_from_slice(&((len - 1) as u16).to_le_bytes());
        let trailer = [checksum.sum(), part.len() as u32].map(u32::to_le_bytes);
        member[len - TRAILER_LEN..len].copy_from_slice(trailer.as_flattened());
        members.commit_spare(len);
    }
    Ok(())
}
