//! Temporary files and directories that are committed only if the command succeeds.
//!
//! All output is first written under temporary names. [`commit_renames`] then applies a list of
//! renames while signal cleanup is blocked, and rolls them back in reverse order on an error. At
//! any other time, a signal handler only needs to delete the temporary paths.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once};
use std::{fs, io, mem};

use anyhow::Context;
use onemove::__private::escape_path;

use crate::signals;
use onemove::__private::lock_mutex;

/// The signal handler takes this lock before deleting anything, so holding it defers signal
/// cleanup.
static STAGED_PATHS: Mutex<StagedPaths> =
    Mutex::new(StagedPaths { temp_paths: BTreeSet::new(), new_directories: Vec::new() });

/// The paths to delete when the process exits.
struct StagedPaths {
    temp_paths: BTreeSet<PathBuf>,
    /// Deleted only if still empty. A parent precedes its subdirectories.
    new_directories: Vec<PathBuf>,
}

impl StagedPaths {
    fn remove_staged_paths(&mut self) {
        for path in mem::take(&mut self.temp_paths) {
            remove_path(&path);
        }
        while let Some(directory) = self.new_directories.pop() {
            let _ = fs::remove_dir(directory);
        }
    }
}

fn remove_path(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// Locks [`STAGED_PATHS`], after ensuring that a signal will delete the staged paths.
fn lock_staged_paths() -> MutexGuard<'static, StagedPaths> {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        signals::register_cleanup(|| {
            let mut staged = lock_mutex(&STAGED_PATHS);
            staged.remove_staged_paths();
            // Leak the guard, so that nothing more can be staged or committed.
            mem::forget(staged);
        });
    });
    signals::install_handlers();
    lock_mutex(&STAGED_PATHS)
}

/// Deletes all remaining temporary paths and empty new directories. Called before the process
/// exits.
pub fn remove_staged_paths() {
    lock_mutex(&STAGED_PATHS).remove_staged_paths();
}

/// Creates `directory` and any missing parents. New directories that are still empty at exit are
/// deleted.
pub fn create_directories(directory: &Path) -> io::Result<()> {
    let is_missing = |path: &&Path| !path.is_empty() && !path.exists();
    let missing: Vec<&Path> = directory.ancestors().take_while(is_missing).collect();
    let mut staged = lock_staged_paths();
    staged.new_directories.extend(missing.into_iter().rev().map(Path::to_owned));
    fs::create_dir_all(directory)
}

/// A temporary file or directory, which is deleted on drop or on a signal.
pub struct TempPath {
    pub path: PathBuf,
}

impl TempPath {
    /// Calls `create` with a unique hidden path in `directory`, and returns its result with the
    /// guard for that path.
    pub fn create_in_directory<T>(
        directory: &Path,
        create: impl FnMut(&Path) -> io::Result<T>,
    ) -> io::Result<(T, Self)> {
        let mut staged = lock_staged_paths();
        let mut builder = tempfile::Builder::new();
        builder.prefix(".onemove-").disable_cleanup(true);
        let (created, path) = builder.make_in(directory, create)?.into_parts();
        staged.temp_paths.insert(path.to_path_buf());
        Ok((created, Self { path: path.to_path_buf() }))
    }

    pub fn create_directory(parent: &Path) -> io::Result<Self> {
        Ok(Self::create_in_directory(parent, |path| fs::create_dir(path))?.1)
    }

    /// Calls `create` with the path of `name` in this temporary directory. Holds the staging lock,
    /// so that it cannot race with signal cleanup.
    pub fn create_entry<T>(
        &self,
        name: impl AsRef<Path>,
        create: impl FnOnce(&Path) -> io::Result<T>,
    ) -> io::Result<T> {
        let _guard = lock_staged_paths();
        create(&self.path.join(name))
    }
}

impl Drop for TempPath {
    fn drop(&mut self) {
        let mut staged = lock_mutex(&STAGED_PATHS);
        if staged.temp_paths.remove(&self.path) {
            remove_path(&self.path);
        }
    }
}

/// One rename of a commit.
pub enum Rename {
    /// Moves the existing file at `path` to `temp_path`, from where a rollback can restore it.
    Backup { path: PathBuf, temp_path: PathBuf },
    /// Moves the new file from `temp_path` to its destination `path`.
    Install { temp_path: PathBuf, path: PathBuf },
    /// Like `Install`, but fails atomically if `path` exists.
    InstallNew { temp_path: PathBuf, path: PathBuf },
}

impl Rename {
    fn get_source_and_destination(&self) -> (&Path, &Path) {
        match self {
            Self::Backup { path, temp_path } => (path, temp_path),
            Self::Install { temp_path, path } | Self::InstallNew { temp_path, path } => {
                (temp_path, path)
            }
        }
    }

    fn apply_rename(&self) -> io::Result<()> {
        let (source, destination) = self.get_source_and_destination();
        match self {
            Self::InstallNew { .. } => rename_without_replacing(source, destination),
            _ => fs::rename(source, destination),
        }
    }
}

/// Renames `source` to `destination`, or fails if `destination` exists.
fn rename_without_replacing(source: &Path, destination: &Path) -> io::Result<()> {
    let mut temp_path = tempfile::TempPath::try_from_path(source)?;
    temp_path.disable_cleanup(true);
    if temp_path.persist_noclobber(destination).is_ok() {
        return Ok(());
    }
    // exFAT has neither such a rename nor hard links, so reserve the name with an empty file.
    fs::File::create_new(destination)?;
    fs::rename(source, destination).inspect_err(|_| remove_path(destination))
}

/// Applies all of `renames`, or rolls back on an error. Only the last rename may overwrite a file,
/// because that cannot be undone.
pub fn commit_renames(renames: &[Rename]) -> anyhow::Result<()> {
    let mut staged = lock_staged_paths();
    for (index, rename) in renames.iter().enumerate() {
        if let Err(error) = rename.apply_rename() {
            let (Rename::Backup { path, .. }
            | Rename::Install { path, .. }
            | Rename::InstallNew { path, .. }) = rename;
            let mut context = format!("cannot write {}", escape_path(path));
            if undo_renames(&renames[..index]).is_err() {
                // The temporary paths now contain the user's original files, so keep them.
                let kept: Vec<String> =
                    mem::take(&mut staged.temp_paths).iter().map(escape_path).collect();
                context += &format!(
                    ", and cannot restore the original files (kept in {})",
                    kept.join(", ")
                );
            }
            return Err(error).context(context);
        }
    }
    Ok(())
}

fn undo_renames(renames: &[Rename]) -> io::Result<()> {
    for rename in renames.iter().rev() {
        let (source, destination) = rename.get_source_and_destination();
        fs::rename(destination, source)?;
    }
    Ok(())
}
