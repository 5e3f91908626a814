//! Tests of the library's public API.

#[expect(dead_code, reason = "shared with the CLI tests")]
#[path = "../cli/assertions.rs"]
mod assertions;
mod helpers;
mod oracle;

mod check;
mod compression;
mod concurrency;
mod directory;
mod extract;
mod generate;
#[cfg(feature = "proptest")]
mod guide;
mod parse;
mod rules;
mod stats;
mod stress_failures;
mod stress_search;
mod traps;
mod validate;
