//! The options of `onemove stress`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use onemove::VectorLevel;
use onemove::stress::{Hunt, Program};

use crate::args::execution::ExecutionArgs;
use crate::args::recipe::RecipeArgs;
use crate::args::values::{self, format_duration};

pub const DEFAULT_SAVE_DIR: &str = "onemove-failures";

const CASES_HEADING: &str = "Case options";
const SEARCH_HEADING: &str = "Search options";
const SOLVER_HEADING: &str = "Solver options";
const REPORT_HEADING: &str = "Report options";

/// Search for an input on which a solver fails, and shrink it to a few pieces
#[derive(clap::Args)]
#[command(after_help = "\
The search starts with edge cases that target common bugs, boundary tests such as the largest
valid file, and swarm files that each have their own distribution of boards. Half of --time then
goes to every two-piece board and all shapes, and half to more swarm files. To save process
starts, many files may be joined into one screening run, but only a file within the problem's
limits can fail a solver. A C or C++ source also gets a sanitizer build, which fails it for
undefined behaviour even if its answers are correct.

Source files are C (.c), C++ (.cpp, .cc, .cxx), Go (.go), Java (.java), JavaScript (.js, .mjs,
.cjs), Python (.py), Rust (.rs) or TypeScript (.ts, .mts, .cts). In a directory, every source file is
tested. One that has no entry point or prints nothing is skipped as a helper if a solver in its
directory or above it uses it.

With gcc, <bits/stdc++.h> is precompiled once and kept in your cache directory. Set
ONEMOVE_CACHE_DIR to another directory, or to off.

Examples:
  onemove stress sol.cpp
  onemove stress ./fast ./slow sol.py
  onemove stress --reads input.txt --writes output.txt Main.java
  onemove stress solvers/
  onemove stress --input tests/ sol.cpp
  onemove stress --keep-going --input corpus/ --save-wrong wrong.in sol.cpp
  onemove stress --time 1m --kinds KP --pieces 1-10 -- python3 solver.py
  onemove stress --input corpus.in.zst -- java Solver")]
pub struct Args {
    /// Source files, executable files and directories of source files, each tested separately; or a
    /// command without options
    #[arg(required_unless_present = "command", value_name = "SOLVER")]
    pub solver: Vec<OsString>,

    /// Command and its arguments, run without a shell
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,

    /// Test with the cases in these files or directories of .in files, instead of generated cases;
    /// - is standard input
    #[arg(long, help_heading = CASES_HEADING, value_name = "PATH", conflicts_with_all = ["shape", "pieces", "kinds", "sorted"])]
    pub input: Vec<PathBuf>,

    /// Omit the first N cases of --input, counted across its files
    #[arg(long, help_heading = CASES_HEADING, value_name = "N", default_value_t = 0, hide_default_value = true, requires = "input")]
    pub skip: u64,

    #[command(flatten, next_help_heading = CASES_HEADING)]
    pub recipe: RecipeArgs,

    /// Never put blank lines between cases
    #[arg(long, help_heading = CASES_HEADING, conflicts_with = "blank_lines")]
    pub no_blank_lines: bool,

    /// Time to search after the edge cases, boundary tests and fixed swarm files, without building and
    /// shrinking [default: 10s, or no limit with --cases or --input]
    #[arg(long, help_heading = SEARCH_HEADING, value_parser = values::parse_duration)]
    pub time: Option<Duration>,

    /// Maximum number of cases in the search
    #[arg(long, help_heading = SEARCH_HEADING, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub cases: Option<u64>,

    /// Maximum number of cases in one run of the solver; also disables screening runs [default: 100]
    #[arg(long, help_heading = SEARCH_HEADING, value_name = "N", value_parser = values::parse_batch_size)]
    pub batch: Option<NonZeroUsize>,

    /// Continue after a failure, and group all failing cases by their probable cause
    #[arg(long, help_heading = SEARCH_HEADING)]
    pub keep_going: bool,

    /// Maximum time to spend shrinking and grouping failures
    #[arg(long, help_heading = SEARCH_HEADING, value_name = "TIME", default_value = format_duration(Hunt::SHRINK_TIME), value_parser = values::parse_duration)]
    pub shrink_time: Duration,

    /// Pass the input in the file NAME instead of on standard input
    #[arg(long, help_heading = SOLVER_HEADING, value_name = "NAME")]
    pub reads: Option<PathBuf>,

    /// Read the solver's output from the file NAME instead of standard output
    #[arg(long, help_heading = SOLVER_HEADING, value_name = "NAME")]
    pub writes: Option<PathBuf>,

    /// Test a C or C++ source only in its optimised build, as a judge would
    #[arg(long, help_heading = SOLVER_HEADING)]
    pub no_sanitizer: bool,

    /// Wall-clock time limit for one run
    #[arg(long, help_heading = SOLVER_HEADING, value_name = "TIME", default_value = format_duration(Program::TIMEOUT), value_parser = values::parse_duration)]
    pub timeout: Duration,

    /// Wall-clock time limit for building a source file
    #[arg(long, help_heading = SOLVER_HEADING, value_name = "TIME", default_value = format_duration(Program::BUILD_TIMEOUT), value_parser = values::parse_duration)]
    pub build_timeout: Duration,

    /// Resident memory limit for one run, with a unit, such as 512MB
    #[arg(long, help_heading = SOLVER_HEADING, value_name = "SIZE", default_value = ByteSize(Program::MEMORY_LIMIT).display().si().to_string().replace(' ', ""), value_parser = values::parse_memory_limit)]
    pub memory_limit: u64,

    /// Save each failure in a new subdirectory of DIR
    #[arg(long, help_heading = REPORT_HEADING, value_name = "DIR", default_value = DEFAULT_SAVE_DIR)]
    pub save_dir: PathBuf,

    /// Write all failing cases to FILE, as one input
    #[arg(long, help_heading = REPORT_HEADING, value_name = "FILE", requires = "keep_going")]
    pub save_wrong: Option<PathBuf>,

    /// Print one line of JSON for each solver
    #[arg(long, help_heading = REPORT_HEADING)]
    pub json: bool,

    #[command(flatten, next_help_heading = None)]
    pub execution_args: ExecutionArgs,

    /// The paths of `--input` before its directories were expanded.
    #[arg(skip)]
    pub input_arguments: Vec<PathBuf>,

    #[arg(skip)]
    pub vector_level: VectorLevel,
}

impl Args {
    /// Applies the solver options to `program`.
    pub fn configure_program(&self, program: &mut Program) {
        program.sanitizer = !self.no_sanitizer;
        program.timeout = self.timeout;
        program.build_timeout = self.build_timeout;
        program.memory_limit = self.memory_limit;
        program.reads = self.reads.clone();
        program.writes = self.writes.clone();
    }
}
