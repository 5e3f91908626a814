//! Text and JSON output that several commands share.

pub mod json;
pub mod messages;
