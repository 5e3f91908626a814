//! Lets a run that may have timed out because of contention be repeated alone.

use std::collections::{BTreeSet, HashMap};
use std::mem::DropGuard;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use crate::sys::lock_mutex;

/// A *task* is one or more consecutive runs on one thread. Once a task needs a rerun, it is
/// exclusive until it ends. Exclusive tasks take turns in the order in which they started.
#[derive(Default)]
pub(super) struct RunGate {
    state: Mutex<GateState>,
    wakeup: Condvar,
}

#[derive(Default)]
struct GateState {
    /// The number of tasks that have started. Its value at the start of a task is the task's ID.
    started_count: u64,
    task_ids: HashMap<ThreadId, u64>,
    /// The number of first attempts in progress.
    attempt_count: usize,
    /// The IDs of the exclusive tasks. Unless it is empty, only the first may start a run.
    exclusive_ids: BTreeSet<u64>,
}

impl RunGate {
    /// Calls `run_task` with the ID of this thread's task. Starts that task if there is none.
    ///
    /// If many tasks hang, the oldest thus finishes first, and can end the search before the others
    /// have waited for their timeouts.
    pub(super) fn with_task<T>(&self, run_task: impl FnOnce(u64) -> T) -> T {
        let thread_id = thread::current().id();
        let mut state = lock_mutex(&self.state);
        if let Some(&id) = state.task_ids.get(&thread_id) {
            drop(state);
            return run_task(id);
        }
        let id = state.started_count;
        state.started_count += 1;
        state.task_ids.insert(thread_id, id);
        drop(state);
        let _end_task = DropGuard::new((), |()| {
            self.update_state(|state| {
                state.task_ids.remove(&thread_id);
                state.exclusive_ids.remove(&id);
            });
        });
        run_task(id)
    }

    /// Calls `try_run`, concurrently with other runs. If it returns `None`, waits for those runs to
    /// end, and calls `rerun` alone.
    pub(super) fn run_or_rerun_alone<T>(
        &self,
        try_run: impl FnOnce() -> Option<T>,
        rerun: impl FnOnce() -> T,
    ) -> T {
        self.with_task(|id| {
            let is_next_in_queue =
                |state: &GateState| state.exclusive_ids.first().is_none_or(|&first| first == id);
            self.wait_until(is_next_in_queue).attempt_count += 1;
            let end_attempt =
                DropGuard::new((), |()| self.update_state(|state| state.attempt_count -= 1));
            if let Some(result) = try_run() {
                return result;
            }
            self.update_state(|state| _ = state.exclusive_ids.insert(id));
            drop(end_attempt);
            drop(self.wait_until(|state| state.attempt_count == 0 && is_next_in_queue(state)));
            rerun()
        })
    }

    fn update_state(&self, update: impl FnOnce(&mut GateState)) {
        update(&mut lock_mutex(&self.state));
        self.wakeup.notify_all();
    }

    fn wait_until(&self, condition: impl Fn(&GateState) -> bool) -> MutexGuard<'_, GateState> {
        self.wakeup
            .wait_while(lock_mutex(&self.state), |state| !condition(state))
            .unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests;
