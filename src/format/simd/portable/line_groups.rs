//! Splits the piece lines of a batch into groups that each fit in one vector. For example, a case
//! of 14 pieces with LF line terminators has groups of 6, 6 and 2 lines.

use fearless_simd::{Simd, SimdBase, u16x16};

use super::BATCH_SIZE;
use crate::chess::Square;
use crate::format::simd::LF_WIDTH;
use crate::format::simd::case_header::CaseHeader;
use crate::format::write::compute_header_len;

/// The number of bytes that are loaded for a group.
pub(super) const VECTOR_LEN: usize = 32;

/// The number of groups that are written for each case. At least the last three are empty.
const GROUPS_PER_CASE: usize = 16;

/// The length of an array that is indexed by group: any `u8` index, plus the groups of one case.
pub(super) const GROUP_CAPACITY: usize = (1 << 8) + GROUPS_PER_CASE;

/// The locations of a batch's groups. They are stored outside [`LineGroups`], because the compiler
/// keeps no field of a struct in a register if the struct contains a dynamically indexed array.
pub(super) struct GroupTable {
    /// For each group, the offset of its vector in the batch's text.
    pub(super) offsets: [u16; GROUP_CAPACITY],
    /// For each group, the number of bytes in its vector that follow its last line.
    pub(super) excess_lens: [u8; GROUP_CAPACITY],
    /// The index of each case's first group. The other entries are the number of groups.
    pub(super) case_starts: [u8; BATCH_SIZE + 1],
}

/// The entries that one case adds to a [`GroupTable`], with offsets relative to its header.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct CaseLayout {
    offsets: [u16; GROUPS_PER_CASE],
    excess_lens: [u8; GROUPS_PER_CASE],
    group_count: u8,
}

pub(super) struct LineGroups<'a, const WIDTH: usize> {
    /// The text from the start of the batch.
    pub(super) text: &'a [u8],
    /// The length of the batch in bytes.
    pub(super) len: u32,
    /// The header that follows the batch.
    next_header: &'static CaseHeader,
    pub(super) case_count: usize,
    pub(super) piece_count: u64,
    pub(super) blank_line_count: u64,
    group_count: u8,
    pub(super) table: &'a mut GroupTable,
}

impl<'a, const WIDTH: usize> LineGroups<'a, WIDTH> {
    /// The number of lines in a full group.
    pub(super) const LINES_PER_GROUP: usize = VECTOR_LEN / WIDTH;

    /// The offset of a group's first line in its vector. A shuffle cannot cross 128-bit lanes, so
    /// no piece may span the middle of the vector.
    pub(super) const FIRST_LINE_OFFSET: usize = (VECTOR_LEN / 2).saturating_sub(3 * WIDTH);

    /// The layout for each N. Any `u8` index is in bounds.
    const LAYOUTS: &'static [CaseLayout; 256] = &{
        let empty =
            CaseLayout { offsets: [0; _], excess_lens: [VECTOR_LEN as u8; _], group_count: 0 };
        let mut layouts = [empty; _];
        let mut piece_count = 1;
        while piece_count <= Square::COUNT {
            let header_len = compute_header_len(piece_count) + WIDTH - LF_WIDTH;
            let layout = &mut layouts[piece_count];
            let mut line = 0;
            while line < piece_count {
                let (group, column) = (line / Self::LINES_PER_GROUP, line % Self::LINES_PER_GROUP);
                layout.offsets[group] =
                    (header_len + (line - column) * WIDTH - Self::FIRST_LINE_OFFSET) as u16;
                layout.excess_lens[group] =
                    (VECTOR_LEN - Self::FIRST_LINE_OFFSET - (column + 1) * WIDTH) as u8;
                layout.group_count = group as u8 + 1;
                line += 1;
            }
            piece_count += 1;
        }
        layouts
    };

    /// Creates an empty batch. Returns `None` if `text` does not start with a header.
    #[inline(always)]
    pub(super) fn new(text: &'a [u8], table: &'a mut GroupTable) -> Option<Self> {
        let mut remaining = text;
        let mut blank_line_count = 0;
        let next_header =
            CaseHeader::find_case_header::<WIDTH, 4>(&mut remaining, &mut blank_line_count)?;
        Some(Self {
            text,
            len: (text.len() - remaining.len()) as u32,
            next_header,
            case_count: 0,
            piece_count: 0,
            blank_line_count,
            group_count: 0,
            table,
        })
    }

    #[inline(always)]
    pub(super) fn start_next_batch(&mut self) {
        self.text = &self.text[self.len as usize..];
        self.len = 0;
        self.case_count = 0;
        self.piece_count = 0;
        self.blank_line_count = 0;
        self.group_count = 0;
    }

    /// Adds cases until the batch has `case_count` of them, or until the text is irregular.
    #[inline(always)]
    pub(super) fn add_cases<S: Simd>(&mut self, simd: S, case_count: usize) {
        // The `min` does not change the value, but elides a bounds check.
        for index in self.case_count..case_count.min(BATCH_SIZE) {
            let (offset, header) = (self.len, self.next_header);
            // Accept a case only if a header follows it, which rules out an extra piece.
            if self.advance_to_header(offset + u32::from(header.case_len)).is_none() {
                self.table.case_starts[index..].fill(self.group_count);
                return;
            }
            debug_assert!(self.len <= u16::MAX.into());
            let layout = &Self::LAYOUTS[usize::from(header.piece_count)];
            let first_group = usize::from(self.group_count);
            (u16x16::load_array_ref(simd, &layout.offsets) + offset as u16)
                .store_slice(&mut self.table.offsets[first_group..][..GROUPS_PER_CASE]);
            self.table.excess_lens[first_group..][..GROUPS_PER_CASE]
                .copy_from_slice(&layout.excess_lens);
            self.piece_count += u64::from(header.piece_count);
            self.group_count += layout.group_count;
            self.case_count = index + 1;
            self.table.case_starts[index + 1] = self.group_count;
        }
    }

    /// Extends the batch to the header at `offset`, or after the blank lines there. If there is no
    /// such header, returns `None` and changes nothing.
    #[inline(always)]
    fn advance_to_header(&mut self, offset: u32) -> Option<()> {
        let start = offset as usize;
        if let Some(header) =
            CaseHeader::parse_line::<WIDTH>(self.text.get(start..start + VECTOR_LEN)?)
        {
            (self.len, self.next_header) = (offset, header);
            return Some(());
        }
        std::hint::cold_path();
        let (mut remaining, mut blank_line_count) = (&self.text[start..], self.blank_line_count);
        self.next_header = CaseHeader::find_case_header::<WIDTH, VECTOR_LEN>(
            &mut remaining,
            &mut blank_line_count,
        )?;
        self.len = (self.text.len() - remaining.len()) as u32;
        self.blank_line_count = blank_line_count;
        Some(())
    }
}
