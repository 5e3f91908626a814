//! `onemove validate`

use std::path::PathBuf;

use onemove::{Error, Fault, Limits, Options};

use crate::args::execution::ExecutionArgs;
use crate::args::read::ReadArgs;
use crate::args::recipe::SubtaskArgs;
use crate::args::values::MAX_CONTEST_CASES;
use crate::files::inputs::{self, Inputs, format_input_name};
use crate::status::Status;
use crate::terminal::messages::{self, format_count, format_parse_error};

/// Validate inputs against the problem's strict format and limits: exit 0 if all are valid, 1 if
/// not
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  onemove validate tests/
  onemove validate --pieces 1-10 --kinds KP small.in
  ./generator | onemove validate --max-cases 1000000")]
pub struct Args {
    /// Input files or directories of .in files; - is standard input
    #[arg(default_value = "-", value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Maximum number of cases (T) in a file
    #[arg(long, value_name = "N", default_value_t = MAX_CONTEST_CASES, value_parser = clap::value_parser!(u64).range(1..))]
    max_cases: u64,

    #[command(flatten)]
    subtask: SubtaskArgs,

    #[command(flatten)]
    execution_args: ExecutionArgs,

    #[command(flatten)]
    read_args: ReadArgs,
}

enum ValidationResult {
    Valid { cases: u64 },
    Invalid(Box<Fault>),
}

impl Args {
    pub fn run_command(self) -> anyhow::Result<Status> {
        let (files, search_status) =
            messages::filter_and_report_errors(inputs::expand_directories(&self.paths));
        let inputs = Inputs::new(files)?;
        let access_mode = self.read_args.get_access_mode_for_files(inputs.paths.len());
        let SubtaskArgs { pieces, kinds } = self.subtask;
        let limits = Limits { max_cases: self.max_cases, pieces, kinds: kinds.0 };

        let validate = |file: &PathBuf, options: &Options| {
            let input = inputs::open_input(file, access_mode)?;
            match onemove::validate(input, limits.clone(), options) {
                Ok(progress) => Ok(ValidationResult::Valid { cases: progress.cases }),
                Err(Error::Fault(fault)) => Ok(ValidationResult::Invalid(fault)),
                Err(error) => Err(error.into()),
            }
        };
        let report = |file: &PathBuf, result| match result {
            ValidationResult::Valid { .. } if self.execution_args.quiet => Ok(Status::Success),
            ValidationResult::Valid { cases } => {
                let cases = format_count(cases, "case");
                messages::print_report(format!("{}: valid, {cases}\n", format_input_name(file)))?;
                Ok(Status::Success)
            }
            ValidationResult::Invalid(fault) => {
                messages::print_report(format_parse_error(&fault) + "\n")?;
                Ok(Status::Failure)
            }
        };
        let status = self.execution_args.run_on_files(
            "Read",
            inputs.select_bar_style(),
            &inputs.paths,
            PathBuf::as_path,
            validate,
            report,
        )?;
        Ok(status.max(search_status))
    }
}
