//! `onemove solve`

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use onemove::__private::{escape_path, get_relative_stem, is_exact_output};
use onemove::folder::{self, FolderError};
use onemove::{Compression, Options};

use crate::args::execution::ExecutionArgs;
use crate::args::read::ReadArgs;
use crate::args::values;
use crate::files::inputs::{self, AccessMode, Inputs};
use crate::files::output::OutputFile;
use crate::files::paths::{find_path_collision, is_standard_stream};
use crate::files::staging;
use crate::files::target::{OverwritePolicy, Target};
use crate::progress::BarStyle;
use crate::status::Status;
use crate::terminal::messages::{self, format_count};

/// Print the answer to every case
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  onemove solve cases.in -o cases.ans
  ./generator | onemove solve
  onemove solve corpus/ --out-dir answers/")]
pub struct Args {
    /// Input file; - is standard input. With --out-dir, any number of files and directories
    #[arg(default_value = "-", value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Write to FILE, which is created or replaced only on success
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["out_dir", "force", "resume", "extension"])]
    output: Option<PathBuf>,

    /// Write an answer file to DIR for each input file, searching directories recursively for .in
    /// files
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,

    /// Extension of the answer files in DIR, such as out or ans.zst
    #[arg(long, value_name = "EXT", default_value = "ans", requires = "out_dir", value_parser = values::parse_extension)]
    extension: String,

    /// Replace existing files in DIR
    #[arg(long, requires = "out_dir")]
    force: bool,

    /// Keep the answer files in DIR that already have the correct text and compression, and write
    /// the others
    #[arg(long, requires = "out_dir", conflicts_with = "force")]
    resume: bool,

    #[command(flatten)]
    execution_args: ExecutionArgs,

    #[command(flatten)]
    read_args: ReadArgs,
}

/// An input file and the path of its answer file.
struct SolveRequest {
    input: PathBuf,
    output: PathBuf,
}

impl SolveRequest {
    /// Returns whether `output` already has the text and the compression that solving would write.
    ///
    /// Any error counts as a difference: solving then replaces a damaged output, or reports an
    /// invalid input. Only regular files are compared, because a pipe could not be read again.
    fn has_exact_output(&self, access_mode: AccessMode, options: &Options) -> bool {
        if self.input.is_file()
            && self.output.is_file()
            && let Ok(input) = inputs::open_input(&self.input, access_mode)
            && let Ok(answers) = File::open(&self.output)
            && let Ok(compression) = Compression::for_name(&self.output)
        {
            return is_exact_output(input, answers, compression, options);
        }
        false
    }
}

/// What happened to the answer file of a [`SolveRequest`].
enum SolveResult {
    Kept,
    Written,
}

impl Args {
    pub fn run_command(self) -> anyhow::Result<Status> {
        match (&self.out_dir, &self.paths[..]) {
            (Some(out_dir), _) => self.solve_to_directory(out_dir),
            (None, [path]) if path.is_dir() => {
                bail!(
                    "{} is a directory; use --out-dir DIR to solve the files in it",
                    escape_path(path)
                )
            }
            (None, [path]) => self.solve_file(path),
            (None, _) => bail!(
                "multiple inputs require --out-dir DIR; to name the output of one input, use -o FILE"
            ),
        }
    }

    fn solve_file(&self, path: &Path) -> anyhow::Result<Status> {
        let inputs = Inputs::new([path])?;
        let input = inputs::open_input(path, self.read_args.get_access_mode())?;
        let target = Target::new(self.output.as_deref(), &inputs)?;
        let mut output = OutputFile::from_target(target, OverwritePolicy::Replace)?;
        let style = inputs.select_bar_style().hide_if(output.is_terminal);
        self.execution_args.run_operation("Solved", style, inputs.get_total_len(), |options| {
            let solved = onemove::solve(input, output.as_output(), options);
            output.commit_output(solved)
        })?;
        Ok(Status::Success)
    }

    fn solve_to_directory(&self, out_dir: &Path) -> anyhow::Result<Status> {
        let has_stdin = self.paths.iter().any(|path| is_standard_stream(path));
        ensure!(!has_stdin, "--out-dir requires input files or directories, not standard input");
        let found = self.paths.iter().flat_map(|path| self.list_requests(path, out_dir)).collect();
        let (requests, search_status) = messages::filter_and_report_errors(found);
        ensure_distinct_outputs(&requests)?;
        let inputs = Inputs::new(requests.iter().map(|request| &request.input))?;
        let access_mode = self.read_args.get_access_mode_for_files(requests.len());
        let overwrite_policy = if self.force || self.resume {
            OverwritePolicy::Replace
        } else {
            OverwritePolicy::Keep {
                advice: "use --force to replace it, or --resume to keep it if it is correct",
            }
        };

        let solve = |request: &SolveRequest, options: &Options| {
            if self.resume && request.has_exact_output(access_mode, options) {
                return Ok(SolveResult::Kept);
            }
            let input = inputs::open_input(&request.input, access_mode)?;
            if let Some(directory) = request.output.parent() {
                staging::create_directories(directory)
                    .with_context(|| format!("cannot write {}", escape_path(directory)))?;
            }
            let mut output = OutputFile::from_target(
                Target::new(Some(&request.output), &inputs)?,
                overwrite_policy,
            )?;
            let solved = onemove::solve(input, output.as_output(), options);
            output.commit_output(solved).map(|_| SolveResult::Written)
        };
        let mut kept_count = 0;
        let mut written_count = 0;
        let count_result = |_: &SolveRequest, result| {
            match result {
                SolveResult::Kept => kept_count += 1,
                SolveResult::Written => written_count += 1,
            }
            Ok(Status::Success)
        };
        let status = self.execution_args.run_on_files(
            "Read",
            BarStyle::Bar,
            &requests,
            |request| &request.input,
            solve,
            count_result,
        )?;
        if self.resume && !self.execution_args.quiet {
            messages::print_note(format_args!(
                "Kept {}, wrote {}",
                format_count(kept_count, "file"),
                format_count(written_count, "file")
            ));
        }
        Ok(status.max(search_status))
    }

    /// Returns the request for the file `path`, or one for each input below the directory `path`,
    /// whose structure is mirrored in `out_dir`.
    fn list_requests(&self, path: &Path, out_dir: &Path) -> Vec<Result<SolveRequest, FolderError>> {
        let make_request = |input: PathBuf, root: &Path| {
            let output =
                out_dir.join(get_relative_stem(&input, root)).with_added_extension(&self.extension);
            SolveRequest { input, output }
        };
        if path.is_dir() {
            folder::inputs(path).into_iter().map(|input| Ok(make_request(input?, path))).collect()
        } else {
            vec![Ok(make_request(path.to_owned(), path.parent().unwrap_or(path)))]
        }
    }
}

fn ensure_distinct_outputs(requests: &[SolveRequest]) -> anyhow::Result<()> {
    let Some([first, second]) =
        find_path_collision(requests.iter().map(|request| &*request.output))
    else {
        return Ok(());
    };
    bail!(
        "inputs {} and {} have the same output file {}",
        escape_path(&requests[first].input),
        escape_path(&requests[second].input),
        escape_path(&requests[second].output)
    )
}
