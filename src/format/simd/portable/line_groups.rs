//! Splits the piece lines of a batch into groups that each fit in one vector. For example, a case
//! of 14 pieces with LF line terminators has groups of 6, 6 and 2 lines.

use fearless_simd::{Simd, SimdBase, u16x16};

use super::BATCH_SIZE;
use crate::chess::Square;
use crate::format::simd::case_header::CaseHeader;

/// The number of bytes that are loaded for a group.
pub(super) const VECTOR_LEN: usize = 32;

/// The number of descriptors that are written for each case. Only the first few are used.
const GROUPS_PER_CASE: usize = 16;

/// An exclusive upper bound on the number of groups in a batch.
pub(super) const MAX_GROUPS: usize = BATCH_SIZE * GROUPS_PER_CASE;

pub(super) struct LineGroups<'a, const WIDTH: usize> {
    /// The text from the start of the batch.
    pub(super) text: &'a [u8],
    /// The text from the first case after the batch.
    pub(super) remaining: &'a [u8],
    /// The header at the start of `remaining`, or `None` if no more cases can be added.
    next_header: Option<&'static CaseHeader>,
    pub(super) case_count: usize,
    pub(super) blank_line_count: u64,
    /// N for each case, padded with zeros.
    pub(super) piece_counts: [u64; BATCH_SIZE],
    /// The index of each case's first group, followed by `group_count`.
    pub(super) case_starts: [u16; BATCH_SIZE + 1],
    pub(super) group_count: usize,
    /// For each group, `8 * offset + line_count`, where `offset` is its load offset in `text`.
    pub(super) descriptors: [u16; MAX_GROUPS + GROUPS_PER_CASE],
}

impl<'a, const WIDTH: usize> LineGroups<'a, WIDTH> {
    /// The number of lines in a full group.
    pub(super) const LINES_PER_GROUP: usize = VECTOR_LEN / WIDTH;

    /// The offset of a group's first line in its vector. A shuffle cannot cross 128-bit lanes, so
    /// no piece may span the middle of the vector.
    pub(super) const FIRST_LINE_OFFSET: usize = (VECTOR_LEN / 2).saturating_sub(3 * WIDTH);

    /// For each N, the number of groups, and their descriptors for a case loaded from offset 0.
    const LAYOUTS: &'static ([u8; 256], [[u16; GROUPS_PER_CASE]; 128]) = &{
        let mut group_counts = [0; _];
        let mut descriptors = [[0; _]; _];
        let mut piece_count = 1;
        while piece_count <= Square::COUNT {
            let last_group = (piece_count - 1) / Self::LINES_PER_GROUP;
            let preceding_lines = last_group * Self::LINES_PER_GROUP;
            group_counts[piece_count] = last_group as u8 + 1;
            descriptors[piece_count] = descriptors[piece_count - 1];
            descriptors[piece_count][last_group] =
                (8 * preceding_lines * WIDTH + piece_count - preceding_lines) as u16;
            piece_count += 1;
        }
        (group_counts, descriptors)
    };

    #[inline(always)]
    pub(super) fn new(text: &'a [u8]) -> Self {
        let mut remaining = text;
        let mut blank_line_count = 0;
        let next_header =
            CaseHeader::find_case_header::<WIDTH, 4>(&mut remaining, &mut blank_line_count);
        Self {
            text,
            remaining,
            next_header,
            case_count: 0,
            blank_line_count,
            piece_counts: [0; _],
            case_starts: [0; _],
            group_count: 0,
            descriptors: [0; _],
        }
    }

    #[inline(always)]
    pub(super) fn start_next_batch(&mut self) {
        self.text = self.remaining;
        self.case_count = 0;
        self.blank_line_count = 0;
        self.piece_counts = [0; _];
        self.group_count = 0;
    }

    /// Adds up to `max_cases` cases to the batch.
    #[inline(always)]
    pub(super) fn add_cases<S: Simd>(&mut self, simd: S, max_cases: usize) {
        for _ in 0..max_cases {
            let Some(header) = self.next_header.take() else { return };
            // Accept a case only if a header follows it, which rules out an extra piece.
            let Some(mut remaining) = self.remaining.get(usize::from(header.case_len)..) else {
                return;
            };
            let mut blank_line_count = self.blank_line_count;
            self.next_header = CaseHeader::find_case_header::<WIDTH, VECTOR_LEN>(
                &mut remaining,
                &mut blank_line_count,
            );
            if self.next_header.is_none() {
                return;
            }
            let offset = self.text.len() - self.remaining.len() + header.len();
            self.add_case(simd, offset, header.piece_count);
            self.remaining = remaining;
            self.blank_line_count = blank_line_count;
        }
    }

    /// Adds a case of `piece_count` pieces, whose first piece is at `offset` in `self.text`.
    #[inline(always)]
    fn add_case<S: Simd>(&mut self, simd: S, offset: usize, piece_count: u8) {
        debug_assert!(self.case_count < BATCH_SIZE);
        debug_assert!(8 * (offset + Square::COUNT * WIDTH) <= u16::MAX.into());
        // The `%` operations do not change the values, but elide bounds checks.
        let case_index = self.case_count % BATCH_SIZE;
        let first_group = self.group_count % MAX_GROUPS;
        let (group_counts, descriptors) = Self::LAYOUTS;
        let descriptors = &descriptors[usize::from(piece_count) % descriptors.len()];
        let descriptors = u16x16::load_array_ref(simd, descriptors);
        (descriptors + 8 * (offset - Self::FIRST_LINE_OFFSET) as u16)
            .store_slice(&mut self.descriptors[first_group..][..GROUPS_PER_CASE]);
        self.group_count += usize::from(group_counts[usize::from(piece_count)]);
        self.case_starts[case_index + 1] = self.group_count as u16;
        self.piece_counts[case_index] = piece_count.into();
        self.case_count += 1;
    }
}
