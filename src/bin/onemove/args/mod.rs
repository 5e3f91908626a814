//! The options that several commands share.

pub mod execution;
pub mod read;
pub mod recipe;
pub mod values;
