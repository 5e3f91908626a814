//! Finds the output file that corresponds to an input file.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use super::paths::{
    get_relative_stem, list_visible_entries, split_file_name, strip_compression_extension,
};
use super::{FolderError, Pair};

/// Finds outputs that have one extension, and lists each directory only once.
#[derive(Debug)]
pub struct OutputFinder<'a> {
    input_directory: &'a Path,
    output_directory: &'a Path,
    extension: &'a str,
    listings: HashMap<PathBuf, OutputIndex>,
}

/// The outputs in one directory, keyed by the encoded bytes of their stem.
type OutputIndex = HashMap<Vec<u8>, Vec<PathBuf>>;

impl<'a> OutputFinder<'a> {
    /// Creates a finder for the outputs in `output_directory`, which mirrors `input_directory`.
    /// `extension` is matched ignoring case, and a compression extension can follow it.
    pub fn new(input_directory: &'a Path, output_directory: &'a Path, extension: &'a str) -> Self {
        Self { input_directory, output_directory, extension, listings: HashMap::new() }
    }

    /// Pairs `input` with the output that has the same relative stem, if there is one.
    ///
    /// # Errors
    ///
    /// Returns an error if the output's directory cannot be read, or if several files match.
    pub fn find_pair(&mut self, input: PathBuf) -> Result<Pair, FolderError> {
        let stem = self.output_directory.join(get_relative_stem(&input, self.input_directory));
        let outputs = match self.listings.entry(stem.parent().unwrap_or(&stem).to_owned()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let outputs = index_outputs(entry.key(), self.extension)?;
                entry.insert(outputs)
            }
        };
        let matches = outputs.get(split_file_name(&input).0.as_encoded_bytes());
        match matches.map_or(&[][..], Vec::as_slice) {
            [first, second, ..] => Err(FolderError::Ambiguous(first.clone(), second.clone())),
            matches => Ok(Pair { input, output: matches.first().cloned() }),
        }
    }
}

fn index_outputs(directory: &Path, extension: &str) -> Result<OutputIndex, FolderError> {
    let entries = match list_visible_entries(directory) {
        Ok(entries) => entries,
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
        Err(cause) => return Err(FolderError::Unreadable(directory.to_owned(), cause)),
    };
    let mut outputs = OutputIndex::new();
    for path in entries {
        // The full name matches if `extension` includes the compression, as `ans.zst` does.
        let names = [strip_compression_extension(&path), path.file_name().unwrap_or_default()];
        if let Some(stem) = names.into_iter().find_map(|name| strip_extension(name, extension))
            && path.is_file()
        {
            outputs.entry(stem.to_vec()).or_default().push(path.clone());
        }
    }
    Ok(outputs)
}

/// Returns the bytes of `name` that precede a dot and `extension`, which can itself contain dots.
fn strip_extension<'n>(name: &'n OsStr, extension: &str) -> Option<&'n [u8]> {
    let (stem, suffix) = name.as_encoded_bytes().split_at(name.len().checked_sub(extension.len())?);
    stem.strip_suffix(b".").filter(|_| suffix.eq_ignore_ascii_case(extension.as_bytes()))
}
