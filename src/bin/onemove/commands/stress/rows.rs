//! Computes the rows for several solvers in order, and classifies the sources of a directory by
//! their results.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use onemove::__private::escape_path;
use onemove::stress::BuildError;

use super::args::Args;
use super::discovery::candidate::Candidate;
use super::discovery::file_types::is_script;
use super::discovery::helper_files;
use super::report::record::{SolverRecord, SolverResult};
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
        if is_passive
            && let Candidate::Solver { root: Some(root), .. } = &self.candidates[index]
            && let Some((reason, status)) = self.classify_passive_source(&record, root)?
        {
            record.result = SolverResult::Skipped { reason, status };
        }
        save_record(self.args, &mut record);
        Ok(record)
    }

    /// Returns why the passive source of `record`, which is below `root`, is not judged, and the
    /// status of its row. Returns `None` if it keeps its verdict.
    fn classify_passive_source(
        &mut self,
        record: &SolverRecord,
        root: &Path,
    ) -> anyhow::Result<Option<(String, Status)>> {
        let path = &record.solver;
        let has_entry_point = matches!(record.result, SolverResult::Completed(_));
        let behaviour = if has_entry_point { "prints nothing" } else { "has no entry point" };
        let neighbours = helper_files::list_neighbours(path, root);
        if let Some(solver) = self.find_solver_for_helper(path, root, &neighbours)? {
            let reason =
                format!("a helper: it {behaviour}, and {} is a solver", escape_path(solver));
            return Ok(Some((reason, Status::Success)));
        }
        if !has_entry_point {
            let reason = format!("{behaviour}, and is not the helper of a solver");
            return Ok(Some((reason, Status::Error)));
        }
        // `lib/` and `src/` of one project are indistinguishable from two students' directories.
        if is_script(path)
            && self
                .find_solver_for_helper(path, root, &self.list_entry_sources(path, root))?
                .is_some()
        {
            let reason =
                format!("{behaviour}, and may be the helper of a solver in another directory");
            return Ok(Some((reason, Status::Error)));
        }
        Ok(None)
    }

    /// Returns the other sources in the top-level entry of `root` that contains `path`.
    fn list_entry_sources(&self, path: &Path, root: &Path) -> Vec<PathBuf> {
        let entry = PathBuf::from_iter(path.components().take(root.components().count() + 1));
        let solvers = self
            .candidates
            .iter()
            .filter(|candidate| matches!(candidate, Candidate::Solver { .. }));
        let paths = solvers.map(|solver| solver.path().to_owned());
        paths.filter(|source| source != path && source.starts_with(&entry)).collect()
    }

    /// Returns a solver among `sources`, if one of `sources` uses the passive source `path` below
    /// `root`.
    fn find_solver_for_helper(
        &mut self,
        path: &Path,
        root: &Path,
        sources: &[PathBuf],
    ) -> anyhow::Result<Option<PathBuf>> {
        if !helper_files::is_used(path, root, sources) {
            return Ok(None);
        }
        for source in sources {
            let index = self.candidates.iter().position(|candidate| {
                matches!(candidate, Candidate::Solver { .. }) && candidate.path() == source
            });
            if let Some(index) = index
                && !self.test_candidate(index)?
            {
                return Ok(Some(source.clone()));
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
            SolverResult::Error(error) => {
                matches!(error.downcast_ref(), Some(BuildError::NoEntryPoint))
            }
            SolverResult::Skipped { .. } => false,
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
