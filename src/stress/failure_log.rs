//! The failing cases of a search with `Hunt::keep_going`, in temporary files.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::sync::Arc;

use super::batch::{Batch, Origin};
use super::evaluator::{CaseFailure, FailureKind};
use super::report::Run;
use crate::buffer::Buffer;
use crate::check::{Spool, wrap_temp_file_error};
use crate::chess::Case;
use crate::error::Error;
use crate::format::write_case;
use crate::io::Input;

/// The maximum number of groups of wrong answers, and of other failures. A case that would need
/// another group stays ungrouped.
pub(super) const MAX_GROUP_COUNT: usize = 100;

/// The maximum number of wrong answers whose preceding cases stay in memory.
const MAX_CONTEXT_COUNT: usize = 500;

/// A failing case with its position.
#[derive(Clone)]
pub(super) struct LoggedCase {
    /// The zero-based index among all failures.
    pub(super) index: u64,
    pub(super) origin: Origin,
    /// The case number in the search or the corpus input.
    pub(super) number: u64,
    pub(super) case: Case,
}

impl LoggedCase {
    fn from_failure(index: u64, failure: &CaseFailure) -> Self {
        let (number, case) = failure.batch.cases[failure.case_index].clone();
        Self { index, origin: failure.batch.origin, number, case }
    }

    /// Returns a batch with `case` as its only case, at this case's position.
    pub(super) fn build_batch(&self, case: Case) -> Batch {
        Batch::new(vec![(self.number, case)], 0, self.origin)
    }
}

/// The cases whose runs failed in the same way, such as crashes with one cause and location.
#[derive(Clone)]
pub(super) struct RunFailureGroup {
    pub(super) example_run: Arc<Run>,
    pub(super) first_case: LoggedCase,
    pub(super) case_count: u64,
}

pub(super) struct FailureLog {
    /// Every failing case, in order.
    pub(super) spool: Spool,
    /// One [`FailureRecord`] for each case in `spool`.
    records: File,
    /// The origins that the records refer to.
    origins: Vec<Origin>,
    pub(super) case_count: u64,
    /// The first failure, as a group of its own.
    pub(super) first_failure: Option<RunFailureGroup>,
    pub(super) run_failure_groups: Vec<RunFailureGroup>,
    /// For the first [`MAX_CONTEXT_COUNT`] wrong answers, keyed by [`LoggedCase::index`]: the file up
    /// to that case. It reproduces a failure that depends on earlier cases.
    pub(super) contexts: HashMap<u64, Batch>,
    /// The failures of the boards that boundary tests send more than once.
    repeatable_failures: HashSet<(Case, &'static str)>,
}

/// The fixed-size metadata of a failure. The case itself is in the spool.
struct FailureRecord {
    case_number: u64,
    origin_index: u32,
    /// The result of [`CaseFailure::get_answer_error`].
    error: Option<i16>,
}

impl FailureLog {
    pub(super) fn new() -> Result<Self, Error> {
        Ok(Self {
            spool: Spool::new()?,
            records: tempfile::tempfile().map_err(wrap_temp_file_error)?,
            origins: Vec::new(),
            case_count: 0,
            first_failure: None,
            run_failure_groups: Vec::new(),
            contexts: HashMap::new(),
            repeatable_failures: HashSet::new(),
        })
    }

    /// Appends `failures`, except those that an earlier file already had on the same board. After an
    /// error, the log is readable and has none of them.
    pub(super) fn add_failures(&mut self, failures: &[CaseFailure]) -> Result<(), Error> {
        let failures =
            Vec::from_iter(failures.iter().filter(|failure| !self.is_repetition(failure)));
        let mut text = Buffer::default();
        let mut records = Vec::new();
        for failure in &failures {
            let (number, case) = &failure.batch.cases[failure.case_index];
            write_case(&mut text, case.pieces().iter().copied());
            if self.origins.last() != Some(&failure.batch.origin) {
                self.origins.push(failure.batch.origin);
            }
            let origin_index = self.origins.len() as u32 - 1;
            let error = failure.get_answer_error();
            FailureRecord { case_number: *number, origin_index, error }.write_to(&mut records);
        }
        self.records.write_all(&records).map_err(wrap_temp_file_error)?;
        self.spool.append_text(&text, failures.len() as u64)?;
        for failure in failures {
            self.add_to_groups(failure);
            self.case_count += 1;
        }
        Ok(())
    }

    fn is_repetition(&mut self, failure: &CaseFailure) -> bool {
        let (number, case) = &failure.batch.cases[failure.case_index];
        let can_repeat = match failure.batch.origin {
            Origin::Search => *number <= Case::MOST_IN_A_FILE as u64,
            Origin::Boundary(_) => true,
            Origin::Input(_) | Origin::Swarm(_) => false,
        };
        let verdict = failure.example_run.verdict;
        can_repeat && !self.repeatable_failures.insert((case.clone(), verdict.name()))
    }

    fn add_to_groups(&mut self, failure: &CaseFailure) {
        let create_group = || RunFailureGroup {
            example_run: Arc::clone(&failure.example_run),
            first_case: LoggedCase::from_failure(self.case_count, failure),
            case_count: 1,
        };
        self.first_failure.get_or_insert_with(create_group);
        let groups = &mut self.run_failure_groups;
        if failure.get_answer_error().is_some() {
            if matches!(failure.kind, FailureKind::WrongAnswer { is_reordered: false, .. })
                && self.contexts.len() < MAX_CONTEXT_COUNT
            {
                let context = failure.batch.select_cases(0..=failure.case_index);
                self.contexts.insert(self.case_count, context);
            }
        } else if let Some(group) =
            groups.iter_mut().find(|group| failure.has_same_failure(&group.example_run))
        {
            group.case_count += 1;
        } else if groups.len() < MAX_GROUP_COUNT {
            groups.push(create_group());
        }
    }

    /// Calls `visit` with each wrongly answered case and its error, in order.
    pub(super) fn visit_wrong_answers(
        &self,
        mut visit: impl FnMut(LoggedCase, i16),
    ) -> Result<(), Error> {
        let mut records = BufReader::new(&self.records);
        records.rewind().map_err(wrap_temp_file_error)?;
        for (index, case) in (0..).zip(Input::reader(self.spool.create_reader()).cases()?) {
            let record = FailureRecord::read_from(&mut records).map_err(wrap_temp_file_error)?;
            if let Some(error) = record.error {
                let origin = self.origins[record.origin_index as usize];
                visit(LoggedCase { index, origin, number: record.case_number, case: case? }, error);
            }
        }
        Ok(())
    }
}

impl FailureRecord {
    fn write_to(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.case_number.to_le_bytes());
        bytes.extend(self.origin_index.to_le_bytes());
        bytes.extend(self.error.map_or(i32::MIN, i32::from).to_le_bytes());
    }

    fn read_from(reader: &mut impl Read) -> io::Result<Self> {
        Ok(Self {
            case_number: u64::from_le_bytes(read_bytes(reader)?),
            origin_index: u32::from_le_bytes(read_bytes(reader)?),
            error: i32::from_le_bytes(read_bytes(reader)?).try_into().ok(),
        })
    }
}

fn read_bytes<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes)?;
    Ok(bytes)
}
