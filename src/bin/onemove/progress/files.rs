//! The combined progress of an operation on several files.

use indicatif::{DecimalBytes, HumanCount};
use onemove::Progress;

use crate::terminal::messages::format_count;

/// Progress in bytes on disk. A file advances with the fraction of its cases that is complete,
/// because the uncompressed size of a compressed file is not known in advance.
pub struct FileProgress {
    files: Vec<FileState>,
    completed_file_count: u64,
    pub completed_bytes: u64,
    pub total_bytes: u64,
}

struct FileState {
    len: u64,
    completed_bytes: u64,
}

impl FileProgress {
    /// Creates the progress for files whose sizes in bytes are `file_lens`.
    pub fn new(file_lens: impl IntoIterator<Item = u64>) -> Self {
        let files: Vec<_> =
            file_lens.into_iter().map(|len| FileState { len, completed_bytes: 0 }).collect();
        let total_bytes = files.iter().map(|file| file.len).sum();
        Self { files, completed_file_count: 0, completed_bytes: 0, total_bytes }
    }

    /// Records the `progress` of the file at `index`.
    pub fn record_progress(&mut self, index: usize, progress: Progress) {
        let scaled = u128::from(self.files[index].len) * u128::from(progress.cases);
        self.advance_file(
            index,
            scaled.checked_div(progress.total_cases.into()).unwrap_or(0) as u64,
        );
    }

    /// Records that the file at `index` has been processed, successfully or not.
    pub fn complete_file(&mut self, index: usize) {
        self.advance_file(index, self.files[index].len);
        self.completed_file_count += 1;
    }

    /// Raises the progress of the file at `index` to `completed_bytes`. Never lowers it, although
    /// `solve --resume` can read a file twice.
    fn advance_file(&mut self, index: usize, completed_bytes: u64) {
        let file = &mut self.files[index];
        let delta_bytes = completed_bytes.saturating_sub(file.completed_bytes);
        file.completed_bytes += delta_bytes;
        self.completed_bytes += delta_bytes;
    }

    pub fn format_detail(&self) -> String {
        format!(
            "{} of {}, {} of {}",
            DecimalBytes(self.completed_bytes),
            DecimalBytes(self.total_bytes),
            HumanCount(self.completed_file_count),
            format_count(self.files.len() as u64, "file")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_progress(cases: u64, total_cases: u64) -> Progress {
        let mut progress = Progress::default();
        (progress.cases, progress.total_cases) = (cases, total_cases);
        progress
    }

    #[test]
    fn progress_advances_before_any_file_is_complete() {
        let mut progress = FileProgress::new([1_000_000, 3_000_000, 4_000_000]);
        progress.record_progress(0, create_progress(50, 100));
        progress.record_progress(1, create_progress(1, 3));
        assert_eq!(progress.format_detail(), "1.50 MB of 8.00 MB, 0 of 3 files");
    }

    #[test]
    fn second_pass_does_not_move_progress_backwards() {
        let mut progress = FileProgress::new([100, 100]);
        progress.record_progress(0, create_progress(8, 10));
        progress.record_progress(0, create_progress(1, 10));
        assert_eq!(progress.completed_bytes, 80);
    }

    #[test]
    fn failed_and_empty_inputs_count_in_full() {
        let mut progress = FileProgress::new([100, 2]);
        progress.record_progress(0, create_progress(1, u64::MAX));
        progress.record_progress(1, create_progress(0, 0));
        progress.complete_file(0);
        progress.complete_file(1);
        assert_eq!(progress.format_detail(), "102 B of 102 B, 2 of 2 files");
    }
}
