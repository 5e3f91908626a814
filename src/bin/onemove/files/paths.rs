//! Resolves symlinks and detects paths that refer to the same file.

use std::collections::HashMap;
use std::fs;
use std::path::{self, Component, Path, PathBuf};

use super::staging::TempPath;

/// The maximum number of symlinks followed in one path, as on Linux.
pub(super) const MAX_SYMLINKS: usize = 40;

/// Returns whether `path` is `-`, which means standard input or standard output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Returns the indices of the first two `paths` that refer to the same file. The file need not
/// exist yet.
pub fn find_path_collision<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Option<[usize; 2]> {
    let mut seen = HashMap::<_, Vec<(usize, PathBuf)>>::new();
    for (index, path) in paths.into_iter().enumerate() {
        let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let path = resolve_symlinks(&path, &mut 0);
        let candidates = seen.entry(path.to_string_lossy().to_lowercase()).or_default();
        if let Some((other, _)) =
            candidates.iter().find(|(_, other)| *other == path || is_case_insensitive(&path))
        {
            return Some([*other, index]);
        }
        candidates.push((index, path));
    }
    None
}

/// Returns the absolute `path` without symlinks or `..`. Unlike [`fs::canonicalize`], this accepts
/// components that do not exist yet. `link_count` counts the links that have been followed.
fn resolve_symlinks(path: &Path, link_count: &mut usize) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(component),
        }
        if *link_count < MAX_SYMLINKS
            && let Ok(target) = fs::read_link(&resolved)
        {
            *link_count += 1;
            resolved = resolve_symlinks(&resolved.with_file_name("").join(target), link_count);
        }
    }
    resolved
}

/// Returns whether the file system that would contain `path` is case-insensitive. This probes with
/// a temporary directory, because Windows, macOS and Linux each support both kinds.
fn is_case_insensitive(path: &Path) -> bool {
    let directory = path.ancestors().skip(1).find(|directory| directory.is_dir());
    let Some(Ok(probe)) = directory.map(TempPath::create_directory) else { return false };
    let uppercase_name = probe.path.file_name().unwrap_or_default().to_ascii_uppercase();
    probe.path.with_file_name(uppercase_name).exists()
}
