//! The saved files of a failure.

use std::fs;
use std::path::{Path, PathBuf};

use onemove::stress::Finding;

use crate::files::staging::{self, Rename, TempPath};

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
