//! Finds the solvers that the command line names.

// Each group imports only from the groups below it.
pub mod helper_files;
pub mod solvers;

mod directories;

pub mod candidate;

pub mod file_types;

pub use directories::has_source_files;
