//! Files, Ctrl-C and shell quoting on Windows. `unix.rs` documents the common interface.

use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsHandle;
use std::path::{self, Component, Path, Prefix};

use onemove::render::printable;

use super::Signal;

/// Returns the arguments with globs such as `*.in` expanded, which Windows shells do not do.
pub fn get_arguments() -> Vec<OsString> {
    wild::args_os().collect()
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileId {
    volume: u64,
    index: u64,
}

impl FileId {
    pub fn from_file(file: &File) -> Option<Self> {
        let metadata =
            winapi_util::file::information(file).ok().filter(|_| is_regular_file(file))?;
        Some(Self { volume: metadata.volume_serial_number(), index: metadata.file_index() })
    }

    pub fn from_path(path: &Path) -> Option<Self> {
        // Opening a named pipe would consume its connection.
        let file = (!is_device_name(path)).then(|| File::options().access_mode(0).open(path))?;
        Self::from_file(&file.ok()?)
    }
}

/// Returns whether `file` is a disk file. `File::metadata` is unsuitable: it fails on a console and
/// on `NUL`, and reports a pipe as a regular file.
pub fn is_regular_file(file: &File) -> bool {
    winapi_util::file::typ(file).is_ok_and(|kind| kind.is_disk())
}

pub fn is_device(file: &File) -> bool {
    winapi_util::file::typ(file).is_ok_and(|kind| kind.is_char())
}

pub fn is_fifo(_: &Path) -> bool {
    false
}

pub fn is_device_name(path: &Path) -> bool {
    // The absolute form of a device name has a device prefix, as in `\\.\NUL`.
    let absolute_path = path::absolute(path).unwrap_or_default();
    matches!(absolute_path.components().next(), Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::DeviceNS(_)))
}

pub fn duplicate_stream(stream: impl AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}

pub fn duplicate_descriptor_at(_: &Path) -> Option<io::Result<File>> {
    None
}

/// Creates a file at `path`, which inherits the permissions of its directory.
pub fn create_replacement_file(path: &Path, _: Option<&Metadata>) -> io::Result<File> {
    File::create_new(path)
}

pub fn copy_permissions(_: &Metadata, _: &File) {}

pub fn install_signal_handler(handler: fn(Signal)) -> io::Result<()> {
    const SIGINT: i32 = 2;
    ctrlc::set_handler(move || handler(Signal::Interrupt(SIGINT))).map_err(io::Error::other)
}

pub fn reraise_signal(signal: i32) -> ! {
    std::process::exit(128 + signal)
}

pub fn is_executable(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["exe", "com", "bat", "cmd"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Splits `text` into shell words, treating a backslash as a path separator and not as an escape.
pub fn split_shell_words(text: &str) -> Option<Vec<String>> {
    shlex::split(&text.replace('\\', r"\\"))
}

/// Quotes `word` for `cmd.exe`. A word without spaces or metacharacters is also valid in
/// PowerShell.
pub fn quote_shell_word(word: &OsStr) -> String {
    let text = printable(word.as_encoded_bytes());
    if !text.is_empty()
        && text
            .chars()
            .all(|character| character.is_alphanumeric() || r"_-./\:+".contains(character))
    {
        return text;
    }
    // Double the backslashes before each quote, which the argument parser treats as escapes.
    let parts =
        text.split('"').map(|part| part.to_owned() + &part[part.trim_end_matches('\\').len()..]);
    let quoted = format!("\"{}\"", parts.collect::<Vec<_>>().join("\\\""));
    if text.contains(['%', '!', '"']) { escape_cmd_metacharacters(&quoted) } else { quoted }
}

pub fn format_env_assignment(name: &str, value: &OsStr) -> String {
    format!("set {name}={}&& ", escape_cmd_metacharacters(&printable(value.as_encoded_bytes())))
}

/// Returns `text` with a caret before each `cmd.exe` metacharacter.
fn escape_cmd_metacharacters(text: &str) -> String {
    text.chars()
        .flat_map(|character| {
            "^&|<>()%!\"".contains(character).then_some('^').into_iter().chain([character])
        })
        .collect()
}
