//! Lists the rows for a directory, such as a class's submissions: one for each source file, and one
//! for each other top-level entry.

use std::path::{Path, PathBuf};

use anyhow::Context;
use onemove::__private::{escape_path, list_visible_entries};
use onemove::folder::{FolderError, walk};
use onemove::stress::{Program, Toolchain};

use super::candidate::Candidate;
use super::file_types::{
    LANGUAGE_NAMES, OTHER_LANGUAGE_ADVICE, is_auxiliary_file, is_binary_file, is_build_directory,
    is_generated_directory, is_source_file, is_virtual_environment,
};
use crate::status::Status;
use crate::terminal::messages;

/// Returns the candidates in the directory `root`. `save_dir` is not searched.
pub fn find_candidates(
    root: &Path,
    save_dir: &Path,
    toolchain: &Toolchain,
) -> anyhow::Result<Vec<Candidate>> {
    let entries =
        list_visible_entries(root).with_context(|| format!("cannot read {}", escape_path(root)))?;
    let mut candidates = Vec::new();
    for path in &entries {
        if let Some(reason) = find_skip_reason(path, &entries, save_dir) {
            candidates.push(Candidate::new_skipped(path, reason, Status::Success));
        } else if !path.is_dir() {
            candidates.push(make_file_candidate(path, root, toolchain));
        } else if has_source_files(path) {
            for file in list_files(path, is_possible_solver) {
                candidates.push(match file {
                    Ok(file) => make_file_candidate(&file, root, toolchain),
                    Err(error) => Candidate::new_skipped(
                        path,
                        messages::format_error(&error.into()),
                        Status::Error,
                    ),
                });
            }
        } else {
            candidates.push(make_missing_solver_candidate(path));
        }
    }
    if !candidates.iter().any(|candidate| matches!(candidate, Candidate::Solver { .. })) {
        candidates.push(make_missing_solver_candidate(root));
    }
    Ok(candidates)
}

/// Returns whether there is a source file below `directory`.
pub fn has_source_files(directory: &Path) -> bool {
    !list_files(directory, is_source_file).is_empty()
}

/// Returns whether a tool has created `directory`, and no author has added a possible solver.
fn has_only_generated_files(directory: &Path) -> bool {
    is_generated_directory(directory)
        || (is_virtual_environment(directory) || is_build_directory(directory))
            && list_files(directory, is_possible_solver).is_empty()
}

fn is_possible_solver(path: &Path) -> bool {
    !is_auxiliary_file(path) && !is_binary_file(path)
}

/// Returns the reason to skip `path`, one of the top-level `entries`, or `None` if it may be or
/// contain a solver.
fn find_skip_reason(path: &Path, entries: &[PathBuf], save_dir: &Path) -> Option<String> {
    if path.is_dir() {
        if path.canonicalize().is_ok_and(|path| save_dir.canonicalize().ok() == Some(path)) {
            return Some("the directory of saved failures".into());
        }
        has_only_generated_files(path).then(|| "a generated directory".into())
    } else if is_auxiliary_file(path) {
        Some("a document, test data or a project file".into())
    } else if is_binary_file(path) {
        // Without a source file, a binary may be all that its author submitted.
        let mut sources = entries.iter().filter(|entry| is_source_file(entry));
        let source = sources.find(|source| source.file_stem() == path.file_stem())?;
        Some(format!("a build output of {}", escape_path(source)))
    } else {
        None
    }
}

/// Lists the files below `directory` that satisfy `is_selected`, except generated files.
fn list_files(
    directory: &Path,
    is_selected: fn(&Path) -> bool,
) -> Vec<Result<PathBuf, FolderError>> {
    let mut files = walk(directory, is_selected);
    files.retain(|file| match file {
        Ok(path) if is_source_file(path) => !is_generated_path(&path.with_file_name(""), directory),
        Ok(path) | Err(FolderError::Unreadable(path, _)) => !is_generated_path(path, directory),
        Err(_) => true,
    });
    files
}

/// Returns whether `path`, or one of its ancestors below `root`, is a generated directory or an
/// entry of a build directory.
fn is_generated_path(path: &Path, root: &Path) -> bool {
    path.ancestors()
        .take_while(|&path| path != root)
        .any(|path| is_generated_directory(path) || path.parent().is_some_and(is_build_directory))
}

/// Returns the solver for the file `path`, or an error row if it is not in a supported language.
fn make_file_candidate(path: &Path, root: &Path, toolchain: &Toolchain) -> Candidate {
    match Program::source(path, toolchain.clone()) {
        Some(program) => Candidate::Solver { program: program.into(), root: Some(root.to_owned()) },
        None => {
            let reason = format!("not a source file in {LANGUAGE_NAMES}; {OTHER_LANGUAGE_ADVICE}");
            Candidate::new_skipped(path, reason, Status::Error)
        }
    }
}

fn make_missing_solver_candidate(directory: &Path) -> Candidate {
    let reason = format!("contains no solver in {LANGUAGE_NAMES}");
    Candidate::new_skipped(directory, reason, Status::Error)
}
