//! Detects that a file was modified while it was being read.

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;
use std::time::SystemTime;

use crate::error::create_modified_error;

/// The size and mtime of a regular file when it was opened. Empty for any other input.
#[derive(Clone, Default)]
pub(super) struct FileSnapshot(Option<(Arc<File>, (u64, SystemTime))>);

impl FileSnapshot {
    pub(super) fn capture_metadata(file: &Arc<File>) -> Self {
        Self(get_size_and_mtime(file).map(|initial| (Arc::clone(file), initial)))
    }

    pub(super) fn is_regular_file(&self) -> bool {
        self.0.is_some()
    }

    /// Returns an error if the file's size or mtime has changed.
    pub(super) fn verify_unmodified(&self) -> io::Result<()> {
        match &self.0 {
            Some((file, initial))
                if get_size_and_mtime(file).is_some_and(|current| current != *initial) =>
            {
                Err(create_modified_error())
            }
            _ => Ok(()),
        }
    }
}

fn get_size_and_mtime(file: &File) -> Option<(u64, SystemTime)> {
    let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// Yields no bytes but verifies the file, so that it can be chained after the file's text.
impl Read for FileSnapshot {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.verify_unmodified().map(|()| 0)
    }
}
