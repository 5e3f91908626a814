//! Distinguishes the helper files in a directory from its solvers, by the results of their stress
//! tests.
//!
//! A helper file is passive, has a neighbour that is not, and is used.

use std::path::{Path, PathBuf};

use onemove::__private::{list_visible_entries, read_source_text};
use onemove::stress::{Finding, Language, Outcome, Shrinking, Verdict};

use super::file_types::{is_script, is_unit_test};

/// Returns whether `outcome` shows a source that never prints, and either exits with 0 or reads no
/// input. `min_piece_count` is the lower bound of `--pieces`.
pub fn is_silent(outcome: &Outcome, min_piece_count: usize) -> bool {
    let Some(Finding { original, minimal, shrinking, .. }) = &outcome.finding else { return false };
    let failed_case_count = match &outcome.failures {
        Some(failures) => failures.case_count,
        None => original.batch.cases().len() as u64,
    };
    // A solver that prints nothing only for some boards passes on others, in the search or in
    // shrinking.
    let has_passed = outcome.cases > failed_case_count
        || *shrinking == Shrinking::Complete && minimal.batch.pieces() > min_piece_count;
    !has_passed
        && original.stdout.is_empty()
        && (original.verdict == Verdict::MalformedOutput || original.ignored_input)
}

/// Returns the neighbours of the source `path` below `root`: the other files with a source
/// extension in its directory or above it, within its top-level entry. Those of a top-level file
/// are the other top-level files.
pub fn list_neighbours(path: &Path, root: &Path) -> Vec<PathBuf> {
    let is_top_level = path.parent() == Some(root);
    let depth = path.components().count() - root.components().count();
    let directories = path.ancestors().skip(1).take(if is_top_level { 1 } else { depth - 1 });
    let entries = directories.flat_map(list_visible_entries).flatten();
    entries.filter(|entry| entry != path && Language::of(entry).is_some()).collect()
}

/// Returns whether the source `path` below `root` seems to be used by one of its `neighbours`, or
/// by a test runner. A file that nothing uses may be a solver of its own.
pub fn is_used(path: &Path, root: &Path, neighbours: &[PathBuf]) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    if !is_script(path) {
        return path.parent() != Some(root)
            || neighbours.iter().any(|neighbour| contains_word(&read_text(neighbour), &stem));
    }
    // A unit test does not count as an importer, because it also imports solvers.
    let mut importers = neighbours.iter().filter(|neighbour| !is_unit_test(neighbour));
    let imports_stem = |line: &str| is_import_line(line) && contains_word(line, &stem);
    is_unit_test(path) || importers.any(|importer| read_text(importer).lines().any(imports_stem))
}

fn is_import_line(line: &str) -> bool {
    // In JavaScript, an import of many names ends with a line such as `} from './board'`.
    contains_word(line, "import") || contains_word(line, "require") || line.contains("} from ")
}

fn contains_word(text: &str, word: &str) -> bool {
    let is_word_character = |character: char| character.is_alphanumeric() || character == '_';
    text.match_indices(word).any(|(offset, _)| {
        !text[..offset].ends_with(is_word_character)
            && !text[offset + word.len()..].starts_with(is_word_character)
    })
}

/// Returns the text of `path`, or an empty one if it is unreadable, which its own row reports.
fn read_text(path: &Path) -> String {
    read_source_text(path).unwrap_or_default()
}
