//! Collects compressed frames into a block without decompressing them.

use std::io;

use super::block::{Block, BlockSize};
use super::lookahead::Lookahead;
use crate::compression::{Compression, Measurement};

/// Moves complete frames from `stream` to `block` until they reach `size`, or until a frame's size
/// is unknown. Returns `false` at EOF.
pub(super) fn collect_frames(
    compression: Compression,
    stream: &mut Lookahead,
    block: &mut Block,
    size: BlockSize,
) -> io::Result<bool> {
    if !stream.fill_to_len(1)? {
        return Ok(false);
    }
    if compression.allows_padding() && stream.buffered[0] == 0 {
        skip_padding(compression, stream)?;
        return Ok(false);
    }
    let mut len = 0;
    let mut max_text_len = 0;
    let mut has_more = true;
    while len.max(max_text_len) < size.to_byte_count() {
        match compression.measure_frame(&stream.buffered[len..]) {
            Measurement::Known(frame) => {
                len += frame.len;
                max_text_len += frame.max_text_len;
                block.frames.push((compression, frame));
            }
            Measurement::NeedsBytes(_) if matches!(size, BlockSize::AtMost(_)) && len > 0 => break,
            Measurement::NeedsBytes(required_len) if stream.fill_to_len(len + required_len)? => {}
            Measurement::NeedsBytes(_) => {
                has_more = stream.buffered.len() > len;
                break;
            }
            Measurement::Unknown => break,
        }
    }
    stream.take_buffered_bytes(len, &mut block.compressed);
    Ok(has_more)
}

/// Consumes zero bytes up to EOF. Fails on any other byte.
fn skip_padding(compression: Compression, stream: &mut Lookahead) -> io::Result<()> {
    while stream.fill_to_len(1)? {
        if stream.buffered.iter().any(|&byte| byte != 0) {
            return Err(compression.add_corruption_context(io::Error::other(
                "unexpected zero padding between members",
            )));
        }
        stream.buffered.clear();
    }
    Ok(())
}
