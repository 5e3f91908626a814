//! Reports the argument of a call that cannot end in a verdict, because it hangs or aborts.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::panic::Location;
use std::{env, fs};

use arrayvec::ArrayVec;

use super::os::{self, SignalSafePath};
use super::panic_hook::{CapturedPanic, for_each_captured_panic};
use super::seed::Seed;
use crate::render::escape_path;
use crate::stress::solver::ActiveRun;

/// The length in bytes at which a report is truncated.
const MAX_REPORT_LEN: usize = 4096;

/// The reporter of one assertion. Everything that needs an allocation is prepared in advance.
pub(super) struct CallReporter {
    assertion: &'static Location<'static>,
    seed: Seed,
    /// Where the input of a text solver is saved. The file exists only after a report, and only
    /// until the assertion returns or panics.
    input_path: SignalSafePath,
    escaped_input_path: String,
}

impl CallReporter {
    pub(super) fn new(assertion: &'static Location<'static>, seed: Seed) -> Self {
        let random_id = RandomState::new().hash_one(());
        let path = env::temp_dir().join(format!("onemove-{random_id:016x}.in"));
        let escaped_input_path = escape_path(&path);
        Self { assertion, seed, input_path: SignalSafePath::new(path), escaped_input_path }
    }

    /// Prints `event`, the argument of call `case_index` of `run`, and the seed, bypassing the test
    /// harness's output capture. It is async-signal-safe: it neither allocates nor locks.
    pub(super) fn report_call(&self, event: &str, run: &ActiveRun, case_index: usize) {
        // A single write keeps the reports of concurrent tests from interleaving.
        let mut report = ArrayVec::<u8, MAX_REPORT_LEN>::new();
        let _ = self.write_report(&mut report, event, run, case_index);
        let _ = os::write_stderr(&report);
    }

    fn write_report(
        &self,
        report: &mut impl Write,
        event: &str,
        run: &ActiveRun,
        case_index: usize,
    ) -> io::Result<()> {
        writeln!(report, "\nonemove: the solver tested at {} {event}", self.assertion)?;
        if let Some(text) = &run.text {
            let path = &self.escaped_input_path;
            match self.input_path.replace_file(text.as_bytes()) {
                Ok(()) => writeln!(report, "Input file: {path}")?,
                // Formatting the error itself would allocate.
                Err(error) => {
                    writeln!(report, "Cannot save the input to {path}: {}", error.kind())?
                }
            }
        } else if let Some((_, case)) = run.batch.cases.get(case_index) {
            write!(report, "Case:")?;
            case.pieces().iter().try_for_each(|piece| write!(report, " {piece}"))?;
            writeln!(report)?;
        }
        writeln!(report, "{}", self.seed)?;
        // A panic that cannot unwind aborts, and the hook has suppressed its message.
        for_each_captured_panic(|CapturedPanic { location, message }| {
            let _ = writeln!(report, "Panic at {location}: {message:?}");
        });
        Ok(())
    }
}

impl Drop for CallReporter {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.input_path.as_path());
    }
}
