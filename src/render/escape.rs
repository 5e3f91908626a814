//! Escaping of untrusted text for terminal output.

use std::fmt::Write;
use std::path::Path;

/// Returns `bytes` as a single line that is safe to print to a terminal. Control characters,
/// invisible characters and invalid UTF-8 are escaped.
///
/// ```
/// assert_eq!(onemove::render::printable(b"caf\xc3\xa9\x1b[2J\xff"), r"café\u{1b}[2J\xff");
/// ```
#[doc(alias = "escape")]
pub fn printable(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\'' | '\\' => text.push(character),
                _ => text.extend(character.escape_debug()),
            }
        }
        let _ = write!(text, "{}", chunk.invalid().escape_ascii());
    }
    text
}

/// Returns `path`, escaped by [`printable`].
pub fn escape_path(path: impl AsRef<Path>) -> String {
    printable(path.as_ref().as_os_str().as_encoded_bytes())
}
