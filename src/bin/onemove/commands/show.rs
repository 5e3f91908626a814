//! `onemove show`

use std::path::PathBuf;

use onemove::__private::split_file_name;
use onemove::Options;
use onemove::render::{self, Colour};

use crate::args::execution::ExecutionArgs;
use crate::args::read::ReadArgs;
use crate::files::inputs::{self, Inputs};
use crate::files::output::OutputFile;
use crate::files::target::{OutputKind, OverwritePolicy, Target};
use crate::status::Status;
use crate::terminal::messages;

/// Draw a board and list its captures
#[derive(clap::Args)]
// These options are accepted, but hidden from the help because they barely affect one board.
#[command(mut_args = |arg| {
    let is_hidden = ["jobs", "quiet", "no_mmap"].contains(&arg.get_id().as_str());
    arg.hide(is_hidden)
})]
#[command(after_help = "\
Examples:
  onemove show cases.in --case 42
  onemove show cases.in --case 42 -o board.svg")]
pub struct Args {
    /// Input file; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,

    /// Case number, starting at 1
    #[arg(long, value_name = "K", default_value_t = 1)]
    case: u64,

    /// Write to FILE: an SVG image if its extension is .svg, otherwise text
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    execution_args: ExecutionArgs,

    #[command(flatten)]
    read_args: ReadArgs,
}

impl Args {
    pub fn run_command(self) -> anyhow::Result<Status> {
        let inputs = Inputs::new([&self.file])?;
        let input = inputs::open_input(&self.file, self.read_args.get_access_mode())?;
        let target = Target::new(self.output.as_deref(), &inputs)?;
        let is_svg = split_file_name(&target.path).1.eq_ignore_ascii_case("svg");
        let file = match target.kind {
            OutputKind::StandardOutput => None,
            _ => Some(OutputFile::from_target(target, OverwritePolicy::Replace)?),
        };
        let find_case = |options: &Options| Ok(onemove::find_case(input, self.case, options)?);
        let case = self.execution_args.run_operation(
            "Read",
            inputs.select_bar_style(),
            inputs.get_total_len(),
            find_case,
        )?;

        let render_text =
            |colour| format!("Case #{}:\n{}", self.case, render::text(&case.board(), colour));
        match file {
            None => messages::print_report(render_text(Colour::Ansi))?,
            Some(mut file) => {
                let rendered =
                    if is_svg { render::svg(&case.board()) } else { render_text(Colour::Off) };
                let written = file.as_output().write_all_text(rendered.as_bytes());
                file.commit_output(written)?;
            }
        }
        Ok(Status::Success)
    }
}
