//! Classifies and validates an output path before anything is written.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, bail, ensure};
use onemove::__private::escape_path;

use super::inputs::Inputs;
use super::paths::{MAX_SYMLINKS, find_path_collision, is_standard_stream};
use super::staging::Rename;
use crate::platform::{self, FileId};

/// Whether an output may replace an existing file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OverwritePolicy {
    Replace,
    /// Refuses with an error that ends in `advice`.
    Keep {
        advice: &'static str,
    },
}

impl OverwritePolicy {
    /// Returns the rename that commits `temp_path` to `path` under this policy.
    pub fn create_rename(self, temp_path: PathBuf, path: PathBuf) -> Rename {
        match self {
            Self::Replace => Rename::Install { temp_path, path },
            Self::Keep { .. } => Rename::InstallNew { temp_path, path },
        }
    }

    /// Returns an error unless this policy and the permissions in `old_metadata` allow replacing
    /// `path`. Write permission is checked explicitly, because `rename` does not require it.
    pub fn ensure_replaceable(self, path: &Path, old_metadata: &Metadata) -> anyhow::Result<()> {
        if let Self::Keep { advice } = self {
            bail!("it already exists ({advice})");
        }
        if old_metadata.is_file() {
            ensure!(!old_metadata.permissions().readonly(), "it is read-only");
            File::options().write(true).open(path)?;
        }
        Ok(())
    }
}

/// The destination of an output.
pub struct Target {
    /// The path from the command line. Its extension selects the compression format.
    pub path: PathBuf,
    /// The display name for messages.
    pub name: String,
    pub kind: OutputKind,
    /// Also true for an alias, such as `/dev/stdout` or the file that standard output is redirected
    /// to.
    pub is_standard_output: bool,
    id: Option<FileId>,
}

pub enum OutputKind {
    StandardOutput,
    /// A file descriptor inherited from the parent process.
    Descriptor(File),
    /// A device or FIFO, which is written to and never replaced.
    Special,
    /// An existing or new regular file. All symlinks in `path` are resolved.
    File {
        path: PathBuf,
        old_metadata: Option<Metadata>,
    },
}

impl Target {
    /// Classifies `path`, where `None` or `-` means standard output. Returns an error if it refers
    /// to one of `inputs`.
    pub fn new(path: Option<&Path>, inputs: &Inputs) -> anyhow::Result<Self> {
        static STANDARD_OUTPUT: LazyLock<Option<FileId>> =
            LazyLock::new(|| FileId::from_file(&platform::duplicate_stream(io::stdout()).ok()?));
        let path = path.unwrap_or(Path::new("-"));
        let (name, kind, id) = if is_standard_stream(path) {
            ("standard output".to_owned(), Ok(OutputKind::StandardOutput), STANDARD_OUTPUT.clone())
        } else {
            (escape_path(path), OutputKind::from_path(path), FileId::from_path(path))
        };
        let context = || format!("cannot write {name}");
        let kind = kind.with_context(context)?;
        inputs.ensure_not_input(id.as_ref()).with_context(context)?;
        let is_standard_output = is_standard_stream(path) || id.is_some() && id == *STANDARD_OUTPUT;
        Ok(Self { path: path.to_owned(), name, kind, is_standard_output, id })
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        let is_same_path = match (&self.kind, &other.kind) {
            (OutputKind::StandardOutput, OutputKind::StandardOutput) => true,
            (OutputKind::File { path, .. }, OutputKind::File { path: other, .. }) => {
                find_path_collision([&**path, other]).is_some()
            }
            _ => false,
        };
        is_same_path || self.id.is_some() && self.id == other.id
    }
}

impl OutputKind {
    fn from_path(given_path: &Path) -> anyhow::Result<Self> {
        if platform::is_device_name(given_path) {
            return Ok(Self::Special);
        }
        let metadata = match fs::metadata(given_path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            metadata => Some(metadata?),
        };
        let last_byte = given_path.as_os_str().as_encoded_bytes().last();
        let has_trailing_separator =
            last_byte.is_some_and(|&byte| std::path::is_separator(byte.into()));
        ensure!(
            !has_trailing_separator && !metadata.as_ref().is_some_and(Metadata::is_dir),
            "it is a directory"
        );

        // Check each link of the chain, because any link may name a file descriptor, and the last
        // link may be dangling.
        let mut path = std::path::absolute(given_path)?;
        for _ in 0..=MAX_SYMLINKS {
            let (Some(directory), Some(name)) = (path.parent(), path.file_name()) else {
                bail!("the path does not end in a file name");
            };
            path = directory.canonicalize()?.join(name);
            if let Some(descriptor) = platform::duplicate_descriptor_at(&path) {
                return Ok(Self::Descriptor(descriptor?));
            }
            let Ok(target) = fs::read_link(&path) else { break };
            path = path.with_file_name("").join(target);
        }
        Ok(match metadata {
            Some(metadata) if !metadata.is_file() => Self::Special,
            old_metadata => Self::File { path, old_metadata },
        })
    }
}
