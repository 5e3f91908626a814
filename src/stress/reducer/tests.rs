use std::collections::BTreeSet;
use std::convert::Infallible;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;

use super::*;

/// Reduces the lists `0..len` for each of `lens`, while `predicate` holds for a list's index and
/// items.
fn reduce_ranges(
    reducer: &Reducer,
    lens: &[usize],
    predicate: impl Fn(usize, &[usize]) -> bool,
) -> Vec<Vec<usize>> {
    let mut lists = Vec::from_iter(lens.iter().map(|&len| Vec::from_iter(0..len)));
    let Ok(()) = reducer.reduce_lists(&mut lists, |candidates| {
        let results =
            candidates.iter().map(|candidate| predicate(candidate.list_index, &candidate.items));
        Ok::<_, Infallible>(results.collect())
    });
    lists
}

fn contains_all(items: &[usize], required: &BTreeSet<usize>) -> bool {
    required.iter().all(|item| items.contains(item))
}

/// An arbitrary predicate that is not monotonic.
fn is_accepted(list_index: usize, items: &[usize]) -> bool {
    BuildHasherDefault::<DefaultHasher>::new().hash_one((list_index, items)).is_multiple_of(5)
}

proptest! {
    #[test]
    fn no_single_item_can_be_removed_from_result(len in 0..60_usize, min_len in 0..4_usize) {
        let reducer = Reducer { part_counts: Reducer::ALL_PART_COUNTS, min_len, lookahead: 1 };
        let list = &reduce_ranges(&reducer, &[len], is_accepted)[0];
        prop_assert!(list.is_sorted() && list.len() >= min_len.min(len));
        prop_assert!(list.len() == len || is_accepted(0, list));
        for index in (0..list.len()).filter(|_| list.len() > min_len) {
            prop_assert!(!is_accepted(0, &[&list[..index], &list[index + 1..]].concat()));
        }
    }

    #[test]
    fn result_is_independent_of_lookahead_and_other_lists(
        lens in vec(0..40_usize, 1..5),
        lookahead in 2..30_usize,
    ) {
        let reducer = Reducer { part_counts: Reducer::ALL_PART_COUNTS, min_len: 1, lookahead: 1 };
        let lists = reduce_ranges(&Reducer { lookahead, ..reducer.clone() }, &lens, is_accepted);
        for (index, len) in lens.into_iter().enumerate() {
            let expected = reduce_ranges(&reducer, &[len], |_, items| is_accepted(index, items));
            prop_assert_eq!(&lists[index], &expected[0]);
        }
    }

    #[test]
    fn five_parts_isolate_up_to_four_items(required in btree_set(0..64_usize, 1..=4)) {
        let reducer = Reducer { part_counts: 5..=5, min_len: 1, lookahead: 5 };
        let lists = reduce_ranges(&reducer, &[64], |_, items| contains_all(items, &required));
        prop_assert_eq!(&lists[0], &Vec::from_iter(required));
    }

    #[test]
    fn halving_stops_at_min_len_around_one_item(required in 0..5000_usize) {
        let reducer = Reducer { part_counts: 2..=2, min_len: 99, lookahead: 1 };
        let list = &reduce_ranges(&reducer, &[5000], |_, items| items.contains(&required))[0];
        prop_assert!(list.len() == 99 && list.contains(&required));
    }
}
