//! Normalizes text to the formatting that the SIMD decoders accept.
//!
//! ```text
//! "03 b2-k  a1-p \r\n\r\nh8-q"   becomes   "3\nB2-K\nA1-P\nH8-Q\n"
//! ```
//!
//! Both forms are equivalent in the lenient grammar: a valid token keeps its value, and an invalid
//! token stays invalid. Each block of 64 bytes is classified into bit masks and then compressed.

use fearless_simd::{
    Bytes, Level, Select, Simd, SimdBase, SimdMask, dispatch, u8x16, u8x64, u64x2,
};

use super::token::NO_BREAK_SPACE;
use crate::buffer::Buffer;

const BLOCK_LEN: usize = 64;

/// Appends `text` to `output` in uppercase, without leading zeros, and with one LF after each
/// token. `text` must start with a token.
pub(crate) fn normalize_text(level: Level, text: &[u8], output: &mut Buffer) {
    dispatch!(level, simd => normalize_blocks(simd, text, output));
}

#[inline(always)]
fn normalize_blocks<S: Simd>(simd: S, text: &[u8], output: &mut Buffer) {
    let spare = output.reserve_spare(text.len() + 3 * BLOCK_LEN);
    let mut carry = Carry { whitespace: 1, leading_zero: 0 };
    let mut remaining = text;
    let mut len = 0;
    // Each block includes one byte of lookahead.
    while let Some(block) = remaining.first_chunk() {
        len += normalize_block(simd, block, &mut carry, &mut spare[len..]);
        remaining = &remaining[BLOCK_LEN..];
    }
    let mut tail = [b'\n'; 2 * BLOCK_LEN + 1];
    tail[..remaining.len()].copy_from_slice(remaining);
    for block in tail.array_windows().step_by(BLOCK_LEN) {
        len += normalize_block(simd, block, &mut carry, &mut spare[len..]);
    }
    output.commit_spare(len);
}

/// The classification of the previous block's last byte, in bit 0 of each field.
struct Carry {
    whitespace: u64,
    leading_zero: u64,
}

/// Writes the normalized `block` to `output` and returns its length. Bytes after that length may
/// be overwritten.
#[inline(always)]
fn normalize_block<S: Simd>(
    simd: S,
    block: &[u8; BLOCK_LEN + 1],
    carry: &mut Carry,
    output: &mut [u8],
) -> usize {
    let bytes = u8x64::from_slice(simd, &block[..BLOCK_LEN]);
    let next_bytes = u8x64::from_slice(simd, &block[1..]);
    let is_whitespace = (bytes - b'\t').simd_le(b'\r' - b'\t')
        | bytes.simd_eq(b' ')
        | (bytes.simd_eq(NO_BREAK_SPACE[0]) & next_bytes.simd_eq(NO_BREAK_SPACE[1]))
        | bytes.simd_eq(NO_BREAK_SPACE[1]);
    let is_lowercase = (bytes - b'a').simd_le(b'z' - b'a');
    let uppercase = is_lowercase.select(bytes - (b'a' - b'A'), bytes);
    let normalized = is_whitespace.select(u8x64::splat(simd, b'\n'), uppercase);

    let whitespace = is_whitespace.to_bitmask();
    let after_whitespace = whitespace << 1 | carry.whitespace;
    let zeros = (bytes.simd_eq(b'0') & (next_bytes - b'0').simd_le(9)).to_bitmask();
    // Adding 1 at the lowest of several consecutive set bits clears exactly those bits.
    let leading_zeros =
        zeros & !zeros.wrapping_add(zeros & (after_whitespace | carry.leading_zero));
    *carry = Carry { whitespace: whitespace >> 63, leading_zero: leading_zeros >> 63 };

    let keep_mask = !(whitespace & after_whitespace | leading_zeros);
    if keep_mask == u64::MAX {
        normalized.store_slice(&mut output[..BLOCK_LEN]);
    } else {
        compress_bytes(normalized, keep_mask, output);
    }
    keep_mask.count_ones() as usize
}

/// Writes the `bytes` whose bit is set in `keep_mask` to the start of `output`, followed by
/// unspecified bytes.
#[inline(always)]
fn compress_bytes<S: Simd>(bytes: u8x64<S>, keep_mask: u64, output: &mut [u8]) {
    let simd = bytes.simd;
    let output = &mut output[..BLOCK_LEN + 8];
    #[cfg(target_arch = "x86_64")]
    if simd.level().as_avx512().is_some() {
        let compressed = bytes.compress(SimdMask::from_bitmask(simd, keep_mask));
        return compressed.store_slice(&mut output[..BLOCK_LEN]);
    }
    // Without a compress instruction, storing eight bytes at a time is much faster than the
    // fallback in `fearless_simd`, which has to assemble the result in a vector.
    let mut len = 0;
    for (i, block) in bytes.as_slice().as_chunks::<16>().0.iter().enumerate() {
        let [low, high] = ((keep_mask >> (16 * i)) as u16).to_le_bytes();
        let indices = [SET_BIT_INDICES[usize::from(low)], SET_BIT_INDICES[usize::from(high)]];
        let indices = u64x2::load_array(simd, indices);
        let indices: u8x16<S> =
            (indices | u64x2::load_array(simd, [0, u64::from_ne_bytes([8; 8])])).bitcast();
        let shuffled = u8x16::load_array_ref(simd, block).swizzle_dyn_within_blocks(indices);
        for (half, mask) in shuffled.as_slice().as_chunks::<8>().0.iter().zip([low, high]) {
            output[len..len + 8].copy_from_slice(half);
            len += mask.count_ones() as usize;
        }
    }
}

/// For each 8-bit mask, the indices of its set bits, one index per byte.
static SET_BIT_INDICES: [u64; 256] = {
    let mut indices = [0; 256];
    let mut mask = 1_usize;
    while mask < indices.len() {
        indices[mask] = mask.trailing_zeros() as u64 | indices[mask & (mask - 1)] << 8;
        mask += 1;
    }
    indices
};
