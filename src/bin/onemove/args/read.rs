//! The `--no-mmap` option.

use crate::files::inputs::AccessMode;

#[derive(clap::Args, Clone, Copy)]
pub struct ReadArgs {
    /// Stream files instead of mapping them into memory
    #[arg(long)]
    no_mmap: bool,
}

impl ReadArgs {
    pub fn get_access_mode(self) -> AccessMode {
        if self.no_mmap { AccessMode::Stream } else { AccessMode::Map }
    }

    /// Returns the access mode for an operation on `file_count` files that continues after an
    /// error. Multiple files are streamed, because truncating a mapped file terminates the process.
    pub fn get_access_mode_for_files(self, file_count: usize) -> AccessMode {
        if file_count == 1 { self.get_access_mode() } else { AccessMode::Stream }
    }
}
