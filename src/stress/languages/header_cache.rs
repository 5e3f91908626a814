//! The cache of precompiled headers, which several processes may use at once.
//!
//! Each entry is a file named `KEY-CHECKSUM.gch` that is never modified. Its modification time is
//! the time of its last use.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::stress::error::BuildError;

/// The size limit of the cache. A header takes 100 to 200 MB.
const MAX_CACHE_BYTES: u64 = 1_000_000_000;

pub(super) struct HeaderCache {
    directory: PathBuf,
}

impl HeaderCache {
    /// Opens or creates the cache below `cache_directory`.
    pub(super) fn open(cache_directory: &Path) -> io::Result<Self> {
        let directory = std::path::absolute(cache_directory.join("precompiled-headers"))?;
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&directory)?;
        // Another user could otherwise inject code into the solver.
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let metadata = directory.symlink_metadata()?;
            if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o77 != 0
            {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
        }
        Ok(Self { directory })
    }

    /// Returns the path of an intact entry for `key`. gcc would report a damaged one as an error
    /// in the source.
    pub(super) fn find_entry(&self, key: u64) -> Option<PathBuf> {
        let prefix = format!("{key:016x}-");
        for entry in fs::read_dir(&self.directory).ok()?.flatten() {
            if !entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
                continue;
            }
            let path = entry.path();
            if self.compute_entry_path(key, &path).is_ok_and(|expected| expected == path) {
                let file = File::options().append(true).open(&path);
                let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
                return Some(path);
            }
            let _ = fs::remove_file(path);
        }
        None
    }

    /// Adds an entry for `key`, which `write_header` writes to the path that it is given. If the
    /// cache is read-only or its disk is nearly full, fails without spending the time for that.
    pub(super) fn create_entry(
        &self,
        key: u64,
        write_header: impl FnOnce(&Path) -> Result<(), BuildError>,
    ) -> Result<PathBuf, BuildError> {
        #[cfg(unix)]
        if rustix::fs::statvfs(&self.directory)
            .is_ok_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < MAX_CACHE_BYTES / 2)
        {
            return Err(io::Error::from(io::ErrorKind::StorageFull).into());
        }
        let temp_path = tempfile::NamedTempFile::new_in(&self.directory)?.into_temp_path();
        write_header(&temp_path)?;
        let path = self.compute_entry_path(key, &temp_path)?;
        temp_path.persist(&path).map_err(io::Error::from)?;
        self.evict_entries()?;
        Ok(path)
    }

    /// Returns the path of the entry for `key` that has the contents of `file`.
    fn compute_entry_path(&self, key: u64, file: &Path) -> io::Result<PathBuf> {
        let mut reader = flate2::CrcReader::new(File::open(file)?);
        io::copy(&mut io::BufReader::with_capacity(1 << 17, &mut reader), &mut io::sink())?;
        Ok(self.directory.join(format!("{key:016x}-{:08x}.gch", reader.crc().sum())))
    }

    /// Removes the least recently used files that exceed the size limit, including any that a
    /// killed process has left.
    fn evict_entries(&self) -> io::Result<()> {
        let entries = fs::read_dir(&self.directory)?.flatten();
        let mut files: Vec<_> =
            entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))).collect();
        files.sort_by_key(|(_, metadata)| Reverse(metadata.modified().ok()));
        let mut total_bytes = 0;
        for (path, metadata) in files {
            total_bytes += metadata.len();
            if total_bytes > MAX_CACHE_BYTES {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}
