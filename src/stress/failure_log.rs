//! The failing cases of a search with `Hunt::keep_going`, in temporary files.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::sync::Arc;

use super::batch::{Batch, Origin};
use super::report::{CaseLocation, Run, Verdict};
use crate::buffer::Buffer;
use crate::check::{Spool, wrap_temp_file_error};
use crate::chess::Case;
use crate::error::Error;
use crate::format::write_case;
use crate::io::Input;

/// The maximum number of groups for each [`FailureKind`]. A case that would need another group
/// stays ungrouped.
pub(super) const MAX_GROUP_COUNT: usize = 100;

/// The maximum number of wrong answers whose run stays in memory.
const MAX_CONTEXT_COUNT: usize = 500;

/// A case that failed in a run within the problem's limits.
#[derive(Clone)]
pub(super) struct CaseFailure {
    pub(super) run: Arc<Run>,
    /// The index of the case in the run's batch.
    pub(super) case_index: usize,
    pub(super) kind: FailureKind,
}

#[derive(Clone, Copy)]
pub(super) enum FailureKind {
    WrongAnswer {
        /// The solver's answer minus the correct one.
        error: i16,
        /// Whether the run consists of failing cases from several files, and so lacks the cases
        /// that originally preceded this case.
        is_reordered: bool,
    },
    /// The run [failed as a whole](Run::has_failed_as_whole), and removing its last case prevents
    /// that failure.
    WholeRun,
}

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
    pub(super) fn to_location(&self) -> CaseLocation {
        CaseLocation::new(self.origin, self.number)
    }

    /// Returns a batch with `case` as its only case, at this case's position.
    pub(super) fn build_batch(&self, case: Case) -> Batch {
        Batch::new(vec![(self.number, case)], 0, self.origin)
    }
}

/// The runs that failed as a whole in the same way, such as crashes with one cause and location.
pub(super) struct RunFailureGroup {
    pub(super) first_run: Arc<Run>,
    pub(super) first_case: LoggedCase,
    pub(super) case_count: u64,
}

pub(super) struct FailureLog {
    /// Every failing case, in order.
    pub(super) spool: Spool,
    /// One [`Record`] for each case in `spool`.
    records: BufWriter<File>,
    /// The origins that the records refer to.
    origins: Vec<Origin>,
    pub(super) case_count: u64,
    pub(super) first_failure: Option<(LoggedCase, Arc<Run>)>,
    pub(super) run_failure_groups: Vec<RunFailureGroup>,
    /// The first [`MAX_CONTEXT_COUNT`] wrong answers, keyed by [`LoggedCase::index`]. Their runs
    /// are kept to reproduce a failure that depends on earlier cases.
    pub(super) contexts: HashMap<u64, CaseFailure>,
    /// The failures of the boards that boundary tests send more than once.
    repeatable_failures: HashSet<(Case, &'static str)>,
}

/// The fixed-size metadata of a failure. The case itself is in the spool.
struct Record {
    number: u64,
    origin_index: u32,
    /// The solver's answer minus the correct answer, or `None` if the run failed as a whole.
    error: Option<i16>,
}

impl FailureLog {
    pub(super) fn new() -> Result<Self, Error> {
        Ok(Self {
            spool: Spool::new()?,
            records: BufWriter::new(tempfile::tempfile().map_err(wrap_temp_file_error)?),
            origins: Vec::new(),
            case_count: 0,
            first_failure: None,
            run_failure_groups: Vec::new(),
            contexts: HashMap::new(),
            repeatable_failures: HashSet::new(),
        })
    }

    /// Appends `failures`, skipping each failure that an earlier file already had on the same
    /// board.
    pub(super) fn add_failures(
        &mut self,
        failures: impl Iterator<Item = CaseFailure>,
    ) -> Result<(), Error> {
        let previous_count = self.case_count;
        let mut text = Buffer::default();
        for failure in failures {
            let (number, case) = failure.run.batch.cases[failure.case_index].clone();
            let origin = failure.run.batch.origin;
            let logged = LoggedCase { index: self.case_count, origin, number, case };
            if !self.is_repetition(&logged, failure.run.verdict) {
                write_case(&mut text, logged.case.pieces().iter().copied());
                self.add_failure(logged, failure).map_err(wrap_temp_file_error)?;
            }
        }
        self.spool.append_text(&text, self.case_count - previous_count)
    }

    fn is_repetition(&mut self, logged: &LoggedCase, verdict: Verdict) -> bool {
        let can_repeat = match logged.origin {
            Origin::Search => logged.number <= Case::MOST_IN_A_FILE as u64,
            Origin::Boundary(_) => true,
            Origin::Input(_) | Origin::Swarm(_) => false,
        };
        can_repeat && !self.repeatable_failures.insert((logged.case.clone(), verdict.name()))
    }

    fn add_failure(&mut self, logged: LoggedCase, failure: CaseFailure) -> io::Result<()> {
        self.case_count += 1;
        self.first_failure.get_or_insert_with(|| (logged.clone(), failure.run.clone()));
        if self.origins.last() != Some(&logged.origin) {
            self.origins.push(logged.origin);
        }
        let origin_index = self.origins.len() as u32 - 1;
        let mut record = Record { number: logged.number, origin_index, error: None };
        match failure.kind {
            FailureKind::WrongAnswer { error, is_reordered } => {
                record.error = Some(error);
                if !is_reordered && self.contexts.len() < MAX_CONTEXT_COUNT {
                    self.contexts.insert(logged.index, failure);
                }
            }
            FailureKind::WholeRun => self.add_to_run_failure_group(logged, failure.run),
        }
        record.write_to(&mut self.records)
    }

    fn add_to_run_failure_group(&mut self, logged: LoggedCase, run: Arc<Run>) {
        let groups = &mut self.run_failure_groups;
        let is_same_failure = |group: &&mut RunFailureGroup| {
            run.build == group.first_run.build && run.is_same_failure(&group.first_run)
        };
        if let Some(group) = groups.iter_mut().find(is_same_failure) {
            group.case_count += 1;
        } else if groups.len() < MAX_GROUP_COUNT {
            groups.push(RunFailureGroup { first_run: run, first_case: logged, case_count: 1 });
        }
    }

    /// Writes the buffered records. Must be called before [`Self::visit_wrong_answers`].
    pub(super) fn flush_records(&mut self) -> Result<(), Error> {
        self.records.flush().map_err(wrap_temp_file_error)
    }

    /// Calls `visit` with each wrongly answered case and its error, in order.
    pub(super) fn visit_wrong_answers(
        &self,
        mut visit: impl FnMut(LoggedCase, i16),
    ) -> Result<(), Error> {
        let mut records = BufReader::new(self.records.get_ref());
        records.rewind().map_err(wrap_temp_file_error)?;
        for (index, case) in (0..).zip(Input::reader(self.spool.create_reader()).cases()?) {
            let record = Record::read_from(&mut records).map_err(wrap_temp_file_error)?;
            if let Some(error) = record.error {
                let origin = self.origins[record.origin_index as usize];
                visit(LoggedCase { index, origin, number: record.number, case: case? }, error);
            }
        }
        Ok(())
    }
}

impl Record {
    fn write_to(&self, writer: &mut impl Write) -> io::Result<()> {
        writer.write_all(&self.number.to_le_bytes())?;
        writer.write_all(&self.origin_index.to_le_bytes())?;
        writer.write_all(&self.error.map_or(i32::MIN, i32::from).to_le_bytes())
    }

    fn read_from(reader: &mut impl Read) -> io::Result<Self> {
        Ok(Self {
            number: u64::from_le_bytes(read_bytes(reader)?),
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
