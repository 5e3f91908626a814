//! Finds the solvers in a directory, such as a class's submissions, and reports the skipped
//! entries.
//!
//! Each top-level file or subdirectory has its own author, except a file that another file imports.
//! As on an online judge, a solver is one source file plus the files that it includes or imports.

use std::mem;
use std::path::{Path, PathBuf};

use anyhow::Context;
use onemove::__private::{escape_path, list_visible_entries};
use onemove::folder::{FolderError, walk};
use onemove::stress::{Program, Toolchain};

use super::file_types::{
    LANGUAGE_NAMES, is_auxiliary_file, is_binary_file, is_build_directory, is_generated_directory,
    is_script, is_source_file, is_unit_test, is_virtual_environment,
};
use super::source_text::SourceText;
use super::submission::{Candidate, Submission};
use crate::status::Status;
use crate::terminal::messages;

/// Returns a submission for each entry of `directory`, except `save_dir` and generated directories.
pub fn find_submissions(
    directory: &Path,
    save_dir: &Path,
    toolchain: &Toolchain,
) -> anyhow::Result<Vec<Submission>> {
    let mut entries = list_visible_entries(directory)
        .with_context(|| format!("cannot read {}", escape_path(directory)))?;
    if let Ok(save_dir) = save_dir.canonicalize() {
        entries.retain(|path| !path.canonicalize().is_ok_and(|path| path == save_dir));
    }
    let sources: Vec<&Path> =
        entries.iter().map(AsRef::as_ref).filter(|path| is_source_file(path)).collect();
    let source_texts = SourceText::read_all(&sources);

    let mut submissions: Vec<Submission> = Vec::new();
    for path in &entries {
        if !path.is_dir() {
            submissions.push(match find_skip_reason(path, &sources, &source_texts) {
                Some(reason) => Candidate::new_skipped(path, reason, Status::Success).into(),
                None => make_candidate(path, toolchain).into(),
            });
        } else if has_only_generated_files(path) {
            let name = escape_path(path);
            messages::print_note(format_args!("note: skipped the generated directory {name}"));
        } else {
            let candidates = find_author_candidates(path, toolchain);
            submissions.push(Submission { path: path.clone(), candidates });
        }
    }
    merge_imported_scripts(&mut submissions, &source_texts);
    let mut candidates = submissions.iter().flat_map(|submission| &submission.candidates);
    if candidates.all(|candidate| candidate.as_solver().is_none()) {
        submissions.push(make_missing_solver_candidate(directory).into());
    }
    Ok(submissions)
}

/// Moves each top-level script to the submission of a script with the same author: a module to its
/// importer, and a unit test to the script that it imports.
///
/// A unit test does not count as an importer, because it may import the scripts of several authors.
fn merge_imported_scripts(submissions: &mut Vec<Submission>, source_texts: &[SourceText]) {
    for script in source_texts.iter().filter(|source| is_script(source.path)) {
        let mut others = source_texts.iter().filter(|other| !is_unit_test(other.path));
        let related_script = if is_unit_test(script.path) {
            others.find(|other| script.depends_on(other))
        } else {
            others.find(|other| other.depends_on(script))
        };
        let Some(related_script) = related_script else { continue };
        let [from, to] = [script.path, related_script.path].map(|path| {
            let has_path = |candidate: &Candidate| candidate.path() == path;
            submissions.iter().position(|submission| submission.candidates.iter().any(has_path))
        });
        if let (Some(from), Some(to)) = (from, to)
            && from != to
        {
            let candidates = mem::take(&mut submissions[from].candidates);
            submissions[to].candidates.extend(candidates);
            submissions.remove(from);
        }
    }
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

/// Returns the reason to skip the top-level file `path`, or `None` if it may be a solver. `sources`
/// and `source_texts` are the top-level source files.
///
/// A binary or a file without `main` may be all that its author submitted. So a binary is skipped
/// only if a source file has the same stem, and a file without `main` only if it is referenced.
fn find_skip_reason(path: &Path, sources: &[&Path], source_texts: &[SourceText]) -> Option<String> {
    if is_auxiliary_file(path) {
        Some("a document, test data or a project file".into())
    } else if is_binary_file(path) {
        let source = sources.iter().find(|source| source.file_stem() == path.file_stem())?;
        Some(format!("a build output of {}", escape_path(source)))
    } else {
        let module = source_texts.iter().find(|file| file.path == path && !file.has_main)?;
        let importer = source_texts.iter().find(|other| other.depends_on(module))?;
        Some(format!("has no main function and is referenced by {}", escape_path(importer.path)))
    }
}

/// Returns the solvers and the unsupported files below `directory`, which has one author.
fn find_author_candidates(directory: &Path, toolchain: &Toolchain) -> Vec<Candidate> {
    let mut files = Vec::new();
    let mut candidates = Vec::new();
    for file in list_files(directory, is_possible_solver) {
        match file {
            Ok(path) => files.push(path),
            Err(error) => {
                let reason = messages::format_error(&error.into());
                candidates.push(Candidate::new_skipped(directory, reason, Status::Error));
            }
        }
    }
    let sources: Vec<&Path> =
        files.iter().map(AsRef::as_ref).filter(|path| is_source_file(path)).collect();
    if sources.is_empty() && candidates.is_empty() {
        return vec![make_missing_solver_candidate(directory)];
    }

    let mut modules = SourceText::read_all(&sources);
    modules.retain(|source| !source.has_main);
    // If no entry point is detected, build every file so that the compiler reports the error.
    if modules.len() == sources.len() {
        modules.clear();
    }
    for path in &files {
        if modules.iter().any(|module| module.path == path) {
            let name = escape_path(path);
            messages::print_note(format_args!(
                "note: {name} has no main function, so it is built only if a solver includes or imports it"
            ));
        } else {
            candidates.push(make_candidate(path, toolchain));
        }
    }
    candidates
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
fn make_candidate(path: &Path, toolchain: &Toolchain) -> Candidate {
    match Program::source(path, toolchain.clone()) {
        Some(program) => Candidate::Solver(program.into()),
        None => {
            let reason = format!("not a source file in {LANGUAGE_NAMES}");
            Candidate::new_skipped(path, reason, Status::Error)
        }
    }
}

fn make_missing_solver_candidate(directory: &Path) -> Candidate {
    let reason = format!("contains no solver in {LANGUAGE_NAMES}");
    Candidate::new_skipped(directory, reason, Status::Error)
}
