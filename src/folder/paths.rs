//! Directory listings and file names.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::compression::Compression;

/// Returns the entries of `directory`, sorted by name, except hidden entries, `__MACOSX` and
/// `__pycache__`.
///
/// # Errors
///
/// Returns an error if `directory` cannot be read.
pub fn list_visible_entries(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(directory)? {
        let name = entry?.file_name();
        if !name.as_encoded_bytes().starts_with(b".") && name != "__MACOSX" && name != "__pycache__"
        {
            names.push(name);
        }
    }
    names.sort();
    Ok(names.into_iter().map(|name| directory.join(name)).collect())
}

/// Returns the path of `file` relative to `directory`, without its extension: `old/a` for
/// `corpus/old/a.in.gz` in `corpus`. An input and its output have the same relative stem.
pub fn get_relative_stem(file: &Path, directory: &Path) -> PathBuf {
    file.strip_prefix(directory).unwrap_or(file).with_file_name(split_file_name(file).0)
}

/// Splits the file name of `path` into stem and extension, ignoring a compression extension: `a`
/// and `in` for `a.in.gz`.
pub fn split_file_name(path: &Path) -> (&OsStr, &OsStr) {
    let name = Path::new(strip_compression_extension(path));
    (name.file_stem().unwrap_or_default(), name.extension().unwrap_or_default())
}

/// Returns the file name of `path` without any compression extension: `a.in` for `a.in.gz`.
pub(super) fn strip_compression_extension(path: &Path) -> &OsStr {
    let is_compressed = Compression::for_name(path) != Ok(None);
    if is_compressed { path.file_stem() } else { path.file_name() }.unwrap_or_default()
}
