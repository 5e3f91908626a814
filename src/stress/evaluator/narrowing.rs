//! *Narrowing* bisects a file to find the case that triggers a crash, an exceeded limit or
//! malformed output. Unlike a wrong answer, such a failure does not identify its case.

use super::{Evaluator, RunResult, Timeout};
use crate::stress::report::{Run, Verdict};

/// The shortest prefix of a file on which the run fails as a whole.
pub(super) struct FailingPrefix {
    /// The run of the prefix. Its last case triggers the failure.
    pub(super) run: Run,
    /// The run of the prefix without its last case, or `None` if the prefix has only one case.
    pub(super) preceding_run: Option<Run>,
}

impl Evaluator<'_> {
    /// Bisects the cases of `run`, which must have [failed as a whole](Run::has_failed_as_whole).
    pub(super) fn find_failing_prefix(&self, run: Run) -> RunResult<FailingPrefix> {
        if run.verdict == Verdict::TimeLimit {
            // Waiting for the full timeout at every step would take minutes for each case.
            let mut prefix = self.bisect_prefix(run.clone(), Timeout::Short)?;
            if prefix.run.batch != run.batch {
                prefix.run = self.run_batch(&prefix.run.batch, run.build, Timeout::Exclusive)?;
            }
            if prefix.run.has_failed_as_whole() {
                return Ok(prefix);
            }
        }
        self.bisect_prefix(run, Timeout::Full)
    }

    fn bisect_prefix(&self, run: Run, timeout: Timeout) -> RunResult<FailingPrefix> {
        let mut prefix = FailingPrefix { run, preceding_run: None };
        let mut passing_len = 0;
        while passing_len + 1 < prefix.run.batch.cases.len() {
            let Run { batch, build, .. } = &prefix.run;
            let len = passing_len.midpoint(batch.cases.len());
            let run = self.run_batch(&batch.select_cases(0..len), *build, timeout)?;
            if run.has_failed_as_whole() {
                prefix.run = run;
            } else {
                passing_len = len;
                prefix.preceding_run = Some(run);
            }
        }
        Ok(prefix)
    }
}
