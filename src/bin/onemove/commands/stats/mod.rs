//! `onemove stats`

mod report;

use std::path::PathBuf;

use onemove::{Options, Stats};

use crate::args::execution::ExecutionArgs;
use crate::args::read::ReadArgs;
use crate::files::inputs::{self, Inputs};
use crate::status::Status;
use crate::terminal::messages;

/// Print statistics about the cases, and the moves that never occur as a capture
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  onemove stats tests/
  ./generator | onemove stats --json")]
pub struct Args {
    /// Input files or directories of .in files, aggregated together; - is standard input
    #[arg(default_value = "-", value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Print the statistics as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    execution_args: ExecutionArgs,

    #[command(flatten)]
    read_args: ReadArgs,
}

impl Args {
    pub fn run_command(self) -> anyhow::Result<Status> {
        let (files, search_status) =
            messages::filter_and_report_errors(inputs::expand_directories(&self.paths));
        let inputs = Inputs::new(files)?;
        let access_mode = self.read_args.get_access_mode_for_files(inputs.paths.len());
        let compute_stats = |file: &PathBuf, options: &Options| {
            Ok(onemove::stats(inputs::open_input(file, access_mode)?, options)?)
        };
        let mut totals = Stats::default();
        let mut file_count = 0;
        let add_stats = |_: &PathBuf, stats| {
            totals += &stats;
            file_count += 1;
            Ok(Status::Success)
        };
        let status = self.execution_args.run_on_files(
            "Read",
            inputs.select_bar_style(),
            &inputs.paths,
            PathBuf::as_path,
            compute_stats,
            add_stats,
        )?;
        if file_count > 0 {
            let render = if self.json { report::format_json } else { report::format_text };
            messages::print_report(render(&totals, file_count))?;
        }
        Ok(status.max(search_status))
    }
}
