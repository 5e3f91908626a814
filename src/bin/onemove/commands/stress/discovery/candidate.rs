//! The result of discovery: the rows of the results table.

use std::path::{Path, PathBuf};

use onemove::stress::Program;

use crate::status::Status;

/// A solver to test or a skipped path. Each is one row of the results table.
pub enum Candidate {
    Solver {
        program: Box<Program>,
        /// The directory argument below which the source was found, or `None` if it is an argument
        /// itself.
        root: Option<PathBuf>,
    },
    Skipped {
        path: PathBuf,
        reason: String,
        status: Status,
    },
}

impl Candidate {
    pub fn new_skipped(path: &Path, reason: impl Into<String>, status: Status) -> Self {
        Self::Skipped { path: path.to_owned(), reason: reason.into(), status }
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Solver { program, .. } => Path::new(&program.path),
            Self::Skipped { path, .. } => path,
        }
    }
}
