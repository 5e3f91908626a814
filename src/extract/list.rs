//! A selection of cases by number.

use std::ops::{Bound, Range, RangeBounds};
use std::str::FromStr;

use crate::error::Error;

/// A set of one-based case numbers. Any `u64` range converts with [`From`]. An empty range, such
/// as `3..3`, selects no cases.
///
/// Each case is selected once and in input order, regardless of duplicates or order in the list.
///
/// ```
/// let list: onemove::CaseList = "4-,1".parse()?;
/// let mut text = Vec::new();
/// onemove::extract("4  1 A1-K  0  0  1 D4-N", list, &mut text, &Default::default())?;
/// assert_eq!(text, b"2\n1\nA1-K\n1\nD4-N\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CaseList {
    /// The first and last case number of each range. `None` means that it extends to the end of the
    /// input.
    ranges: Vec<(u64, Option<u64>)>,
}

/// An error from parsing a [`CaseList`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CaseListError {
    /// The text is not a comma-separated list of numbers and ranges.
    #[error("expected comma-separated case numbers and ranges, such as 7 or 5,8-9,2999-")]
    Syntax,
    /// The list contains case number 0.
    #[error("case number 0 is invalid: case numbers start at 1")]
    Zero,
    /// A range's end is less than its start.
    #[error("the start of a range must not be greater than its end")]
    Backwards,
}

impl<R: RangeBounds<u64>> From<R> for CaseList {
    fn from(range: R) -> Self {
        let first = match range.start_bound() {
            Bound::Included(&first) => first,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 1,
        };
        let last = match range.end_bound() {
            Bound::Included(&last) if first <= last => Some(last),
            Bound::Excluded(&after) if first < after => Some(after - 1),
            Bound::Unbounded => None,
            _ => return Self { ranges: Vec::new() },
        };
        Self { ranges: vec![(first, last)] }
    }
}

impl FromStr for CaseList {
    type Err = CaseListError;

    fn from_str(text: &str) -> Result<Self, CaseListError> {
        let parse_number =
            |text: &str| text.trim().parse::<u64>().map_err(|_| CaseListError::Syntax);
        let parse_range = |text: &str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            match (
                parse_number(first)?,
                (!last.trim().is_empty()).then(|| parse_number(last)).transpose()?,
            ) {
                (0, _) => Err(CaseListError::Zero),
                (first, Some(last)) if last < first => Err(CaseListError::Backwards),
                range => Ok(range),
            }
        };
        Ok(Self { ranges: text.split(',').map(parse_range).collect::<Result<_, _>>()? })
    }
}

impl CaseList {
    /// Returns the highest selected case number, or `None` if a range is open-ended.
    pub(super) fn get_last_case_number(&self) -> Option<u64> {
        self.ranges.iter().try_fold(0, |max, &(_, last)| Some(last?.max(max)))
    }

    /// Returns the selection as sorted, non-adjacent ranges of zero-based indices, or an error if
    /// it is out of range for an input with `total` cases.
    pub(super) fn to_index_ranges(&self, total: u64) -> Result<Vec<Range<u64>>, Error> {
        let mut sorted = self.ranges.clone();
        sorted.sort_unstable();
        let mut indices: Vec<Range<u64>> = Vec::new();
        for (first, end) in sorted {
            let last = end.unwrap_or(total);
            // `1..` is valid even for an input with no cases.
            if first == 0 || first > last && (first, end) != (1, None) {
                return Err(Error::NoSuchCase { case: first, total });
            } else if last > total {
                return Err(Error::NoSuchCase { case: last, total });
            }
            match indices.last_mut() {
                Some(previous) if first - 1 <= previous.end => {
                    previous.end = previous.end.max(last)
                }
                _ => indices.push(first - 1..last),
            }
        }
        Ok(indices)
    }
}
