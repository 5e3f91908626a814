//! The scheduler for all parallel work. Tasks pass through a [`Pipeline`] of stages, each of which is
//! either parallel or ordered. A task is a chunk of text in a bulk operation, or one solver run in
//! a stress test.
//!
//! A worker claims a task and runs its stages consecutively, so that its data stays in one core's
//! cache. If the task reaches an ordered stage before its predecessor has completed that stage, the
//! worker marks it as blocked and looks for other work. The worker that completes the predecessor
//! marks the task as ready. A slow task therefore stalls no worker until the limit on in-flight
//! tasks is reached. That limit bounds memory use.
//!
//! The workers are the calling thread, which can complete the pipeline alone, and helpers from the
//! current rayon pool. A helper is spawned when there is surplus work, and returns to the pool when
//! there is none. Only the calling thread ever waits for another worker, so a busy pool cannot
//! cause a deadlock.

mod helper_threads;
#[cfg(test)]
mod tests;
mod workers;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::Mutex;

/// The result of a pipeline's claim function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ClaimResult {
    /// The payload holds the next task. More may follow.
    Next,
    /// The payload holds the last task. A pipeline with only this task runs entirely on the calling
    /// thread.
    Last,
    /// The payload holds no task: the previous task was the last.
    Exhausted,
}

const DEFAULT_TASKS_PER_WORKER: usize = 2;

/// A source of tasks and the stages that process them. `T` is a task's payload, whose buffers are
/// reused for later tasks. `E` is the value with which a stage can stop the pipeline early.
pub(crate) struct Pipeline<'a, T, E> {
    claim: Mutex<Box<ClaimFn<'a, T>>>,
    stages: Vec<Stage<'a, T, E>>,
    /// The maximum number of in-flight tasks per worker.
    tasks_per_worker: usize,
}

type ClaimFn<'a, T> = dyn FnMut(&mut T) -> ClaimResult + Send + 'a;
type OrderedStageFn<'a, T, E> = dyn FnMut(&mut T) -> ControlFlow<E> + Send + 'a;

enum Stage<'a, T, E> {
    Parallel(Box<dyn Fn(&mut T) + Sync + 'a>),
    Ordered(Mutex<Box<OrderedStageFn<'a, T, E>>>),
}

impl<'a, T: Default + Send, E: Send> Pipeline<'a, T, E> {
    /// Creates a pipeline with no stages. `claim` is called sequentially to initialize the payload
    /// of each task.
    pub(crate) fn new(claim: impl FnMut(&mut T) -> ClaimResult + Send + 'a) -> Self {
        Self {
            claim: Mutex::new(Box::new(claim)),
            stages: Vec::new(),
            tasks_per_worker: DEFAULT_TASKS_PER_WORKER,
        }
    }

    /// Allows `tasks_per_worker` in-flight tasks per worker. If tasks differ widely in duration, the
    /// short ones otherwise reach the limit behind a long one, and leave workers idle.
    pub(crate) fn with_tasks_per_worker(self, tasks_per_worker: usize) -> Self {
        Self { tasks_per_worker, ..self }
    }

    /// Appends a `stage` that can process several tasks concurrently, in any order.
    pub(crate) fn with_parallel_stage(mut self, stage: impl Fn(&mut T) + Sync + 'a) -> Self {
        self.stages.push(Stage::Parallel(Box::new(stage)));
        self
    }

    /// Appends a `stage` that processes one task at a time, in claim order.
    pub(crate) fn with_ordered_stage(self, mut stage: impl FnMut(&mut T) + Send + 'a) -> Self {
        self.with_stopping_stage(move |payload| {
            stage(payload);
            ControlFlow::Continue(())
        })
    }

    /// Appends an ordered `stage` that can stop the pipeline by returning `Break`. It must be the
    /// last ordered stage, so that all earlier tasks are complete when it breaks and the result is
    /// independent of the worker count.
    pub(crate) fn with_stopping_stage(
        mut self,
        stage: impl FnMut(&mut T) -> ControlFlow<E> + Send + 'a,
    ) -> Self {
        self.stages.push(Stage::Ordered(Mutex::new(Box::new(stage))));
        self
    }

    /// Runs the pipeline on up to `max_workers` threads. Returns the `Break` value, if a stage
    /// stopped it.
    pub(crate) fn run_tasks(self, max_workers: NonZeroUsize) -> Option<E> {
        workers::run_pipeline(self, max_workers)
    }

    /// Appends `last_stage` as an ordered stage, and runs the pipeline on up to `max_workers`
    /// threads. Stops at the first error from `last_stage`, and returns it.
    pub(crate) fn try_run_tasks(
        self,
        max_workers: NonZeroUsize,
        mut last_stage: impl FnMut(&mut T) -> Result<(), E> + Send + 'a,
    ) -> Result<(), E> {
        let pipeline = self.with_stopping_stage(move |payload| match last_stage(payload) {
            Ok(()) => ControlFlow::Continue(()),
            Err(error) => ControlFlow::Break(error),
        });
        pipeline.run_tasks(max_workers).map_or(Ok(()), Err)
    }
}
