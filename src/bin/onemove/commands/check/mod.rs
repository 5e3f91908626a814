//! `onemove check`

mod directories;
mod report;

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use onemove::check::Check;
use onemove::{AsOutput, Cause, Error};

use crate::args::execution::ExecutionArgs;
use crate::args::read::ReadArgs;
use crate::args::values;
use crate::files::inputs::{self, AccessMode, Inputs, format_input_name};
use crate::files::output::OutputFile;
use crate::files::pipes::PipeGroup;

use crate::status::Status;
use crate::terminal::messages;

/// The maximum number of bytes of answers that are buffered while the input is stalled. This keeps
/// a solver that prints in an infinite loop from filling the disk.
const MAX_ANSWER_BACKLOG_LEN: u64 = 1 << 30;

/// Check a solver's output: exit 0 if it is correct, 1 if not
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ./solver < cases.in | onemove check cases.in -
  onemove check tests/ outputs/
  onemove check --extension ans tests/ tests/
  oj test --judge-command 'onemove check'")]
pub struct Args {
    /// Input file, or a directory of .in files; - is standard input
    input: PathBuf,

    /// The solver's output file, or a directory of .out or .ans files; - is standard input
    output: PathBuf,

    /// Stored answer file, which is also verified: exit 2 if it is incorrect
    answer: Option<PathBuf>,

    /// Extension of the files to check in the OUTPUT directory [default: out if any input has a
    /// .out file or both directories are the same, otherwise ans]
    #[arg(long, value_name = "EXT", value_parser = values::parse_extension)]
    extension: Option<String>,

    /// Write all wrongly answered cases to FILE, as a new input file
    #[arg(long, value_name = "FILE")]
    save_wrong: Option<PathBuf>,

    /// Print one line of JSON for each input
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    execution_args: ExecutionArgs,

    #[command(flatten)]
    read_args: ReadArgs,
}

impl Args {
    pub fn run_command(self) -> anyhow::Result<Status> {
        let input = format_input_name(&self.input);
        if !self.input.is_dir() {
            ensure!(
                self.extension.is_none(),
                "--extension requires directories, but INPUT '{input}' is not a directory"
            );
            return self.check_file();
        }
        let output = format_input_name(&self.output);
        ensure!(
            self.output.is_dir(),
            "OUTPUT '{output}' must be a directory, because INPUT '{input}' is a directory"
        );
        ensure!(
            self.answer.is_none(),
            "ANSWER cannot be given, because INPUT '{input}' is a directory"
        );
        self.check_directories()
    }

    fn check_file(&self) -> anyhow::Result<Status> {
        let inputs = Inputs::new([&self.input, &self.output].into_iter().chain(&self.answer))?;
        let pipes = PipeGroup::default();
        let open_stream = |path: &Path| {
            inputs::open_grouped_input(path, AccessMode::Stream, &pipes, MAX_ANSWER_BACKLOG_LEN)
        };
        let access_mode = self.read_args.get_access_mode();
        let input = inputs::open_grouped_input(&self.input, access_mode, &pipes, u64::MAX)?;
        let output = open_stream(&self.output)?;
        let stored_answers = self.answer.as_deref().map(open_stream).transpose()?;
        let mut saved = OutputFile::open_for_wrong_cases(self.save_wrong.as_deref(), &inputs)?;

        let style = inputs.select_bar_style();
        let byte_count = inputs::get_file_len(&self.input);
        let report =
            self.execution_args.run_operation("Checked", style, byte_count, |options| {
                let mut writer = saved.as_mut().map(OutputFile::as_output);
                let save_wrong = writer.as_mut().map(|writer| writer as &mut dyn AsOutput);
                match (Check { stored_answers, save_wrong }).run(input, output, options) {
                    Err(Error::Fault(fault)) if fault.cause == Cause::Answers => {
                        let name = format_input_name(&self.input);
                        bail!("{name} contains answers, not cases: are INPUT and OUTPUT swapped?")
                    }
                    report => Ok(report?),
                }
            })?;
        if self.json {
            messages::print_report(format_args!("{}\n", report::format_json(&report)))?;
        } else {
            messages::print_report(report::format_text(&report))?;
        }
        if let Some(saved) = saved {
            saved.commit_output(Ok(()))?;
            warn_if_unanswered(report.unanswered_cases);
        }
        Ok(report::get_status(&report))
    }
}

fn warn_if_unanswered(unanswered_count: u64) {
    if unanswered_count > 0 {
        messages::print_note(
            "note: --save-wrong saves only wrongly answered cases, not unanswered ones",
        );
    }
}
