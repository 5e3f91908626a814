//! The temporary working directory of a job.
//!
//! Its path below a temporary root mirrors the path of the current directory below `/`. For a
//! command, every level has links to the real entries, so that relative paths such as `./sol` and
//! `../lib` keep working. The solver's input and output files are not linked, which protects the
//! user's files of those names.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf};
use std::{env, fs, io};

use bstr::ByteSlice;
use percent_encoding::percent_decode;

use super::os;
use crate::stress::solver::executable::DirectoryContents;

pub(super) struct WorkDirectory {
    /// The solver's working directory.
    pub(super) path: PathBuf,
    /// The directory that mirrors `/`.
    root: PathBuf,
    /// The names in `path` before the first run.
    initial_names: HashSet<OsString>,
    /// The solver's input and output files.
    io_files: Vec<PathBuf>,
    links_user_files: bool,
}

impl WorkDirectory {
    /// Creates a working directory with `contents` below `temp_directory`. `names` are the solver's
    /// input and output files.
    pub(super) fn new(
        temp_directory: &Path,
        contents: &DirectoryContents,
        names: &[&Path],
    ) -> io::Result<Self> {
        let root = tempfile::Builder::new().prefix("job").tempdir_in(temp_directory)?.keep();
        let current_directory = env::current_dir()?;
        let mirror_path = |real_path: &Path| {
            let components = real_path
                .components()
                .filter(|component| matches!(component, Component::Normal(_)));
            components.fold(root.clone(), |path, component| path.join(component))
        };

        let mut directories: HashSet<PathBuf> =
            current_directory.ancestors().map(Path::to_owned).collect();
        let files: Vec<PathBuf> = names
            .iter()
            .map(|name| resolve_path(&current_directory, name, &mut directories))
            .collect();
        let copies = contents
            .copies
            .iter()
            .map(|(name, copy)| (resolve_path(&current_directory, name, &mut directories), copy));
        let copies: HashMap<PathBuf, &PathBuf> = copies.collect();
        for directory in &directories {
            fs::create_dir_all(mirror_path(directory))?;
        }
        for (real_path, copy) in &copies {
            fs::hard_link(copy, mirror_path(real_path))
                .or_else(|_| fs::copy(copy, mirror_path(real_path)).map(drop))?;
        }
        if contents.links_user_files {
            // Skip directories that do not exist or cannot be listed.
            let entries = directories.iter().flat_map(fs::read_dir).flatten().flatten();
            for real_path in entries.map(|entry| entry.path()) {
                if !directories.contains(&real_path)
                    && !files.contains(&real_path)
                    && !copies.contains_key(&real_path)
                {
                    let _ = os::create_link(&real_path, &mirror_path(&real_path));
                }
            }
        }
        let path = mirror_path(&current_directory);
        Ok(Self {
            initial_names: list_file_names(&path).collect(),
            path,
            io_files: files.iter().map(|file| mirror_path(file)).collect(),
            links_user_files: contents.links_user_files,
            root,
        })
    }

    /// Removes the files of the previous run that could affect the next run.
    pub(super) fn remove_run_files(&self) {
        let created = if self.links_user_files { Vec::new() } else { self.list_created_files() };
        for path in created.iter().map(|name| self.path.join(name)).chain(self.io_files.clone()) {
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
    }

    /// Replaces the temporary paths in `text`, which differ between jobs and are deleted before
    /// anyone reads them, with the paths that they mirror.
    pub(super) fn remove_temporary_paths(&self, text: &[u8]) -> Vec<u8> {
        let get_prefix = |path: &Path| path.join("").into_os_string().into_encoded_bytes();
        convert_file_urls(text)
            .replace(get_prefix(&self.path), "")
            .replace(get_prefix(&self.root), MAIN_SEPARATOR_STR)
    }

    /// Returns the sorted names of the files that runs have created, other than the input and
    /// output files.
    pub(super) fn list_created_files(&self) -> Vec<PathBuf> {
        let new_names =
            list_file_names(&self.path).filter(|name| !self.initial_names.contains(name));
        let mut created: Vec<PathBuf> = new_names.map(PathBuf::from).collect();
        created.retain(|name| !self.io_files.contains(&self.path.join(name)));
        created.sort();
        created
    }
}

/// Returns whether `name` is a relative file path that, from a job's working directory, stays below
/// the temporary root.
pub(crate) fn is_inside_work_directory(name: &Path) -> bool {
    let current_directory = env::current_dir().unwrap_or_default();
    let mut depth = current_directory
        .components()
        .filter(|component| matches!(component, Component::Normal(_)))
        .count();
    for component in name.components() {
        match component {
            Component::Normal(_) => depth += 1,
            Component::CurDir => {}
            Component::ParentDir if depth > 0 => depth -= 1,
            _ => return false,
        }
    }
    name.file_name().is_some()
}

/// Replaces each `file:` URL in `text`, by which Node.js names an ES module, with its path.
fn convert_file_urls(text: &[u8]) -> Vec<u8> {
    let mut parts = text.split_str(if cfg!(windows) { "file:///" } else { "file://" });
    let mut converted = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        let (url, rest) = part.split_at(part.find_byteset(" \n").unwrap_or(part.len()));
        converted.extend(percent_decode(&url.replace("/", MAIN_SEPARATOR_STR)));
        converted.extend(rest);
    }
    converted
}

/// Resolves `name` lexically against `start`, and adds every directory that it traverses to
/// `directories`.
fn resolve_path(start: &Path, name: &Path, directories: &mut HashSet<PathBuf>) -> PathBuf {
    let mut path = start.to_owned();
    for component in name.components() {
        directories.insert(path.clone());
        match component {
            Component::Normal(component) => path.push(component),
            Component::ParentDir => _ = path.pop(),
            _ => {}
        }
    }
    path
}

fn list_file_names(directory: &Path) -> impl Iterator<Item = OsString> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.file_name())
}
