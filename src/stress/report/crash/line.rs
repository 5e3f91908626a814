//! Iterates over the lines around an offset in standard error.

use bstr::ByteSlice;

use super::escape_text;

/// A line of `text`, as the byte offsets of its start and its terminator.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    text: &'a [u8],
    pub(super) start: usize,
    pub(super) end: usize,
}

impl<'a> Line<'a> {
    /// Returns the line of `text` that contains the byte at `offset`.
    pub(super) fn from_offset(text: &'a [u8], offset: usize) -> Self {
        let start = text[..offset].rfind_byte(b'\n').map_or(0, |end| end + 1);
        let end = text[offset..].find_byte(b'\n').map_or(text.len(), |len| offset + len);
        Self { text, start, end }
    }

    /// Returns the first line of `text` that contains `marker`.
    pub(super) fn find(text: &'a [u8], marker: &str) -> Option<Self> {
        Some(Self::from_offset(text, text.find(marker)?))
    }

    pub(super) fn as_bytes(self) -> &'a [u8] {
        self.text[self.start..self.end].trim_ascii_end()
    }

    pub(super) fn to_text(self) -> String {
        escape_text(self.as_bytes())
    }

    /// Returns the text of the next line, which is empty if there is none.
    pub(super) fn get_next_text(self) -> String {
        self.iter_following().next().map(Self::to_text).unwrap_or_default()
    }

    pub(super) fn iter_following(self) -> impl Iterator<Item = Self> {
        let get_next = |line: &Self| {
            (line.end + 1 < line.text.len()).then(|| Self::from_offset(line.text, line.end + 1))
        };
        std::iter::successors(get_next(&self), get_next)
    }

    /// Returns the lines before `self`, nearest first.
    pub(super) fn iter_preceding(self) -> impl Iterator<Item = Self> {
        let get_previous =
            |line: &Self| Some(Self::from_offset(line.text, line.start.checked_sub(1)?));
        std::iter::successors(get_previous(&self), get_previous)
    }

    /// Returns the offset of the next empty line, or the length of the text.
    pub(super) fn find_paragraph_end(self) -> usize {
        let empty_line = self.iter_following().find(|line| line.as_bytes().is_empty());
        empty_line.map_or(self.text.len(), |line| line.start)
    }
}
