//! `onemove stress`

// Each group of modules imports only from the groups below it.
mod rows;

mod run;

mod progress;
mod wrong_cases;

mod report;

mod shell_commands;

mod args;
mod artifacts;

mod discovery;

use std::path::{Path, PathBuf};

use anyhow::ensure;
use onemove::__private::escape_path;
use onemove::folder;
use onemove::stress::Program;

use crate::args::execution::get_simd_level;
use crate::files::inputs::{self, Inputs};
use crate::files::output::OutputFile;
use crate::files::paths::is_standard_stream;
use crate::status::Status;
use crate::terminal::messages;
pub use args::Args;
use discovery::candidate::Candidate;
use discovery::solvers::{Solvers, is_solver_or_directory};
use report::record::SolverResult;
use report::table::Table;
use report::{json, text};
use rows::Rows;
use run::{save_record, test_solver};

impl Args {
    pub fn run_command(mut self) -> anyhow::Result<Status> {
        self.reassign_input_arguments();
        let solvers = Solvers::new(&self.solver, &self.command, &self.save_dir)?;
        let files: Result<Vec<PathBuf>, _> =
            inputs::expand_directories(&self.input).into_iter().collect();
        let inputs = Inputs::new(files?)?;
        ensure!(
            self.save_wrong.is_none() || matches!(solvers, Solvers::Single(_)),
            "--save-wrong needs a single solver, but the arguments name a directory or several solvers"
        );
        let wrong_cases_file =
            OutputFile::open_for_wrong_cases(self.save_wrong.as_deref(), &inputs)?;
        self.input_arguments = std::mem::replace(&mut self.input, inputs.paths);
        self.vector_level = get_simd_level()?;
        self.execution_args.init_thread_pool()?;
        let seed = self.recipe.get_or_generate_seed();
        match solvers {
            Solvers::Single(program) => self.test_single_solver(*program, seed, wrong_cases_file),
            Solvers::Multiple(candidates) => self.test_multiple_solvers(&candidates, seed),
        }
    }

    /// Moves leading input paths from `self.solver` to `self.input`. In
    /// `--input a.in b.in sol.cpp`, clap parses `b.in` as a solver.
    fn reassign_input_arguments(&mut self) {
        let min_solver_args = usize::from(self.command.is_empty());
        while !self.input.is_empty()
            && self.solver.len() > min_solver_args
            && self.is_first_argument_input()
        {
            self.input.push(self.solver.remove(0).into());
        }
    }

    fn is_first_argument_input(&self) -> bool {
        let first = Path::new(&self.solver[0]);
        if !first.is_dir() {
            return folder::is_input(first);
        }
        // A directory with source files counts as a solver, even if it also contains test inputs.
        let is_solver = self.command.is_empty()
            && self.solver.iter().map(Path::new).all(is_solver_or_directory)
            && discovery::has_source_files(first);
        !is_solver && folder::inputs(first).iter().any(Result::is_ok)
    }

    fn test_single_solver(
        &self,
        program: Program,
        seed: u64,
        wrong_cases_file: Option<OutputFile>,
    ) -> anyhow::Result<Status> {
        let title = escape_path(&program.path);
        let mut record = test_solver(self, program, seed, &title);
        save_record(self, &mut record);
        // Save first, so that an error in printing the report cannot lose the cases.
        let mut save_result = Ok(());
        if let (Some(file), Some(path)) = (wrong_cases_file, &self.save_wrong)
            && let SolverResult::Completed(test) = &mut record.result
        {
            save_result = wrong_cases::save_cases(test, file, path);
        }
        if self.json {
            messages::print_report(json::format_record(&record))?;
        } else if let SolverResult::Completed(test) = &record.result {
            messages::print_report(text::format_report(test, seed))?;
        }
        if let SolverResult::Error(error) = &record.result {
            messages::print_error(&messages::format_error(error));
        }
        save_result?;
        Ok(record.get_status())
    }

    fn test_multiple_solvers(&self, candidates: &[Candidate], seed: u64) -> anyhow::Result<Status> {
        let is_reusable = self.input.iter().all(|path| !is_standard_stream(path) && path.is_file());
        ensure!(
            is_reusable,
            "with multiple solvers, --input must be regular files, because each solver reads them again"
        );
        let mut table = Table::new(candidates.iter().map(Candidate::path));
        if !self.json {
            messages::print_report(table.format_header())?;
        }
        let mut statuses = Vec::new();
        let mut errors = Vec::new();
        let mut rows = Rows::new(self, candidates, seed);
        for index in 0..candidates.len() {
            let record = rows.compute_record(index)?;
            messages::print_report(if self.json {
                json::format_record(&record)
            } else {
                table.format_row(&record)
            })?;
            statuses.push(record.get_status());
            if let SolverResult::Error(error) = record.result {
                errors.push(error);
            }
        }
        if !self.json {
            messages::print_report(table.format_footer(self.input.is_empty().then_some(seed)))?;
        }
        // Print errors last, because multi-line compiler output would break up the table.
        for error in errors {
            messages::print_error(&messages::format_error(&error));
        }
        // A failed solver takes precedence over an error in testing another solver.
        let worst_status = statuses.iter().copied().fold(Status::Success, Status::max);
        Ok(if statuses.contains(&Status::Failure) { Status::Failure } else { worst_status })
    }
}
