//! Finds and opens input files, and writes output files atomically.

// Each group of modules imports only from the groups below it.
pub mod output;
pub mod parts;

pub mod target;

pub mod inputs;

pub mod paths;
pub mod pipes;

pub mod fifos;
pub mod staging;
