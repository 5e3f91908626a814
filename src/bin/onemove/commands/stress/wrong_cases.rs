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

/// Returns where the failing cases of `test` are saved: at `path`, unless an incomplete search would
/// replace a file there. Then it is the first unused name such as `wrong-2.in` for `wrong.in`.
pub fn select_path(test: &CompletedTest, path: &Path) -> PathBuf {
    let kind = Target::new(Some(path), &Inputs::default()).map(|target| target.kind);
    let would_replace = matches!(kind, Ok(OutputKind::File { old_metadata: Some(_), .. }));
    if test.is_search_complete() || !would_replace {
        return path.to_owned();
    }
    let stem = split_file_name(path).0;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extensions = &name[stem.to_string_lossy().len()..];
    let mut candidates = (2_u64..).map(|number| {
        path.with_file_name(OsString::from_iter([stem, format!("-{number}{extensions}").as_ref()]))
    });
    candidates.find(|path| path.symlink_metadata().is_err()).expect("the numbers do not end")
}

/// Writes the failing cases of `test` to the path that [`select_path`] has returned. `file` has been
/// opened at `requested_path`.
pub fn save_cases(
    test: &CompletedTest,
    mut file: OutputFile,
    requested_path: &Path,
) -> anyhow::Result<()> {
    let (Some(failures), Some(path)) = (&test.outcome.failures, &test.wrong_cases_path) else {
        return Ok(());
    };
    if path != requested_path {
        let target = Target::new(Some(path), &Inputs::default())?;
        file = OutputFile::from_target(
            target,
            OverwritePolicy::Keep { advice: "another process has just created it" },
        )?;
    }
    signals::extend_grace_period(|| {
        let result = failures.write_cases(file.as_output(), &Options::default());
        file.commit_output(result)
    })
}
