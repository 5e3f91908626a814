//! The shell commands that replay a failure, and that continue a search.
//!
//! Each is a stress test with the same solver options. It rebuilds the source, so a replay also shows
//! whether a fix works.

use std::env;
use std::ffi::OsStr;
use std::path::{self, Path, PathBuf};

use onemove::stress::{Finding, Hunt, Program};

use super::args::{Args, DEFAULT_SAVE_DIR};
use super::discovery::solvers::TOOLCHAIN_VARIABLES;
use crate::args::values::{MAX_CONTEST_CASES, format_duration};
use crate::files::paths::is_standard_stream;
use crate::platform::{self, quote_shell_word};

/// Formats the command that replays `failure` on `program`. `input` is the saved minimal input, and
/// `save_dir` is the value of `--save-dir`.
pub fn format_replay_command(
    program: &Program,
    failure: &Finding,
    input: &Path,
    save_dir: &Path,
) -> String {
    let mut options = String::new();
    // An input above the contest's case limit is not sent verbatim, so pass the options that
    // reproduce its layout.
    let batch = &failure.minimal.batch;
    if batch.cases().len() as u64 > MAX_CONTEST_CASES {
        options += &format_option("batch", batch.cases().len().to_string());
        if batch.input().contains("\n\n") {
            options += " --blank-lines";
        }
    }
    format_stress_command(program, &[input.to_owned()], save_dir, &options)
}

/// Formats the command that tests `program` as `args` do, on all of `--input` but its first
/// `skip_count` cases. It has no budget, so that it finishes the search.
pub fn format_resume_command(program: &Program, args: &Args, skip_count: u64) -> String {
    let mut options = format!(" --skip {skip_count}");
    for (flag, is_set) in [
        (" --keep-going", args.keep_going),
        (" --blank-lines", args.recipe.to_recipe().blank_lines),
        (" --json", args.json),
        (" --quiet", args.execution_args.quiet),
    ] {
        options += if is_set { flag } else { "" };
    }
    options.extend(args.save_wrong.as_ref().map(|path| format_option("save-wrong", path)));
    options.extend(args.batch.map(|size| format_option("batch", size.to_string())));
    options.extend(args.execution_args.jobs.map(|count| format_option("jobs", count.to_string())));
    if args.shrink_time != Hunt::SHRINK_TIME {
        options += &format_option("shrink-time", format_duration(args.shrink_time));
    }
    // New files in an input directory would become inputs, and shift the cases.
    let mut outputs = args.save_wrong.iter().chain([&args.save_dir]);
    let writes_inputs =
        outputs.any(|path| args.input_arguments.iter().any(|input| is_inside(path, input)));
    let inputs = if writes_inputs { &args.input } else { &args.input_arguments };
    format_stress_command(program, inputs, &args.save_dir, &options)
}

/// Returns whether `path`, which need not exist, is `directory` or lies below it.
fn is_inside(path: &Path, directory: &Path) -> bool {
    let (Ok(path), Ok(directory)) = (path::absolute(path), directory.canonicalize()) else {
        return false;
    };
    path.ancestors()
        .any(|ancestor| ancestor.canonicalize().is_ok_and(|ancestor| ancestor == directory))
}

/// Formats a stress test of `program` on `inputs`, with the formatted `options`.
fn format_stress_command(
    program: &Program,
    inputs: &[PathBuf],
    save_dir: &Path,
    options: &str,
) -> String {
    let mut command = String::new();
    for name in TOOLCHAIN_VARIABLES {
        if program.language().is_some()
            && let Some(value) = env::var_os(name)
        {
            command += &platform::format_env_assignment(name, &value);
        }
    }
    command += "onemove stress";
    for input in inputs {
        command += &format!(" --input {}", quote_path(input));
    }

    command.extend(program.reads.as_ref().map(|path| format_option("reads", path)));
    command.extend(program.writes.as_ref().map(|path| format_option("writes", path)));
    if save_dir != DEFAULT_SAVE_DIR {
        command += &format_option("save-dir", save_dir);
    }
    for (name, time, default) in [
        ("timeout", program.timeout, Program::TIMEOUT),
        ("build-timeout", program.build_timeout, Program::BUILD_TIMEOUT),
    ] {
        if time != default {
            command += &format_option(name, format_duration(time));
        }
    }
    if program.memory_limit != Program::MEMORY_LIMIT {
        command += &format_option("memory-limit", format!("{}B", program.memory_limit));
    }
    if !program.sanitizer {
        command += " --no-sanitizer";
    }
    format!("{command}{options} {}", format_solver_arguments(program))
}

/// Formats the trailing arguments of `onemove stress` that select `program`.
pub fn format_solver_arguments(program: &Program) -> String {
    if program.language().is_some() {
        return quote_path(program.path.as_ref());
    }
    format!("-- {}", format_command(program))
}

/// Formats the command line of `program` for a shell.
pub fn format_command(program: &Program) -> String {
    program.words().map(|word| quote_shell_word(word)).collect::<Vec<_>>().join(" ")
}

fn format_option(name: &str, value: impl AsRef<OsStr>) -> String {
    format!(" --{name}={}", quote_shell_word(value.as_ref()))
}

/// Quotes `path` for a shell, such that it cannot be parsed as an option.
fn quote_path(path: &Path) -> String {
    if path.as_os_str().as_encoded_bytes().starts_with(b"-") && !is_standard_stream(path) {
        quote_shell_word(Path::new(".").join(path).as_os_str())
    } else {
        quote_shell_word(path.as_os_str())
    }
}
