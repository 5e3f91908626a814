//! The shrink phase: minimises one failure, or groups all failures of a search.

// Each group of modules imports only from the groups below it.
mod grouping;

mod triage;

mod shrinker;

mod boards;
mod candidates;

pub(super) use grouping::group_failures;
pub(super) use triage::Triage;
