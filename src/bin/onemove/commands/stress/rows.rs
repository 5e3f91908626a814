//! Computes the rows for several solvers in order, and classifies the sources of a directory by
//! their results.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use onemove::__private::escape_path;
use onemove::stress::BuildError;

use super::args::Args;
use super::discovery::candidate::Candidate;
use super::discovery::helper_files;
use super::report::record::{SolverRecord, SolverResult, StressError};
use super::run::{save_record, test_solver};
use crate::signals;
use crate::status::Status;

pub struct Rows<'a> {
    args: &'a Args,
    candidates: &'a [Candidate],
    seed: u64,
    /// The records of the candidates that have been tested but not reported, by index. A row may
    /// depend on the result of a later candidate.
    pending_records: HashMap<usize, SolverRecord>,
    /// For each tested candidate, whether it is *passive*: it has no entry point, or is silent.
    is_passive: Vec<Option<bool>>,
}

impl<'a> Rows<'a> {
    pub fn new(args: &'a Args, candidates: &'a [Candidate], seed: u64) -> Self {
        let is_passive = vec![None; candidates.len()];
        Self { args, candidates, seed, pending_records: HashMap::new(), is_passive }
    }

    /// Returns the record of the candidate at `index`, and saves its failure. Call it once for each
    /// index.
    pub fn compute_record(&mut self, index: usize) -> anyhow::Result<SolverRecord> {
        let is_passive = self.test_candidate(index)?;
        let mut record = self.pending_records.remove(&index).expect("each row is computed once");
        if is_passive && let Candidate::Solver { root: Some(root), .. } = &self.candidates[index] {
            let has_entry_point = matches!(record.result, SolverResult::Completed(_));
            let behaviour = if has_entry_point { "prints nothing" } else { "has no entry point" };
            if let Some(solver) = self.find_solver_for_helper(&record.solver, root)? {
                let reason =
                    format!("a helper: it {behaviour}, and {} is a solver", escape_path(solver));
                record.result = SolverResult::Skipped { reason, status: Status::Success };
            } else if !has_entry_point {
                let reason = format!("{behaviour}, and is not the helper of a solver");
                record.result = SolverResult::Skipped { reason, status: Status::Error };
            }
        }
        save_record(self.args, &mut record);
        Ok(record)
    }

    /// Returns a solver that makes the passive source `path` below `root` a helper file, if any.
    fn find_solver_for_helper(
        &mut self,
        path: &Path,
        root: &Path,
    ) -> anyhow::Result<Option<PathBuf>> {
        let neighbours = helper_files::list_neighbours(path, root);
        if helper_files::is_used(path, root, &neighbours) {
            for neighbour in neighbours {
                let index = self.candidates.iter().position(|candidate| {
                    matches!(candidate, Candidate::Solver { .. }) && candidate.path() == neighbour
                });
                if let Some(index) = index
                    && !self.test_candidate(index)?
                {
                    return Ok(Some(neighbour));
                }
            }
        }
        Ok(None)
    }

    /// Tests the candidate at `index`, unless that has been done. Returns whether it is passive.
    fn test_candidate(&mut self, index: usize) -> anyhow::Result<bool> {
        if let Some(is_passive) = self.is_passive[index] {
            return Ok(is_passive);
        }
        let record = self.run_candidate(index)?;
        let is_passive = match &record.result {
            SolverResult::Completed(test) => {
                helper_files::is_silent(&test.outcome, *self.args.recipe.to_recipe().pieces.start())
            }
            SolverResult::Error(StressError::Build {
                source: BuildError::NoEntryPoint, ..
            }) => true,
            _ => false,
        };
        self.pending_records.insert(index, record);
        self.is_passive[index] = Some(is_passive);
        Ok(is_passive)
    }

    fn run_candidate(&self, index: usize) -> anyhow::Result<SolverRecord> {
        let candidate = &self.candidates[index];
        let solver = candidate.path().to_owned();
        let (reason, status) = match candidate {
            Candidate::Skipped { reason, status, .. } => (reason.clone(), *status),
            _ if signals::enable_graceful_interrupt()?.load(Ordering::Relaxed) => {
                ("interrupted before its test started".to_owned(), Status::Error)
            }
            Candidate::Solver { program, .. } => {
                let (number, count) = (index + 1, self.candidates.len());
                let title = format!("{number} of {count}: {}", escape_path(solver));
                return Ok(test_solver(self.args, (**program).clone(), self.seed, &title));
            }
        };
        let result = SolverResult::Skipped { reason, status };
        Ok(SolverRecord { solver, command: None, seed: self.seed, result })
    }
}
