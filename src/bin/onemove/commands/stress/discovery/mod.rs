//! Finds the solvers that the command line names.

// Each group imports only from the groups below it.
pub mod script_modules;
pub mod solvers;

mod directories;

pub mod submission;

mod file_types;
mod source_text;

pub use directories::has_source_files;
