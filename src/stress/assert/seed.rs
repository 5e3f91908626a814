//! The seed of an assertion, and how to run that seed again.

use std::hash::{BuildHasher, RandomState};
use std::{env, fmt};

const SEED_VARIABLE: &str = "ONEMOVE_SEED";

#[derive(Clone, Copy)]
pub(super) struct Seed {
    pub(super) value: u64,
    /// Whether the test's code sets the seed, so that the environment variable has no effect.
    is_explicit: bool,
}

impl Seed {
    /// Returns `configured_seed`, or the seed from the environment if it is the default, 0.
    pub(super) fn select(configured_seed: u64) -> Result<Self, String> {
        let is_explicit = configured_seed != 0;
        let value = match env::var_os(SEED_VARIABLE).filter(|_| !is_explicit) {
            None => configured_seed,
            Some(text) if text == "random" => RandomState::new().hash_one(()),
            Some(text) => text.to_string_lossy().parse().map_err(|_| {
                format!("invalid {SEED_VARIABLE} {text:?}: expected `random` or an integer from 0 to {}", u64::MAX)
            })?,
        };
        Ok(Self { value, is_explicit })
    }
}

impl fmt::Display for Seed {
    /// Formats the last two lines of a report. It is async-signal-safe.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.value;
        writeln!(f, "Seed: {value}")?;
        if self.is_explicit {
            write!(f, "Rerun: with `seed: {value}` in the test's `Hunt`")
        } else if cfg!(windows) {
            write!(f, "Rerun: $env:{SEED_VARIABLE}={value}; cargo test")
        } else {
            write!(f, "Rerun: {SEED_VARIABLE}={value} cargo test")
        }
    }
}
