//! A solver that is a Rust function.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Display};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use fragile::Fragile;

use super::{RunLimits, Solver};
use crate::chess::Case;
use crate::stress::batch::Batch;
use crate::stress::report::{Run, Verdict};

/// A function that is only called on the thread that wrapped it, so that it need not be `Send`. A
/// call on any other thread panics.
pub(crate) type LocalFunction<F> = Fragile<RefCell<F>>;

/// A function that returns the capture count of one case.
pub(crate) struct CaseFunction<'a, F> {
    pub(crate) function: LocalFunction<F>,
    pub(crate) observer: Option<&'a dyn RunObserver>,
}

/// A function from input text to output text.
pub(crate) struct TextFunction<'a, F> {
    pub(crate) function: LocalFunction<F>,
    pub(crate) observer: Option<&'a dyn RunObserver>,
}

/// A wrapper around each run of a function. The runs of one function never overlap.
pub(crate) trait RunObserver: Sync {
    /// Calls `execute`, which performs `active_run` on this thread, and returns its result.
    fn observe_run(&self, active_run: &Arc<ActiveRun>, execute: &dyn Fn() -> Run) -> Run;
}

/// A run in progress. Other threads and signal handlers can read it, because it has no locks.
pub(crate) struct ActiveRun {
    pub(crate) batch: Batch,
    /// The argument of a [`TextFunction`]. `None` for a [`CaseFunction`].
    pub(crate) text: Option<String>,
    /// The index in `batch` of the argument of a [`CaseFunction`]. Always 0 for a [`TextFunction`].
    pub(crate) case_index: AtomicUsize,
}

impl ActiveRun {
    fn new(batch: &Batch, text: Option<String>) -> Arc<Self> {
        Arc::new(Self { batch: batch.clone(), text, case_index: AtomicUsize::new(0) })
    }
}

impl<N: Display, F: FnMut(&Case) -> N> Solver for CaseFunction<'_, F> {
    fn run_batch(&self, batch: &Batch, limits: RunLimits) -> io::Result<Option<Run>> {
        let active_run = ActiveRun::new(batch, None);
        let mut function = self.function.get().borrow_mut();
        let run = run_with_observer(&active_run, self.observer, &mut |stdout| {
            for (index, (_, case)) in batch.cases.iter().enumerate() {
                if (limits.is_cancelled)() {
                    break;
                }
                active_run.case_index.store(index, Relaxed);
                let _ = writeln!(stdout, "Case #{}: {}", index + 1, function(case));
            }
        });
        Ok((!(limits.is_cancelled)()).then_some(run))
    }
}

impl<F: FnMut(&str) -> String> Solver for TextFunction<'_, F> {
    fn run_batch(&self, batch: &Batch, _: RunLimits) -> io::Result<Option<Run>> {
        let active_run = ActiveRun::new(batch, Some(batch.input()));
        let input = active_run.text.as_deref().unwrap_or_default();
        let mut function = self.function.get().borrow_mut();
        Ok(Some(run_with_observer(&active_run, self.observer, &mut |stdout| {
            let _ = stdout.write_str(&function(input));
        })))
    }
}

/// Performs `active_run` by calling `write_output`, inside `observer` if there is one.
fn run_with_observer(
    active_run: &Arc<ActiveRun>,
    observer: Option<&dyn RunObserver>,
    write_output: &mut dyn FnMut(&mut fmt::Formatter),
) -> Run {
    let write_output = RefCell::new(write_output);
    let execute = || run_catching_panic(&|stdout| write_output.borrow_mut()(stdout));
    observer.map_or_else(execute, |observer| observer.observe_run(active_run, &execute))
}

/// Calls `write_output` with the run's output, and records a panic as a crash.
fn run_catching_panic(write_output: &dyn Fn(&mut fmt::Formatter)) -> Run {
    let mut run = Run::default();
    let started = Instant::now();
    let panic = Cell::new(None);
    let output = fmt::from_fn(|stdout| {
        panic.set(catch_unwind(AssertUnwindSafe(|| write_output(stdout))).err());
        Ok(())
    });
    // The writer of `format!` is precompiled with optimisations. `write!` to a `Vec` or a `String`
    // is compiled in the caller's profile, and takes several times as long in `cargo test`.
    run.stdout = format!("{output}").into();
    if let Some(panic) = panic.take() {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied());
        run.stderr = message.unwrap_or_default().into();
        run.verdict = Verdict::Crash;
        run.ending = Some(Run::PANIC_STATUS.into());
    }
    run.time = started.elapsed();
    run
}
