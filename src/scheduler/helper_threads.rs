//! Helper threads, borrowed from the current rayon pool.
//!
//! `rayon::scope` waits for every closure spawned in it, including those that have not started. It
//! therefore deadlocks if all of the pool's threads are blocked on the caller. This module waits
//! only for helpers that have started; a helper that starts after the caller has finished does
//! nothing.

use std::any::Any;
use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, RwLock};

use crate::sys::lock_mutex;

type HelperFn<'a> = dyn Fn(&HelperSpawner) + Sync + 'a;

/// A handle for spawning helpers on the current rayon pool.
#[derive(Clone)]
pub(super) struct HelperSpawner(Arc<SharedState>);

struct SharedState {
    /// The function that helpers run, or `None` once the caller has finished. Each helper holds a
    /// read lock while it runs.
    helper_fn: RwLock<Option<&'static HelperFn<'static>>>,
    /// The payload of a helper's panic, which is resumed on the calling thread.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

/// Returns the size of the current rayon pool, which this starts if it is the global pool. Returns
/// 1 if its threads cannot be created, where rayon would panic, so that no helper is spawned.
pub(super) fn get_pool_size() -> usize {
    // The error for a pool that is already running has no source.
    static HAS_GLOBAL_POOL: LazyLock<bool> = LazyLock::new(|| {
        rayon::ThreadPoolBuilder::new()
            .build_global()
            .err()
            .is_none_or(|error| error.source().is_none())
    });
    if rayon::current_thread_index().is_some() || *HAS_GLOBAL_POOL {
        rayon::current_num_threads()
    } else {
        1
    }
}

/// Runs `caller_fn` on this thread. Each call to [`HelperSpawner::spawn_helper`] runs `helper_fn`
/// on a pool thread, if one becomes available before `caller_fn` returns.
pub(super) fn run_with_helpers(helper_fn: &HelperFn, caller_fn: impl FnOnce(&HelperSpawner)) {
    // SAFETY: the transmute only extends the lifetime. Helpers use the reference only while they
    // hold the read lock, and it is cleared under the write lock below, even if `caller_fn` panics.
    let helper_fn =
        unsafe { std::mem::transmute::<&HelperFn, &'static HelperFn<'static>>(helper_fn) };
    let spawner = HelperSpawner(Arc::new(SharedState {
        helper_fn: RwLock::new(Some(helper_fn)),
        panic: None.into(),
    }));
    let result = catch_unwind(AssertUnwindSafe(|| caller_fn(&spawner)));
    *spawner.0.helper_fn.write().unwrap_or_else(PoisonError::into_inner) = None;

    if let Some(panic) = result.err().or(lock_mutex(&spawner.0.panic).take()) {
        resume_unwind(panic);
    }
}

impl HelperSpawner {
    pub(super) fn spawn_helper(&self) {
        let spawner = self.clone();
        rayon::spawn(move || {
            // `try_read` fails only after the caller has finished.
            if let Ok(guard) = spawner.0.helper_fn.try_read()
                && let Some(helper_fn) = *guard
                && let Err(panic) = catch_unwind(AssertUnwindSafe(|| helper_fn(&spawner)))
            {
                *lock_mutex(&spawner.0.panic) = Some(panic);
            }
        });
    }
}
