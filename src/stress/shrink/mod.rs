//! The shrink phase: minimises one failure, or groups all failures of a search.

// Each module imports only from the modules below it.
mod grouping;

mod triage;

mod shrinker;

mod candidates;

pub(super) use grouping::group_failures;
pub(super) use triage::Triage;
