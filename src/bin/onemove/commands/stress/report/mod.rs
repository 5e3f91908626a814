//! The result for each solver, and its text, table and JSON formats.

// Each group of modules imports only from the groups below it.
pub mod json;
pub mod table;

pub mod text;

mod groups;

mod layout;
pub mod record;
