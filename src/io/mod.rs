//! Inputs and outputs, including their compression and text encoding.

mod input;
mod output;

pub(crate) use input::{Block, BlockSize, BlockSource, FrameNumber, Header, decompress_stream};
pub use input::{Input, MIN_MAPPED_LEN};
pub use output::{AsOutput, Output};
pub(crate) use output::{OutputBlock, Sink};
