//! Compression and archive formats that are recognized but not supported.

/// A compression or archive format that cannot be read or written directly. Pipe the data through
/// the format's own tool instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name} files cannot be read directly: use `{read_command} FILE | onemove ...`")]
#[doc(alias = "UnsupportedFormat")]
pub struct ForeignArchive {
    name: &'static str,
    extension: &'static str,
    /// The magic bytes that identify the format, each with its offset.
    signatures: &'static [(usize, &'static [u8])],
    read_command: &'static str,
    write_command: &'static str,
}

const fn define_format(
    [name, extension]: [&'static str; 2],
    signatures: &'static [(usize, &'static [u8])],
    [read_command, write_command]: [&'static str; 2],
) -> ForeignArchive {
    ForeignArchive { name, extension, signatures, read_command, write_command }
}

const UNSUPPORTED_FORMATS: [ForeignArchive; 6] = [
    define_format(["xz", "xz"], &[(0, b"\xfd7zXZ\0")], ["xz -dc", "| xz > FILE"]),
    define_format(
        ["bzip2", "bz2"],
        &[(0, b"BZh"), (4, b"1AY&SY")],
        ["bzip2 -dc", "| bzip2 > FILE"],
    ),
    define_format(["zip", "zip"], &[(0, b"PK\x03\x04")], ["unzip -p", "| zip FILE -"]),
    define_format(["7z", "7z"], &[(0, b"7z\xbc\xaf\x27\x1c")], ["7z e -so", "| 7z a -si FILE"]),
    define_format(["lz4", "lz4"], &[(0, b"\x04\x22\x4d\x18")], ["lz4 -dc", "| lz4 > FILE"]),
    define_format(
        ["tar", "tar"],
        &[(99, b"\0"), (257, b"ustar")],
        ["tar -xOf", "> NAME; tar -cf FILE NAME"],
    ),
];

impl ForeignArchive {
    pub(super) fn from_extension(extension: &str) -> Option<Self> {
        UNSUPPORTED_FORMATS.into_iter().find(|format| format.extension == extension)
    }

    /// Returns the format whose signature is at the start of `bytes`.
    pub(crate) fn detect_format(bytes: &[u8]) -> Option<Self> {
        let matches_signature = |&(offset, signature): &(usize, &[u8])| {
            bytes.get(offset..).is_some_and(|rest| rest.starts_with(signature))
        };
        UNSUPPORTED_FORMATS
            .into_iter()
            .find(|format| format.signatures.iter().all(matches_signature))
    }

    /// Returns a message that explains how to write this format. `Display` explains how to read it.
    #[doc(hidden)]
    pub fn format_write_error(self) -> String {
        format!(
            "{} files cannot be written directly: use `onemove ... {}`",
            self.name, self.write_command
        )
    }
}
