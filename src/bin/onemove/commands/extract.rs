//! `onemove extract`

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use onemove::__private::split_file_name;
use onemove::{CaseList, Merge, Options};

use crate::args::execution::ExecutionArgs;
use crate::args::read::ReadArgs;
use crate::args::values::MAX_CONTEST_CASES;
use crate::files::inputs::{self, Inputs};
use crate::files::output::OutputFile;
use crate::files::parts::SplitOutput;
use crate::files::paths::is_standard_stream;
use crate::files::target::{OverwritePolicy, Target};
use crate::status::Status;
use crate::terminal::messages::{self, format_count};

/// Extract selected cases, merge inputs, or split them into smaller files
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  onemove extract huge.in --case 5000001-5000100 -o slice.in
  onemove extract tests/ more.in -o all.in
  onemove extract huge.in --per-file 100 --out-dir parts")]
pub struct Args {
    /// Input files or directories of .in files, with cases numbered consecutively across them; - is
    /// standard input
    #[arg(default_value = "-", value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Case numbers and ranges, starting at 1, such as 5,8-9,2999- [default: all]
    #[arg(long, value_name = "LIST")]
    case: Option<CaseList>,

    /// Write to FILE, which is created or replaced only on success
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["out_dir", "per_file", "force"])]
    output: Option<PathBuf>,

    /// Write numbered part files to DIR, which are created only on success
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,

    /// Number of cases in each part file
    #[arg(long, value_name = "N", default_value = MAX_CONTEST_CASES.to_string(), requires = "out_dir")]
    per_file: NonZeroU64,

    /// Replace the part files of a previous split with the same name in DIR
    #[arg(long, requires = "out_dir")]
    force: bool,

    #[command(flatten)]
    execution_args: ExecutionArgs,

    #[command(flatten)]
    read_args: ReadArgs,
}

impl Args {
    pub fn run_command(self) -> anyhow::Result<Status> {
        let files: Result<Vec<PathBuf>, _> =
            inputs::expand_directories(&self.paths).into_iter().collect();
        let inputs = Inputs::new(files?)?;
        let cases = self.case.clone().unwrap_or((..).into());
        match &self.out_dir {
            Some(directory) => self.split_cases(&inputs, cases, directory)?,
            None => self.extract_cases(&inputs, cases)?,
        }
        Ok(Status::Success)
    }

    fn extract_cases(&self, inputs: &Inputs, cases: CaseList) -> anyhow::Result<()> {
        let target = Target::new(self.output.as_deref(), inputs)?;
        let mut output = OutputFile::from_target(target, OverwritePolicy::Replace)?;
        self.execution_args.run_operation(
            "Read",
            inputs.select_bar_style().hide_if(output.is_terminal),
            inputs.get_total_len(),
            |options| {
                let extracted =
                    self.merge_inputs(inputs, options)?.extract(cases, output.as_output());
                output.commit_output(extracted)
            },
        )
    }

    fn split_cases(
        &self,
        inputs: &Inputs,
        cases: CaseList,
        directory: &Path,
    ) -> anyhow::Result<()> {
        let stem = match &self.paths[..] {
            [path] if !is_standard_stream(path) && path.file_name().is_some() => {
                split_file_name(path).0
            }
            _ => "part".as_ref(),
        };
        let overwrite_policy = if self.force {
            OverwritePolicy::Replace
        } else {
            OverwritePolicy::Keep { advice: "use --force to replace it" }
        };
        let mut parts = SplitOutput::new(directory, stem, inputs, overwrite_policy)?;
        let removed_count = self.execution_args.run_operation(
            "Read",
            inputs.select_bar_style(),
            inputs.get_total_len(),
            |options| {
                self.merge_inputs(inputs, options)?
                    .split(cases, self.per_file, |part| parts.create_part(part))?;
                parts.commit_parts()
            },
        )?;
        if removed_count > 0 && !self.execution_args.quiet {
            messages::print_note(format_args!(
                "Removed {} of a previous split",
                format_count(removed_count as u64, "part")
            ));
        }
        Ok(())
    }

    fn merge_inputs<'a>(
        &self,
        inputs: &'a Inputs,
        options: &Options<'a>,
    ) -> anyhow::Result<Merge<'a>> {
        let mut merge = Merge::new(options);
        let access_mode = self.read_args.get_access_mode();
        for path in &inputs.paths {
            if inputs.paths.len() > 1 && path.is_file() {
                merge.add_reopened(move || inputs::open_input(path, access_mode))?;
            } else {
                merge.add(inputs::open_input(path, access_mode)?)?;
            }
        }
        Ok(merge)
    }
}
