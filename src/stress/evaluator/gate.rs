//! Lets a run that may have timed out because of contention be repeated alone.

use std::collections::BTreeSet;
use std::mem::DropGuard;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::sys::lock_mutex;

#[derive(Default)]
pub(super) struct RunGate {
    state: Mutex<GateState>,
    wakeup: Condvar,
}

#[derive(Default)]
struct GateState {
    /// The number of runs that have started. Its value at the start of a run is the run's ID.
    started_count: u64,
    /// The IDs of the concurrent runs in progress.
    concurrent_ids: BTreeSet<u64>,
    /// The IDs of the runs whose rerun is waiting or in progress. No run starts unless it is empty.
    exclusive_ids: BTreeSet<u64>,
}

impl RunGate {
    /// Calls `try_run`, concurrently with other runs. If it returns `None`, waits for those runs to
    /// end, and calls `rerun` alone. Reruns take place in the order in which their runs started.
    pub(super) fn run_or_rerun_alone<T>(
        &self,
        try_run: impl FnOnce() -> Option<T>,
        rerun: impl FnOnce() -> T,
    ) -> T {
        let mut state = self.wait_until(|state| state.exclusive_ids.is_empty());
        let id = state.started_count;
        state.started_count += 1;
        state.concurrent_ids.insert(id);
        drop(state);
        let _unregister = DropGuard::new((), |()| {
            let mut state = lock_mutex(&self.state);
            state.concurrent_ids.remove(&id);
            state.exclusive_ids.remove(&id);
            self.wakeup.notify_all();
        });
        if let Some(result) = try_run() {
            return result;
        }

        let mut state = lock_mutex(&self.state);
        state.concurrent_ids.remove(&id);
        state.exclusive_ids.insert(id);
        drop(state);
        self.wakeup.notify_all();
        drop(self.wait_until(|state| {
            state.concurrent_ids.is_empty() && state.exclusive_ids.first() == Some(&id)
        }));
        rerun()
    }

    fn wait_until(&self, condition: impl Fn(&GateState) -> bool) -> MutexGuard<'_, GateState> {
        self.wakeup
            .wait_while(lock_mutex(&self.state), |state| !condition(state))
            .unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests;
