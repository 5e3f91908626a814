//! The numbered part files that `extract --out-dir` splits a corpus into.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use onemove::__private::{escape_path, split_file_name};
use onemove::{Part, folder};

use super::inputs::Inputs;
use super::staging::{self, Rename, TempPath};
use super::target::OverwritePolicy;
use crate::platform::{self, FileId};
use crate::terminal::messages::{format_count, format_error};

/// The part files of one split. They are staged in a temporary directory, so that none appears
/// until all are complete.
pub struct SplitOutput<'a> {
    directory: &'a Path,
    stem: &'a OsStr,
    inputs: &'a Inputs,
    overwrite_policy: OverwritePolicy,
    temp_directory: TempPath,
    part_count: u64,
}

/// The files in the output directory that are named like parts.
#[derive(Default)]
struct ExistingParts {
    /// The parts of a complete previous split, which `--force` removes.
    previous: Vec<OsString>,
    /// All other files, such as a single `e-2024.in`. They may belong to the user, so they are
    /// never removed.
    unrecognized: Vec<OsString>,
}

impl<'a> SplitOutput<'a> {
    /// Prepares to write `STEM-N.in` files in `directory`. Fails early if the parts of a previous
    /// split exist and cannot be replaced.
    pub fn new(
        directory: &'a Path,
        stem: &'a OsStr,
        inputs: &'a Inputs,
        overwrite_policy: OverwritePolicy,
    ) -> anyhow::Result<Self> {
        let temp_directory = staging::create_directories(directory)
            .and_then(|()| TempPath::create_directory(directory));
        let temp_directory =
            temp_directory.with_context(|| format!("cannot write {}", escape_path(directory)))?;
        let parts =
            Self { directory, stem, inputs, overwrite_policy, temp_directory, part_count: 0 };
        parts.check_previous_split(&parts.find_existing_parts()?)?;
        Ok(parts)
    }

    pub fn create_part(&mut self, part: Part) -> io::Result<File> {
        let to_io_error = |error| io::Error::other(format_error(&error));
        if part.number == 1 {
            // The names of the parts are now known, so fail before the input is read.
            self.part_count = part.of;
            self.find_existing_parts()
                .and_then(|existing| self.ensure_no_unrecognized_parts(&existing))
                .map_err(to_io_error)?;
        }
        let name = self.format_part_name(part.number, part.of);
        let old_metadata = self.check_existing_file(&name).map_err(to_io_error)?;
        let old_metadata = old_metadata.filter(Metadata::is_file);
        self.temp_directory.create_entry(name, |path| {
            platform::create_replacement_file(path, old_metadata.as_ref())
        })
    }

    /// Moves the new parts into the output directory, replacing any previous split. Returns the
    /// number of parts in the previous split.
    pub fn commit_parts(self) -> anyhow::Result<usize> {
        let existing = self.find_existing_parts()?;
        self.ensure_no_unrecognized_parts(&existing)?;
        // Success would imply that the directory holds only the selected cases.
        ensure!(
            self.part_count > 0 || existing.previous.is_empty(),
            "there are no cases to write, so the previous split in {} was not replaced",
            escape_path(self.directory)
        );
        let new_names: Vec<_> = self.list_part_names(self.part_count).collect();
        let mut renames = Vec::new();
        for name in existing.previous.iter().chain(&new_names).collect::<BTreeSet<_>>() {
            if self.check_existing_file(name)?.is_some() {
                let temp_path = self.temp_directory.path.join(name).with_added_extension("old");
                renames.push(Rename::Backup { path: self.directory.join(name), temp_path });
            }
        }
        for name in new_names {
            let temp_path = self.temp_directory.path.join(&name);
            renames.push(self.overwrite_policy.create_rename(temp_path, self.directory.join(name)));
        }
        staging::commit_renames(&renames)?;
        Ok(existing.previous.len())
    }

    /// Formats the file name of part `number` of `part_count`, zero-padded so that names sort
    /// numerically.
    fn format_part_name(&self, number: u64, part_count: u64) -> OsString {
        let width = part_count.to_string().len();
        let mut name = self.stem.to_owned();
        name.push(format!("-{number:0width$}.in"));
        name
    }

    /// Returns the file names of a split into `part_count` parts, in order.
    fn list_part_names(&self, part_count: u64) -> impl Iterator<Item = OsString> {
        (1..=part_count).map(move |number| self.format_part_name(number, part_count))
    }

    /// Lists the inputs in the output directory that are named `STEM-N`. The inputs that are
    /// numbered from 1 to n without a gap, and padded to the width of n, form a complete split.
    fn find_existing_parts(&self) -> anyhow::Result<ExistingParts> {
        let context = || format!("cannot read {}", escape_path(self.directory));
        let mut names_by_len = BTreeMap::<_, BTreeSet<OsString>>::new();
        for entry in fs::read_dir(self.directory).with_context(context)? {
            // Substitute the stem, so that the file system decides whether letter case matters.
            let entry_name = entry.with_context(context)?.file_name();
            let suffix = entry_name.as_encoded_bytes().get(self.stem.len()..).unwrap_or_default();
            let mut name = self.stem.to_owned();
            name.push(&*String::from_utf8_lossy(suffix));
            if self.get_part_digits(&name).is_some()
                && self.directory.join(&name).symlink_metadata().is_ok()
            {
                names_by_len.entry(name.len()).or_default().insert(name);
            }
        }
        let mut existing = ExistingParts::default();
        for names in names_by_len.into_values() {
            if self.list_part_names(names.len() as u64).eq(names.iter().cloned()) {
                existing.previous.extend(names);
            } else {
                existing.unrecognized.extend(names);
            }
        }
        Ok(existing)
    }

    /// Returns the digits N if `name` is `STEM-N.in`, compressed or not.
    fn get_part_digits<'n>(&self, name: &'n OsStr) -> Option<&'n str> {
        let stem = split_file_name(name.as_ref()).0.as_encoded_bytes();
        let digits = stem.strip_prefix(self.stem.as_encoded_bytes())?.strip_prefix(b"-")?;
        let is_part = folder::is_input(name.as_ref())
            && !digits.is_empty()
            && digits.iter().all(u8::is_ascii_digit);
        str::from_utf8(digits).ok().filter(|_| is_part)
    }

    /// Returns whether this split writes a part called `name`.
    fn is_new_name(&self, name: &OsStr) -> bool {
        let number = self.get_part_digits(name).and_then(|digits| digits.parse().ok());
        number.is_some_and(|number| {
            (1..=self.part_count).contains(&number)
                && self.format_part_name(number, self.part_count) == name
        })
    }

    /// Returns an error unless the previous split in `existing`, if any, can be removed.
    fn check_previous_split(&self, existing: &ExistingParts) -> anyhow::Result<()> {
        if let Some(name) = existing.previous.first()
            && self.overwrite_policy != OverwritePolicy::Replace
        {
            bail!(
                "{} already exists, from a previous split (use --force to remove its {})",
                escape_path(self.directory.join(name)),
                format_count(existing.previous.len() as u64, "file")
            );
        }
        existing.previous.iter().try_for_each(|name| self.check_existing_file(name).map(drop))
    }

    /// Returns an error if a file in `existing` would be neither removed nor replaced, because its
    /// cases would then be read together with the new parts' cases.
    fn ensure_no_unrecognized_parts(&self, existing: &ExistingParts) -> anyhow::Result<()> {
        let mut unrecognized_names =
            existing.unrecognized.iter().filter(|name| !self.is_new_name(name));
        let Some(name) = unrecognized_names.next() else { return Ok(()) };
        let others = match unrecognized_names.count() as u64 {
            0 => String::new(),
            count => format!(" and {}", format_count(count, "similar file")),
        };
        bail!(
            "{} is named like a part, but this split would not replace it: remove it{others}, or use another --out-dir",
            escape_path(self.directory.join(name))
        )
    }

    /// Returns the metadata of the existing entry `name`, if any, or an error if it cannot be
    /// replaced. A symlink is replaced rather than followed, because several may point to one file.
    fn check_existing_file(&self, name: &OsStr) -> anyhow::Result<Option<Metadata>> {
        let path = self.directory.join(name);
        let Ok(old_metadata) = path.symlink_metadata() else { return Ok(None) };
        let ensure_replaceable = || {
            self.inputs.ensure_not_input(FileId::from_path(&path).as_ref())?;
            ensure!(
                old_metadata.is_file() || old_metadata.is_symlink(),
                "it is not a regular file"
            );
            self.overwrite_policy.ensure_replaceable(&path, &old_metadata)
        };
        ensure_replaceable().with_context(|| format!("cannot replace {}", escape_path(&path)))?;
        Ok(Some(old_metadata))
    }
}
