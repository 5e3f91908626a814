//! The file of `--save-wrong`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use onemove::__private::split_file_name;
use onemove::Options;

use super::report::record::CompletedTest;
use crate::files::inputs::Inputs;
use crate::files::output::OutputFile;
use crate::files::target::{OutputKind, OverwritePolicy, Target};
use crate::signals;

/// Writes the failing cases of `test` to `file`, which has been opened at `path`, and records their
/// location in `test`. An incomplete search does not replace an existing file, and uses a new name.
pub fn save_cases(
    test: &mut CompletedTest,
    mut file: OutputFile,
    path: &Path,
) -> anyhow::Result<()> {
    let Some(failures) = &test.outcome.failures else { return Ok(()) };
    let mut path = path.to_owned();
    let kind = Target::new(Some(&path), &Inputs::default())?.kind;
    if matches!(kind, OutputKind::File { old_metadata: Some(_), .. }) && !test.is_search_complete()
    {
        path = find_unused_path(&path);
        let policy = OverwritePolicy::Keep { advice: "another process has just created it" };
        file = OutputFile::from_target(Target::new(Some(&path), &Inputs::default())?, policy)?;
    }
    signals::extend_grace_period(|| {
        let result = failures.write_cases(file.as_output(), &Options::default());
        file.commit_output(result)
    })?;
    test.wrong_cases_path = Some(path);
    Ok(())
}

/// Returns the first unused path such as `wrong-2.in.gz` for `wrong.in.gz`.
fn find_unused_path(path: &Path) -> PathBuf {
    let stem = split_file_name(path).0;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extensions = &name[stem.to_string_lossy().len()..];
    let mut candidates = (2_u64..).map(|number| {
        path.with_file_name(OsString::from_iter([stem, format!("-{number}{extensions}").as_ref()]))
    });
    candidates.find(|path| path.symlink_metadata().is_err()).expect("the numbers do not end")
}
