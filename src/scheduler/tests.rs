//! Tests of task order, early termination, and the limits on workers and in-flight tasks.

use std::assert_matches;
use std::collections::HashSet;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, Mutex};
use std::thread;

use super::DEFAULT_TASKS_PER_WORKER;
use super::{ClaimResult, Pipeline};

const POOL_SIZE: usize = 4;

fn run_in_pool<T: Send>(operation: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(POOL_SIZE).build().unwrap().install(operation)
}

/// Creates a pipeline whose payloads are the numbers in `0..task_count`.
fn create_counting_pipeline<'a, E: Send>(task_count: usize) -> Pipeline<'a, usize, E> {
    let mut numbers = 0..task_count;
    Pipeline::new(move |payload| match numbers.next() {
        Some(number) => {
            *payload = number;
            ClaimResult::Next
        }
        None => ClaimResult::Exhausted,
    })
}

/// Yields `number % 7` times, so that tasks complete out of order.
fn yield_thread_repeatedly(number: &mut usize) {
    (0..*number % 7).for_each(|_| thread::yield_now());
}

#[test]
fn ordered_stages_process_all_tasks_in_sequence() {
    for (max_workers, task_count) in [(1, 50), (2, 0), (2, 1), (3, 500), (99, 500)] {
        let (mut first, mut second) = (Vec::new(), Vec::new());
        let break_value: Option<()> = run_in_pool(|| {
            create_counting_pipeline(task_count)
                .with_parallel_stage(yield_thread_repeatedly)
                .with_ordered_stage(|number| first.push(*number))
                .with_parallel_stage(yield_thread_repeatedly)
                .with_ordered_stage(|number| second.push(*number))
                .run_tasks(max_workers.try_into().unwrap())
        });
        let expected: Vec<usize> = (0..task_count).collect();
        assert_eq!(break_value, None);
        assert_eq!(first, expected);
        assert_eq!(second, expected);
    }
}

#[test]
fn first_break_stops_pipeline_with_bounded_extra_work() {
    for max_workers in [1, 2, 4] {
        let (started_count, mut visited_count) = (AtomicUsize::new(0), 0);
        let break_value = run_in_pool(|| {
            create_counting_pipeline(usize::MAX)
                .with_parallel_stage(|_| _ = started_count.fetch_add(1, SeqCst))
                .with_parallel_stage(yield_thread_repeatedly)
                .with_stopping_stage(|&mut number| {
                    visited_count += 1;
                    if number >= 100 { Break(number) } else { Continue(()) }
                })
                .run_tasks(max_workers.try_into().unwrap())
        });
        assert_eq!(break_value, Some(100));
        assert_eq!(visited_count, 101);
        let max_started = 100 + DEFAULT_TASKS_PER_WORKER * max_workers;
        assert_matches!(started_count.into_inner(), count if count <= max_started);
    }
}

#[test]
fn peak_concurrency_equals_worker_limit() {
    for (max_workers, expected_peak) in [(1, 1), (3, 3), (1024, POOL_SIZE)] {
        let (barrier, running_count, peak) =
            (Barrier::new(expected_peak), AtomicUsize::new(0), AtomicUsize::new(0));
        let stage = |number: &mut usize| {
            peak.fetch_max(running_count.fetch_add(1, SeqCst) + 1, SeqCst);
            if *number < expected_peak {
                barrier.wait();
            }
            yield_thread_repeatedly(number);
            running_count.fetch_sub(1, SeqCst);
        };
        run_in_pool(|| {
            create_counting_pipeline::<()>(200)
                .with_parallel_stage(stage)
                .run_tasks(max_workers.try_into().unwrap())
        });
        assert_eq!(peak.into_inner(), expected_peak);
    }
}

#[test]
fn single_task_runs_on_calling_thread() {
    let threads = Mutex::new(HashSet::new());
    let record_thread = |(): &mut ()| _ = threads.lock().unwrap().insert(thread::current().id());
    Pipeline::<(), ()>::new(|()| ClaimResult::Last)
        .with_parallel_stage(record_thread)
        .with_ordered_stage(record_thread)
        .run_tasks(8.try_into().unwrap());
    assert_eq!(threads.into_inner().unwrap(), [thread::current().id()].into());
}

#[test]
#[should_panic(expected = "panic on a helper thread")]
fn helper_panic_propagates_to_caller() {
    run_in_pool(|| {
        let (caller, barrier) = (thread::current().id(), Barrier::new(2));
        let stage = |number: &mut usize| {
            if *number < 2 {
                barrier.wait();
                assert_eq!(thread::current().id(), caller, "panic on a helper thread");
            }
        };
        create_counting_pipeline::<()>(99)
            .with_parallel_stage(stage)
            .with_ordered_stage(|_| {})
            .run_tasks(2.try_into().unwrap())
    });
}
