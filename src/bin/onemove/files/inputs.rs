//! Finds and opens the input files of a command.

use std::collections::HashSet;
use std::fs::{File, Metadata};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, ensure};
use onemove::__private::{MIN_MAPPED_LEN, escape_path};
use onemove::{Input, folder};

use super::fifos::{self, Pending};
use super::paths::is_standard_stream;
use super::pipes::PipeGroup;
use crate::platform::{self, FileId, TimeoutReader};
use crate::progress::BarStyle;
use crate::signals;

/// How a large regular file is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AccessMode {
    Map,
    Stream,
}

/// All the files that a command reads.
#[derive(Default)]
pub struct Inputs {
    pub paths: Vec<PathBuf>,
    ids: OnceLock<HashSet<FileId>>,
}

impl Inputs {
    /// Starts to open the FIFOs among `paths`, so that their writers can open them in any order.
    pub fn new(paths: impl IntoIterator<Item: Into<PathBuf>>) -> anyhow::Result<Self> {
        let paths: Vec<PathBuf> = paths.into_iter().map(Into::into).collect();
        let stdin_count = paths.iter().filter(|path| is_standard_stream(path)).count();
        ensure!(
            stdin_count <= 1,
            "standard input (-) can be given only once, but was given {stdin_count} times"
        );
        for path in paths.iter().filter(|path| is_fifo(path)) {
            fifos::preopen_reader(path)
                .with_context(|| format!("cannot read {}", escape_path(path)))?;
        }
        Ok(Self { paths, ids: OnceLock::new() })
    }

    /// Returns an error if `id` identifies one of the inputs, which must not be overwritten.
    pub fn ensure_not_input(&self, id: Option<&FileId>) -> anyhow::Result<()> {
        let Some(id) = id else { return Ok(()) };
        let ids = self
            .ids
            .get_or_init(|| self.paths.iter().filter_map(|path| get_file_id(path)).collect());
        let input = if self.paths.len() == 1 { "the input file" } else { "one of the input files" };
        ensure!(!ids.contains(id), "it is also {input}");
        Ok(())
    }

    /// Returns the total size in bytes, or `None` unless all inputs are regular files.
    pub fn get_total_len(&self) -> Option<u64> {
        self.paths.iter().map(|path| get_file_len(path)).sum()
    }

    /// Returns the progress style for these inputs. Progress is hidden when standard input is read
    /// from a terminal, so that it does not overwrite what the user types.
    pub fn select_bar_style(&self) -> BarStyle {
        if self.get_total_len().is_some() {
            BarStyle::Bar
        } else if self.paths.iter().any(|path| is_standard_stream(path))
            && io::stdin().is_terminal()
        {
            BarStyle::Hidden
        } else {
            BarStyle::Spinner
        }
    }
}

/// Returns `paths` with each directory replaced by the input files below it.
pub fn expand_directories(paths: &[PathBuf]) -> Vec<Result<PathBuf, folder::FolderError>> {
    let expand_path =
        |path: &PathBuf| if path.is_dir() { folder::inputs(path) } else { vec![Ok(path.clone())] };
    paths.iter().flat_map(expand_path).collect()
}

/// Formats `path` for messages, with `<stdin>` for `-`.
pub fn format_input_name(path: &Path) -> String {
    if is_standard_stream(path) { "<stdin>".to_owned() } else { escape_path(path) }
}

/// Opens `path`, or standard input for `-`, and attaches its name to all later errors.
/// `access_mode` applies only to large regular files.
pub fn open_input(path: &Path, access_mode: AccessMode) -> io::Result<Input<'static>> {
    open_grouped_input(path, access_mode, &PipeGroup::default(), 0)
}

/// Like [`open_input`], but if `path` is a pipe, adds it to `pipes` with `max_backlog_len`.
pub fn open_grouped_input(
    path: &Path,
    access_mode: AccessMode,
    pipes: &PipeGroup,
    max_backlog_len: u64,
) -> io::Result<Input<'static>> {
    let name = format_input_name(path);
    let create_input = || {
        let source = if is_fifo(path) {
            fifos::take_reader(path)?
        } else {
            let file = open_file(path)?;
            if platform::is_regular_file(&file) {
                return create_file_input(file, &name, access_mode);
            }
            Pending::Open(TimeoutReader::new(file)?)
        };
        Ok(Input::reader(pipes.add_pipe(source, &name, max_backlog_len)))
    };
    match create_input() {
        Ok(input) => Ok(input.named(name)),
        Err(cause) => Err(io::Error::other(format!("cannot read {name}: {cause}"))),
    }
}

fn is_fifo(path: &Path) -> bool {
    !is_standard_stream(path) && platform::is_fifo(path)
}

fn open_file(path: &Path) -> io::Result<File> {
    if is_standard_stream(path) {
        platform::duplicate_stream(io::stdin())
    } else if path.is_dir() {
        Err(io::Error::other("it is a directory"))
    } else {
        File::open(path)
    }
}

fn create_file_input(
    file: File,
    name: &str,
    access_mode: AccessMode,
) -> io::Result<Input<'static>> {
    if access_mode == AccessMode::Stream || file.metadata()?.len() < MIN_MAPPED_LEN {
        return Ok(Input::file(file));
    }
    signals::register_mapped_input(name);
    // SAFETY: another process can still modify the file. Every read is bounds-checked, so the worst
    // case is a failed operation, or a SIGBUS that `signals` reports.
    Ok(unsafe { Input::map(file) })
}

fn get_file_id(path: &Path) -> Option<FileId> {
    if is_standard_stream(path) {
        FileId::from_file(&platform::duplicate_stream(io::stdin()).ok()?)
    } else {
        FileId::from_path(path)
    }
}

/// Returns the size in bytes of `path`, or of standard input for `-`, if it is a regular file.
pub fn get_file_len(path: &Path) -> Option<u64> {
    let metadata = if is_standard_stream(path) {
        platform::duplicate_stream(io::stdin()).ok().filter(platform::is_regular_file)?.metadata()
    } else {
        path.metadata()
    };
    metadata.ok().filter(Metadata::is_file).map(|metadata| metadata.len())
}
