//! A pool of items that are expensive to create, for reuse by concurrent runs.

use std::io;
use std::sync::Mutex;

use crate::sys::lock_mutex;

/// Holds at most as many items as were ever in use at the same time.
pub(super) struct Pool<T> {
    idle_items: Mutex<Vec<T>>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { idle_items: Mutex::default() }
    }
}

impl<T> Pool<T> {
    /// Calls `use_item` with an idle item, or with a new one from `create`. The item then returns
    /// to the pool as it is, even after an error.
    pub(super) fn with_item<R>(
        &self,
        create: impl FnOnce() -> io::Result<T>,
        use_item: impl FnOnce(&mut T) -> io::Result<R>,
    ) -> io::Result<R> {
        let idle_item = lock_mutex(&self.idle_items).pop();
        let mut item = idle_item.map_or_else(create, Ok)?;
        let result = use_item(&mut item);
        lock_mutex(&self.idle_items).push(item);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn item_is_created_only_if_none_is_idle() {
        let pool = Pool::default();
        let get_item = |new_item| pool.with_item(|| Ok(new_item), |item| Ok(*item));
        assert_eq!(get_item(1).unwrap(), 1);
        assert_eq!(get_item(2).unwrap(), 1);
        let nested = pool.with_item(|| Ok(3), |outer| Ok([*outer, get_item(4)?]));
        assert_eq!(nested.unwrap(), [1, 4]);
    }
}
