//! The capture rules, generic over one board or a SIMD vector of boards.
//!
//! A piece captures at most once in each direction, so the answer is the sum, over all directions,
//! of the number of pieces that capture in that direction. A slider (queen, rook or bishop)
//! captures in a direction exactly when *any* piece lies on that ray: blockers change the target,
//! but not the count. Each term therefore needs only a few shifts of the occupancy bitboard and one
//! popcount, with no branches and no lookup tables.
//!
//! For example, in a row with a rook, a king and a knight, the term for the direction "right" is:
//!
//! ```text
//! pieces                R . . K . . N .
//! candidates            1 . . 1 . . . .     the knight captures only by jumps
//! has_target_within_1   . . 1 . . 1 . .     the occupancy, shifted left by 1
//! has_target_within_8   1 1 1 1 1 1 . .     the union of all left shifts
//! attackers             1 . . . . . . .     the king's range is 1
//! ```

use std::ops::{Add, BitAnd, BitOr, Not, Shl, Shr};

use fearless_simd::{Simd, SimdBase, SimdInt, u64x4, u64x8};

use super::square::Step;
use super::{Kind, Piece};

/// A scalar or SIMD vector that holds one bitboard in each 64-bit lane.
pub(crate) trait Lanes:
    Copy
    + Add<Output = Self>
    + BitAnd<Output = Self>
    + BitAnd<u64, Output = Self>
    + BitOr<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// Returns the population count of each lane.
    fn count_squares(self) -> Self;

    fn as_lanes(&self) -> &[u64];

    /// Returns whether any lane is nonzero.
    #[inline(always)]
    fn has_nonzero_lane(self) -> bool {
        let mut union = 0;
        for lane in self.as_lanes() {
            union |= lane;
        }
        union != 0
    }
}

impl Lanes for u64 {
    #[inline(always)]
    fn count_squares(self) -> Self {
        self.count_ones().into()
    }

    #[inline(always)]
    fn as_lanes(&self) -> &[u64] {
        std::slice::from_ref(self)
    }
}

macro_rules! impl_lanes_for_vectors {
    ($($vector:ident),*) => {$(
        impl<S: Simd> Lanes for $vector<S> {
            #[inline(always)]
            fn count_squares(self) -> Self {
                self.count_ones()
            }

            #[inline(always)]
            fn as_lanes(&self) -> &[u64] {
                self.as_slice()
            }
        }
    )*};
}

impl_lanes_for_vectors!(u64x4, u64x8);

/// One board per lane, stored as three bitboards. Each kind is encoded by membership in a distinct,
/// non-empty subset of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Bitboards<L> {
    /// Rooks, queens and kings.
    pub(crate) straight: L,
    /// Bishops, queens, kings and pawns.
    pub(crate) diagonal: L,
    /// Kings, pawns and knights.
    pub(crate) non_sliding: L,
}

impl Bitboards<u64> {
    /// Returns the bitboards that contain `kind`, as a mask: bit 0 is `straight`, bit 1 is
    /// `diagonal` and bit 2 is `non_sliding`.
    #[inline]
    pub(crate) const fn encode_kind(kind: Kind) -> u8 {
        match kind {
            Kind::King => 0b111,
            Kind::Queen => 0b011,
            Kind::Rook => 0b001,
            Kind::Bishop => 0b010,
            Kind::Knight => 0b100,
            Kind::Pawn => 0b110,
        }
    }

    /// Creates a board that contains only `piece`.
    #[inline]
    pub(crate) const fn from_piece(piece: Piece) -> Self {
        let code = Self::encode_kind(piece.kind) as u64;
        let index = piece.square.index();
        Self {
            straight: (code & 1) << index,
            diagonal: (code >> 1 & 1) << index,
            non_sliding: (code >> 2) << index,
        }
    }
}

impl<L> Bitboards<L> {
    #[inline(always)]
    pub(crate) fn map<M>(self, transform: impl Fn(L) -> M) -> Bitboards<M> {
        Bitboards {
            straight: transform(self.straight),
            diagonal: transform(self.diagonal),
            non_sliding: transform(self.non_sliding),
        }
    }
}

impl<L: Lanes> Bitboards<L> {
    /// Returns the board at index `lane`.
    #[inline(always)]
    pub(crate) fn get_lane(self, lane: usize) -> Bitboards<u64> {
        self.map(|bitboard| bitboard.as_lanes()[lane])
    }

    #[inline(always)]
    pub(crate) fn get_occupancy(self) -> L {
        self.straight | self.diagonal | self.non_sliding
    }

    /// Returns the number of pieces on each board.
    #[inline(always)]
    pub(crate) fn count_pieces(self) -> L {
        self.get_occupancy().count_squares()
    }

    /// Returns the bitboard of the pieces of `kind`.
    #[inline(always)]
    pub(crate) fn select_kind(self, kind: Kind) -> L {
        let code = Bitboards::encode_kind(kind);
        (if code & 1 == 0 { !self.straight } else { self.straight })
            & (if code & 2 == 0 { !self.diagonal } else { self.diagonal })
            & (if code & 4 == 0 { !self.non_sliding } else { self.non_sliding })
    }

    /// Calls `visit` with each offset at which a piece of `kind` captures on at least one board.
    #[inline(always)]
    pub(crate) fn for_each_move(self, kind: Kind, mut visit: impl FnMut(Step)) {
        for &step in kind.get_steps() {
            let attackers = if kind == Kind::Knight {
                self.find_knight_attackers(step)
            } else {
                self.find_attackers_along(step)
            };
            let mut attackers = attackers & self.select_kind(kind);
            let mut targets = self.get_occupancy();
            let mut distance = 0;
            // Each attacker captures the nearest piece in this direction.
            while attackers.has_nonzero_lane() {
                targets = shift_mask_backward(targets, step);
                distance += 1;
                if (attackers & targets).has_nonzero_lane() {
                    visit(step.scale_by(distance));
                }
                attackers = attackers & !targets;
            }
        }
    }

    /// Returns the pieces that capture in `direction`, which must be one of [`Step::DIRECTIONS`].
    #[inline(always)]
    pub(super) fn find_attackers_along(self, direction: Step) -> L {
        let pawns = self.non_sliding & !self.straight;
        let candidates = match direction {
            _ if direction.is_straight() => self.straight,
            Step { rows: 1, .. } => self.diagonal,
            _ => self.diagonal & !pawns,
        };
        let has_target_within_1 = self.shift_occupancy(direction);
        let has_target_within_2 = has_target_within_1 | self.shift_occupancy(direction.scale_by(2));
        let has_target_within_4 =
            has_target_within_2 | shift_mask_backward(has_target_within_2, direction.scale_by(2));
        let has_target_within_8 =
            has_target_within_4 | shift_mask_backward(has_target_within_4, direction.scale_by(4));
        candidates & (has_target_within_1 | (has_target_within_8 & !self.non_sliding))
    }

    /// Returns the knights that capture by `jump`, which must be one of [`Step::JUMPS`].
    #[inline(always)]
    pub(super) fn find_knight_attackers(self, jump: Step) -> L {
        let knights = self.non_sliding & !self.diagonal;
        knights & self.shift_occupancy(jump)
    }

    /// Returns the squares from which `step` leads to a piece. The shift by columns comes first,
    /// because only it needs a mask, and all steps with the same `columns` share its result.
    #[inline(always)]
    fn shift_occupancy(self, step: Step) -> L {
        let shifted = shift_mask_backward(self.get_occupancy(), Step { rows: 0, ..step });
        shift_mask_backward(shifted, Step { columns: 0, ..step })
    }

    /// Returns the number of captures on each board.
    #[inline(always)]
    pub(crate) fn count_captures(self) -> L {
        // Unrolled manually, because only constant steps fold into shifts and masks.
        (self.count_direction_captures(0)
            + self.count_direction_captures(1)
            + self.count_direction_captures(2)
            + self.count_direction_captures(3))
            + (self.count_direction_captures(4)
                + self.count_direction_captures(5)
                + self.count_direction_captures(6)
                + self.count_direction_captures(7))
    }

    /// Counts the captures in direction `i` and by knight jump `i`. The two sets of attackers are
    /// disjoint, so they share one popcount.
    #[inline(always)]
    fn count_direction_captures(self, i: usize) -> L {
        (self.find_attackers_along(Step::DIRECTIONS[i])
            | self.find_knight_attackers(Step::JUMPS[i]))
        .count_squares()
    }
}

/// Returns the squares from which `step` leads to a square in `targets`.
#[inline(always)]
fn shift_mask_backward<L: Lanes>(targets: L, step: Step) -> L {
    let bits = step.to_index_offset().unsigned_abs().into();
    let columns = step.columns.unsigned_abs();
    let shifted = if step.to_index_offset() > 0 { targets >> bits } else { targets << bits };
    // Mask out the bits that the shift wrapped into an adjacent row.
    let column_mask = if step.columns > 0 { u8::MAX >> columns } else { u8::MAX << columns };
    shifted & u64::from_ne_bytes([column_mask; 8])
}
