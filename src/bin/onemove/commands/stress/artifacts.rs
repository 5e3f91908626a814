//! The artifacts of a failure: its saved files, and the shell command that replays it.
//!
//! The replay command is a stress test on the saved minimal input. It rebuilds the source, so it
//! also shows whether a fix works.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use onemove::stress::{Finding, Program};

use super::discovery::solvers::TOOLCHAIN_VARIABLES;
use crate::args::values::{MAX_CONTEST_CASES, format_duration};
use crate::files::staging::{self, Rename, TempPath};
use crate::platform::{self, quote_shell_word};

pub const DEFAULT_SAVE_DIR: &str = "onemove-failures";
pub const MINIMAL_INPUT_FILE: &str = "minimal.in";
const REPORT_FILE: &str = "report.txt";

/// Saves the original and minimal inputs of `failure`, with their answers and the solver's output,
/// in a new subdirectory of `save_dir` named after `seed`. Passes that directory to
/// `format_report`, and returns it.
pub fn save_failure(
    failure: &Finding,
    seed: u64,
    save_dir: &Path,
    format_report: impl Fn(&Path) -> String,
) -> anyhow::Result<PathBuf> {
    staging::create_directories(save_dir)?;
    let temp_directory = TempPath::create_directory(save_dir)?;
    let write_file =
        |name: &Path, text: &[u8]| temp_directory.create_entry(name, |path| fs::write(path, text));
    for (input, run, stderr) in [
        (Path::new("original.in"), &failure.original, &failure.original.stderr[..]),
        (Path::new(MINIMAL_INPUT_FILE), &failure.minimal, failure.stderr()),
    ] {
        write_file(input, run.batch.input().as_bytes())?;
        write_file(&input.with_extension("ans"), run.batch.answers().as_bytes())?;
        write_file(&input.with_extension("out"), &run.stdout)?;
        if !stderr.is_empty() {
            write_file(&input.with_extension("err"), stderr)?;
        }
    }

    let mut path = save_dir.join(format!("seed-{seed}"));
    let mut suffix = 1;
    loop {
        if path.symlink_metadata().is_err() {
            write_file(REPORT_FILE.as_ref(), format_report(&path).as_bytes())?;
            let rename =
                Rename::Install { temp_path: temp_directory.path.clone(), path: path.clone() };
            match staging::commit_renames(&[rename]) {
                // Another process has just taken this name. `rename` never replaces a non-empty
                // directory, so retry with the next suffix.
                Err(_) if path.exists() => {}
                result => return result.map(|()| path),
            }
        }
        suffix += 1;
        path = save_dir.join(format!("seed-{seed}-{suffix}"));
    }
}

/// Returns the directory of `input` if it is a saved failure in `save_dir` that has the same
/// minimal input as `failure` and whose report starts with `first_line`. This keeps a replay from
/// saving a duplicate.
pub fn find_saved_failure(
    failure: &Finding,
    input: &Path,
    save_dir: &Path,
    first_line: &str,
) -> Option<PathBuf> {
    let directory = input.parent()?;
    let is_saved = directory.canonicalize().ok()?.parent()? == save_dir.canonicalize().ok()?;
    let is_same_input = is_saved
        && fs::read(directory.join(MINIMAL_INPUT_FILE)).ok()?
            == failure.minimal.batch.input().as_bytes();
    let is_same_solver = is_same_input
        && fs::read(directory.join(REPORT_FILE)).ok()?.starts_with(first_line.as_bytes());
    is_same_solver.then(|| directory.to_owned())
}

/// Formats the shell command that replays `failure` on `program`. `input` is the saved minimal
/// input, and `save_dir` is the value of `--save-dir`.
pub fn format_replay_command(
    program: &Program,
    failure: &Finding,
    input: &Path,
    save_dir: &Path,
) -> String {
    let mut command = String::new();
    for name in TOOLCHAIN_VARIABLES {
        if program.language().is_some()
            && let Some(value) = env::var_os(name)
        {
            command += &platform::format_env_assignment(name, &value);
        }
    }
    command += &format!(
        "onemove stress --input {}",
        quote_shell_word(escape_leading_hyphen(input).as_os_str())
    );

    let mut add_option =
        |name: &str, value: &OsStr| command += &format!(" --{name}={}", quote_shell_word(value));
    for (name, path) in [
        ("reads", program.reads.as_deref()),
        ("writes", program.writes.as_deref()),
        ("save-dir", Some(save_dir).filter(|&path| path != DEFAULT_SAVE_DIR)),
    ] {
        if let Some(path) = path {
            add_option(name, path.as_os_str());
        }
    }
    for (name, time, default) in [
        ("timeout", program.timeout, Program::TIMEOUT),
        ("build-timeout", program.build_timeout, Program::BUILD_TIMEOUT),
    ] {
        if time != default {
            add_option(name, format_duration(time).as_ref());
        }
    }
    if program.memory_limit != Program::MEMORY_LIMIT {
        add_option("memory-limit", format!("{}B", program.memory_limit).as_ref());
    }
    // An input above the contest's case limit is not sent verbatim, so pass the options that
    // reproduce its layout.
    let batch = &failure.minimal.batch;
    if batch.cases().len() as u64 > MAX_CONTEST_CASES {
        add_option("batch", batch.cases().len().to_string().as_ref());
        if batch.input().contains("\n\n") {
            command += " --blank-lines";
        }
    }
    format!("{command} {}", format_solver_arguments(program))
}

/// Formats the trailing arguments of `onemove stress` that select `program`.
pub fn format_solver_arguments(program: &Program) -> String {
    if program.language().is_some() {
        return quote_shell_word(escape_leading_hyphen(program.path.as_ref()).as_os_str());
    }
    format!("-- {}", format_command(program))
}

/// Formats the command line of `program` for a shell.
pub fn format_command(program: &Program) -> String {
    program.words().map(|word| quote_shell_word(word)).collect::<Vec<_>>().join(" ")
}

fn escape_leading_hyphen(path: &Path) -> PathBuf {
    if path.as_os_str().as_encoded_bytes().starts_with(b"-") {
        Path::new(".").join(path)
    } else {
        path.to_owned()
    }
}
