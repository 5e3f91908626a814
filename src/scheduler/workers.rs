//! The worker loop, and the state that the workers of one pipeline share.

use std::collections::BTreeMap;
use std::mem::DropGuard;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::helper_threads::{HelperSpawner, get_pool_size, run_with_helpers};
use super::{ClaimFn, ClaimResult, Pipeline, Stage};
use crate::sys::lock_mutex;

/// How long an idle worker polls for work before it blocks or returns to the pool. Most waits are
/// shorter than the wakeup latency of a sleeping thread.
const SPIN_DURATION: Duration = Duration::from_micros(100);

pub(super) fn run_pipeline<T: Default + Send, E: Send>(
    Pipeline { claim, stages, tasks_per_worker }: Pipeline<T, E>,
    max_workers: NonZeroUsize,
) -> Option<E> {
    let state = SchedulerState {
        claim_state: ClaimState::Open(0),
        in_flight: 0,
        next_sequence: vec![0; stages.len()],
        blocked: BTreeMap::new(),
        ready: BTreeMap::new(),
        free_payloads: Vec::new(),
        helper_count: 0,
        is_caller_idle: false,
        is_stopped: false,
        break_value: None,
    };
    let scheduler = Scheduler {
        claim,
        stages,
        tasks_per_worker,
        max_workers,
        state: state.into(),
        wakeup: Condvar::new(),
    };
    run_with_helpers(&|spawner| scheduler.run_helper_thread_loop(spawner), |spawner| {
        scheduler.run_calling_thread_loop(spawner)
    });
    lock_mutex(&scheduler.state).break_value.take()
}

/// The zero-based index of a task in claim order.
type SequenceNumber = u64;

/// A claimed unit of work that has stages left to run.
struct Task<T> {
    payload: Box<T>,
    sequence: SequenceNumber,
    next_stage: usize,
}

enum ClaimState {
    /// The task with this sequence number can be claimed.
    Open(SequenceNumber),
    /// A worker is running the claim function.
    Busy,
    Exhausted,
}

struct SchedulerState<T, E> {
    claim_state: ClaimState,
    /// The number of tasks that have been claimed but not completed.
    in_flight: usize,
    /// For each ordered stage, the sequence number of the task that must run it next.
    next_sequence: Vec<SequenceNumber>,
    /// Tasks that are waiting for their predecessor to complete an ordered stage.
    blocked: BTreeMap<SequenceNumber, Task<T>>,
    /// Previously blocked tasks that can now run.
    ready: BTreeMap<SequenceNumber, Task<T>>,
    /// Payloads of completed tasks. Reused in LIFO order, since the latest is most likely to be
    /// cached.
    free_payloads: Vec<Box<T>>,
    /// The number of helpers that have been spawned and have not exited.
    helper_count: usize,
    is_caller_idle: bool,
    /// Whether a stage has returned `Break` or a worker has panicked.
    is_stopped: bool,
    break_value: Option<E>,
}

impl<T, E> SchedulerState<T, E> {
    fn is_finished(&self) -> bool {
        self.is_stopped || matches!(self.claim_state, ClaimState::Exhausted) && self.in_flight == 0
    }
}

type StateGuard<'a, T, E> = MutexGuard<'a, SchedulerState<T, E>>;

/// The stages and state that the workers of one pipeline share.
struct Scheduler<'a, T, E> {
    claim: Mutex<Box<ClaimFn<'a, T>>>,
    stages: Vec<Stage<'a, T, E>>,
    tasks_per_worker: usize,
    max_workers: NonZeroUsize,
    state: Mutex<SchedulerState<T, E>>,
    /// Wakes the calling thread when it is idle.
    wakeup: Condvar,
}

impl<T: Default, E> Scheduler<'_, T, E> {
    /// Processes tasks on the calling thread until the pipeline finishes, blocking while none is
    /// runnable.
    fn run_calling_thread_loop(&self, spawner: &HelperSpawner) {
        loop {
            let mut state = self.process_tasks(spawner);
            if state.is_finished() {
                return;
            }
            state.is_caller_idle = true;
            drop(self.wakeup.wait(state).unwrap_or_else(PoisonError::into_inner));
        }
    }

    /// Processes tasks on a helper thread until none is runnable.
    fn run_helper_thread_loop(&self, spawner: &HelperSpawner) {
        let mut state = self.process_tasks(spawner);
        state.helper_count -= 1;
        if state.is_finished() {
            self.wakeup.notify_one();
        }
    }

    /// Processes tasks until none is runnable, preferring the oldest ready task to claiming a new
    /// one. Returns the state guard, so that the caller cannot miss a wakeup.
    fn process_tasks(&self, spawner: &HelperSpawner) -> StateGuard<'_, T, E> {
        // A panicking worker never completes its task, so no thread may be left waiting for it.
        let _stop_on_panic = DropGuard::new((), |()| {
            if thread::panicking() {
                lock_mutex(&self.state).is_stopped = true;
                self.wakeup.notify_one();
            }
        });
        let mut idle_since = None;
        loop {
            let mut state = lock_mutex(&self.state);
            let task = if state.is_finished() {
                return state;
            } else if let Some((_, task)) = state.ready.pop_first() {
                self.wake_worker(state, spawner);
                Some(task)
            } else if let Some(sequence) = self.get_claimable_sequence(&state) {
                self.claim_task(state, sequence, spawner)
            } else if idle_since.get_or_insert_with(Instant::now).elapsed() < SPIN_DURATION {
                drop(state);
                thread::yield_now();
                continue;
            } else {
                return state;
            };
            idle_since = None;
            if let Some(task) = task
                && let ControlFlow::Break(break_value) = self.run_stages(task, spawner)
            {
                let mut state = lock_mutex(&self.state);
                state.is_stopped = true;
                state.break_value = Some(break_value);
            }
        }
    }

    /// Returns the next task's sequence number, unless the in-flight limit is reached, another
    /// worker is claiming, or no tasks remain.
    fn get_claimable_sequence(&self, state: &SchedulerState<T, E>) -> Option<SequenceNumber> {
        let ClaimState::Open(sequence) = state.claim_state else { return None };
        let has_capacity = state.in_flight == 0
            || state.in_flight < self.tasks_per_worker * self.get_worker_limit();
        has_capacity.then_some(sequence)
    }

    fn claim_task(
        &self,
        mut state: StateGuard<T, E>,
        sequence: SequenceNumber,
        spawner: &HelperSpawner,
    ) -> Option<Task<T>> {
        state.claim_state = ClaimState::Busy;
        let mut payload = state.free_payloads.pop().unwrap_or_default();
        drop(state);
        let claimed = lock_mutex(&self.claim)(&mut payload);

        let mut state = lock_mutex(&self.state);
        state.claim_state = match claimed {
            ClaimResult::Next => ClaimState::Open(sequence + 1),
            ClaimResult::Last | ClaimResult::Exhausted => ClaimState::Exhausted,
        };
        if claimed == ClaimResult::Exhausted {
            return None;
        }
        state.in_flight += 1;
        self.wake_worker(state, spawner);
        Some(Task { payload, sequence, next_stage: 0 })
    }

    /// Runs the remaining stages of `task`, until it completes or blocks at an ordered stage.
    fn run_stages(&self, mut task: Task<T>, spawner: &HelperSpawner) -> ControlFlow<E> {
        while let Some(stage) = self.stages.get(task.next_stage) {
            match stage {
                Stage::Parallel(stage) => stage(&mut task.payload),
                Stage::Ordered(stage) => {
                    let mut state = lock_mutex(&self.state);
                    if state.next_sequence[task.next_stage] != task.sequence {
                        state.blocked.insert(task.sequence, task);
                        return ControlFlow::Continue(());
                    }
                    drop(state);
                    lock_mutex(stage)(&mut task.payload)?;
                    self.advance_stage(task.next_stage, task.sequence + 1, spawner);
                }
            }
            task.next_stage += 1;
        }
        let mut state = lock_mutex(&self.state);
        state.in_flight -= 1;
        state.free_payloads.push(task.payload);
        ControlFlow::Continue(())
    }

    /// Allows task `sequence` to run the ordered stage `stage_index`, and unblocks it if it is
    /// waiting there.
    fn advance_stage(&self, stage_index: usize, sequence: SequenceNumber, spawner: &HelperSpawner) {
        let mut state = lock_mutex(&self.state);
        state.next_sequence[stage_index] = sequence;
        if state.blocked.get(&sequence).is_some_and(|task| task.next_stage == stage_index)
            && let Some(task) = state.blocked.remove(&sequence)
        {
            state.ready.insert(sequence, task);
            self.wake_worker(state, spawner);
        }
    }

    /// Wakes the calling thread or spawns a helper, if a task is ready or can be claimed.
    fn wake_worker(&self, mut state: StateGuard<T, E>, spawner: &HelperSpawner) {
        if state.ready.is_empty() && self.get_claimable_sequence(&state).is_none() {
            return;
        }
        if state.is_caller_idle {
            state.is_caller_idle = false;
            self.wakeup.notify_one();
        } else if state.helper_count + 1 < self.get_worker_limit() {
            state.helper_count += 1;
            drop(state);
            spawner.spawn_helper();
        }
    }

    /// Returns `max_workers`, capped at the size of the rayon pool. Querying that size starts the
    /// global pool, so a pipeline with one task or one worker never queries it.
    fn get_worker_limit(&self) -> usize {
        match self.max_workers.get() {
            1 => 1,
            max_workers => max_workers.min(get_pool_size()),
        }
    }
}
