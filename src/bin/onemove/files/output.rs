//! Atomic output files: a failed command leaves any existing file unchanged.

use std::fs::{File, Metadata};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use onemove::{Compression, Error, Output};

use super::fifos::FifoWriter;
use super::inputs::Inputs;
use super::staging::{self, Rename, TempPath};
use super::target::{OutputKind, OverwritePolicy, Target};
use crate::{platform, signals};

/// The error for a broken pipe on standard output, as after `| head`. The command then exits
/// successfully without a message.
#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
pub struct ClosedOutput;

/// An open output. A regular file appears at its path only on
/// [`commit_output`](Self::commit_output), and is discarded if the `OutputFile` is dropped before
/// that call.
pub struct OutputFile {
    pub is_terminal: bool,
    /// Whether a broken pipe ends the command silently. True for standard output, and for character
    /// devices, which store nothing.
    ignores_broken_pipe: bool,
    name: String,
    writer: Box<dyn Write + Send>,
    compression: Option<Compression>,
    new_file: Option<NewFile>,
}

/// A regular file that has not been committed yet.
struct NewFile {
    /// The destination path, with all symlinks resolved.
    path: PathBuf,
    overwrite_policy: OverwritePolicy,
    temp_file: TempFile,
}

enum TempFile {
    /// An `O_TMPFILE` file, which leaves nothing on disk even if the process is killed.
    Unnamed(File),
    Named(TempPath),
}

impl OutputFile {
    pub fn from_target(target: Target, overwrite_policy: OverwritePolicy) -> anyhow::Result<Self> {
        let context = format!("cannot write {}", target.name);
        Self::open_target(target, overwrite_policy).context(context)
    }

    fn open_target(target: Target, overwrite_policy: OverwritePolicy) -> anyhow::Result<Self> {
        let Target { path, name, kind, is_standard_output, .. } = target;
        let compression = Compression::for_name(&path)
            .map_err(|unsupported| anyhow!(unsupported.format_write_error()))?;
        let (file, new_file) = match kind {
            OutputKind::StandardOutput => (platform::duplicate_stream(io::stdout())?, None),
            OutputKind::Descriptor(file) => (file, None),
            OutputKind::Special if platform::is_fifo(&path) => {
                return Ok(Self {
                    is_terminal: false,
                    ignores_broken_pipe: is_standard_output,
                    name,
                    writer: Box::new(FifoWriter::new(path)?),
                    compression,
                    new_file: None,
                });
            }
            OutputKind::Special => (File::options().write(true).open(&path)?, None),
            OutputKind::File { path, old_metadata } => {
                if let Some(old_metadata) = &old_metadata {
                    overwrite_policy.ensure_replaceable(&path, old_metadata)?;
                }
                let (file, temp_file) = create_temp_file(&path, old_metadata.as_ref())?;
                (file, Some(NewFile { path, overwrite_policy, temp_file }))
            }
        };
        Ok(Self {
            is_terminal: file.is_terminal(),
            ignores_broken_pipe: is_standard_output || platform::is_device(&file),
            name,
            // `Stdout` has a lock that keeps lines intact, and converts text for the Windows
            // console.
            writer: if path == Path::new("-") { Box::new(io::stdout()) } else { Box::new(file) },
            compression,
            new_file,
        })
    }

    /// Opens `path`, the value of `--save-wrong`, if there is one. Fails if it is standard output or
    /// one of `inputs`.
    pub fn open_for_wrong_cases(
        path: Option<&Path>,
        inputs: &Inputs,
    ) -> anyhow::Result<Option<Self>> {
        let Some(path) = path else { return Ok(None) };
        let target = Target::new(Some(path), inputs)?;
        anyhow::ensure!(
            !target.is_standard_output,
            "cannot write both the report and the wrong cases to {}",
            target.name
        );
        Self::from_target(target, OverwritePolicy::Replace).map(Some)
    }

    /// Returns the [`Output`] to pass to a library operation. Call this at most once.
    pub fn as_output(&mut self) -> Output<&mut Box<dyn Write + Send>> {
        Output::new(&mut self.writer, self.compression).named(&self.name)
    }

    /// Commits the file if `result`, the result of the operation that wrote it, is `Ok`.
    pub fn commit_output<T>(self, result: Result<T, Error>) -> anyhow::Result<T> {
        Self::commit_outputs(vec![self], result)
    }

    /// Commits `outputs` if `result` is `Ok`. Either all are committed, or all existing files
    /// remain unchanged.
    pub fn commit_outputs<T>(outputs: Vec<Self>, result: Result<T, Error>) -> anyhow::Result<T> {
        if let Err(Error::Write(cause)) = &result
            && cause.kind() == io::ErrorKind::BrokenPipe
            && outputs.iter().all(|output| output.ignores_broken_pipe)
        {
            return Err(ClosedOutput.into());
        }
        let value = result?;
        let mut renames = Vec::new();
        let mut temp_paths = Vec::new();
        let last_index = outputs.len() - 1;
        for (index, Self { name, writer, new_file, .. }) in outputs.into_iter().enumerate() {
            drop(writer);
            let Some(new_file) = new_file else { continue };
            let path = new_file.path.clone();
            let context = || format!("cannot write {name}");
            if index < last_index && path.is_file() {
                let (_, backup) =
                    TempPath::create_in_directory(get_parent_directory(&path), |path| {
                        File::create_new(path)
                    })
                    .with_context(context)?;
                renames.push(Rename::Backup { path: path.clone(), temp_path: backup.path.clone() });
                temp_paths.push(backup);
            }
            let overwrite_policy = new_file.overwrite_policy;
            let new = new_file.into_temp_path().with_context(context)?;
            renames.push(overwrite_policy.create_rename(new.path.clone(), path));
            temp_paths.push(new);
        }
        if !renames.is_empty() {
            staging::commit_renames(&renames)?;
        }
        Ok(value)
    }
}

/// Creates a temporary file that will be renamed to `path`, with the mode and owner in
/// `old_metadata`.
fn create_temp_file(path: &Path, old_metadata: Option<&Metadata>) -> io::Result<(File, TempFile)> {
    // With SIGXFSZ handled, exceeding the file size limit fails the write instead of terminating
    // the process.
    signals::install_handlers();
    if let Some(file) = platform::create_unnamed_file(get_parent_directory(path)) {
        if let Some(old_metadata) = old_metadata {
            platform::copy_permissions(old_metadata, &file);
        }
        return Ok((file.try_clone()?, TempFile::Unnamed(file)));
    }
    let (file, temp_path) = TempPath::create_in_directory(get_parent_directory(path), |path| {
        platform::create_replacement_file(path, old_metadata)
    })?;
    Ok((file, TempFile::Named(temp_path)))
}

impl NewFile {
    fn into_temp_path(self) -> anyhow::Result<TempPath> {
        // Check again, because another process may have created the file during the operation.
        if let Ok(old_metadata) = self.path.metadata()
            && old_metadata.is_file()
        {
            self.overwrite_policy.ensure_replaceable(&self.path, &old_metadata)?;
        }
        Ok(match self.temp_file {
            TempFile::Named(temp_path) => temp_path,
            TempFile::Unnamed(file) => {
                TempPath::create_in_directory(get_parent_directory(&self.path), |path| {
                    platform::link_unnamed_file(&file, path)
                })?
                .1
            }
        })
    }
}

fn get_parent_directory(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
