//! The results of a stress test: single runs, the overall outcome, and the text report.

pub(crate) mod crash;
mod failures;
mod finding;
mod outcome;
mod peak_memory;
mod run;
pub(crate) mod text;

pub(super) use crash::{escape_text, is_stack_overflow, parse_crash_signature};
pub use failures::{CaseLocation, EarlyStop, FailureGroup, Failures};
pub use finding::{Finding, Shrinking};
pub use outcome::{CheckedBuild, Coverage, Outcome, Share, UnexplainedRun};
pub use peak_memory::PeakMemory;
pub(super) use run::AnswerError;
pub use run::{Build, Run, Verdict};
