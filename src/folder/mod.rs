//! Finds the input files in a directory, and their corresponding output files.
//!
//! ```
//! use onemove::{Input, Options, folder};
//!
//! let outputs = tempfile::tempdir()?;
//! std::fs::write(outputs.path().join("example.out"), "Case #1: 3\nCase #2: 1\nCase #3: 8\n")?;
//!
//! for pair in folder::pairs("data", &outputs) {
//!     let pair = pair?;
//!     let output = pair.output.expect("every input has an output");
//!     let report = onemove::check(Input::open(pair.input)?, Input::open(output)?, &Options::default())?;
//!     assert!(report.is_right());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![doc(alias = "directory")]

pub(crate) mod outputs;
pub(crate) mod paths;

use std::collections::{HashSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};

use crate::render::escape_path;
use crate::sys;
use outputs::OutputFinder;
use paths::{list_visible_entries, split_file_name};

/// An error that makes a directory search incomplete or ambiguous.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[doc(alias = "DirectoryError")]
pub enum FolderError {
    /// A file's metadata or a directory's entries could not be read.
    #[error("cannot read {}", escape_path(.0))]
    Unreadable(PathBuf, #[source] io::Error),
    /// The directory contains no input files.
    #[error("no .in, .in.gz or .in.zst files in {} (to use files with other extensions, pass their paths explicitly)", escape_path(.0))]
    NoInputs(PathBuf),
    /// Two files match an input's output equally well, such as `a.out` and `a.out.gz`.
    #[error("ambiguous output file: both {} and {} match the input", escape_path(.0), escape_path(.1))]
    Ambiguous(PathBuf, PathBuf),
}

/// An input file, and its output file if one exists.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pair {
    /// A `.in` file.
    pub input: PathBuf,
    /// The `.out` file, or failing that the `.ans` file, with the same relative stem. It can be
    /// compressed.
    pub output: Option<PathBuf>,
}

/// Searches `directory` recursively, and returns the files that satisfy `is_selected`, sorted by
/// path. They are followed by an error for each path that could not be read.
///
/// Hidden entries are skipped. Symlinks are followed, but a directory that is reachable by several
/// paths is read only once, under its real path if that is below `directory`.
#[doc(alias = "walk_directory")]
pub fn walk(
    directory: impl AsRef<Path>,
    is_selected: impl Fn(&Path) -> bool,
) -> Vec<Result<PathBuf, FolderError>> {
    let mut files = Vec::new();
    let mut errors = Vec::new();
    let mut visited = HashSet::new();
    let mut queue = VecDeque::from([directory.as_ref().to_owned()]);
    while let Some(directory) = queue.pop_front() {
        let entries = match directory.canonicalize().map(|real_path| visited.insert(real_path)) {
            Ok(true) => list_visible_entries(&directory),
            Ok(false) => continue,
            Err(cause) => Err(cause),
        };
        let entries = entries.unwrap_or_else(|cause| {
            errors.push(FolderError::Unreadable(directory, cause));
            Vec::new()
        });
        for path in entries {
            match path.metadata() {
                // Visit symlinked directories after all real ones.
                Ok(metadata) if metadata.is_dir() && path.is_symlink() => queue.push_back(path),
                Ok(metadata) if metadata.is_dir() => queue.push_front(path),
                Ok(metadata) if metadata.is_file() && is_selected(&path) => files.push(path),
                Ok(_) => {}
                // Ignore symlink loops, and dangling symlinks whose names are not selected.
                Err(cause) if sys::is_symlink_loop(&cause) => {}
                Err(cause) if cause.kind() == io::ErrorKind::NotFound && !is_selected(&path) => {}
                Err(cause) => errors.push(FolderError::Unreadable(path, cause)),
            }
        }
    }
    files.sort();
    files.into_iter().map(Ok).chain(errors.into_iter().map(Err)).collect()
}

/// Returns the `.in` files, compressed or not, that [`walk`] finds in `directory`. If there are
/// none, returns a [`FolderError::NoInputs`].
#[doc(alias = "find_inputs")]
pub fn inputs(directory: impl AsRef<Path>) -> Vec<Result<PathBuf, FolderError>> {
    let mut found = walk(&directory, is_input);
    if found.is_empty() {
        found.push(Err(FolderError::NoInputs(directory.as_ref().to_owned())));
    }
    found
}

/// Returns whether `path` has the extension of an input file, as `a.in` and `a.IN.gz` do.
pub fn is_input(path: &Path) -> bool {
    split_file_name(path).1.eq_ignore_ascii_case("in")
}

/// Returns each of the [`inputs`] in `input_directory`, paired with its output in
/// `output_directory`.
#[doc(alias = "find_pairs")]
pub fn pairs(
    input_directory: impl AsRef<Path>,
    output_directory: impl AsRef<Path>,
) -> Vec<Result<Pair, FolderError>> {
    let [mut out_files, mut ans_files] = ["out", "ans"].map(|extension| {
        OutputFinder::new(input_directory.as_ref(), output_directory.as_ref(), extension)
    });
    let mut find_pair = |input| match out_files.find_pair(input)? {
        Pair { input, output: None } => ans_files.find_pair(input),
        pair => Ok(pair),
    };
    inputs(&input_directory).into_iter().map(|input| find_pair(input?)).collect()
}
