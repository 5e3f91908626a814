//! An input that is borrowed or memory-mapped.

use std::ops::Deref;
use std::sync::Arc;

use super::mapping::Mapping;

/// Uncompressed text that is addressable as one slice.
#[derive(Clone)]
pub(super) enum InMemory<'a> {
    Borrowed(&'a [u8]),
    Mapped(Arc<Mapping>),
}

impl AsRef<[u8]> for InMemory<'_> {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Deref for InMemory<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Borrowed(text) => text,
            Self::Mapped(mapping) => mapping,
        }
    }
}
