//! The record of one solver run, and the judging of its output.

use std::path::PathBuf;
use std::time::Duration;
use std::{fmt, io};

use bstr::ByteSlice;
use encoding_rs::Encoding;

use super::crash::{CrashSignature, is_stack_overflow, parse_crash_signature};
use super::peak_memory::PeakMemory;
use crate::buffer::Buffer;
use crate::check::AnswerBlocks;
use crate::check::{Flaw, FlawKind, Judge, Report};
use crate::format::write_answers;
use crate::stress::batch::Batch;

/// The verdict on a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The solver exited normally with correct output.
    #[default]
    Passed,
    /// The output is well formed, but a count is wrong.
    WrongAnswer,
    /// The output is not one `Case #x: y` for each case.
    MalformedOutput,
    /// The solver exited with a nonzero code, was killed by a signal, or panicked.
    Crash,
    /// The run exceeded the timeout.
    TimeLimit,
    /// The run exceeded the limit on resident memory.
    MemoryLimit,
    /// The run exceeded the output limit, which is far above the size of the expected output.
    OutputLimit,
}

impl Verdict {
    /// Returns the `snake_case` name, as used in JSON output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::WrongAnswer => "wrong_answer",
            Self::MalformedOutput => "malformed_output",
            Self::Crash => "crash",
            Self::TimeLimit => "time_limit",
            Self::MemoryLimit => "memory_limit",
            Self::OutputLimit => "output_limit",
        }
    }
}

impl From<&Report> for Verdict {
    /// Returns the verdict on an output. A format error takes precedence over a wrong answer.
    fn from(report: &Report) -> Self {
        if report.is_right() {
            Self::Passed
        } else if report.is_malformed() {
            Self::MalformedOutput
        } else {
            Self::WrongAnswer
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name().replace('_', " "))
    }
}

/// The build variant of a solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Build {
    /// The build that a contest judge would run. It is the only build of a command or a function.
    #[default]
    Optimised,
    /// The sanitizer build: with sanitizers for C and C++, or with overflow checks for Rust.
    #[doc(alias = "Sanitizer")]
    Checked,
}

/// One execution of a solver: its input, output and verdict.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Run {
    /// The verdict.
    pub verdict: Verdict,
    /// The build that ran.
    pub build: Build,
    /// The termination status as text: the exit code, signal, exceeded limit or panic. `None` if
    /// the solver exited normally.
    #[doc(alias = "termination_status")]
    pub ending: Option<String>,
    /// The solver's input.
    pub batch: Batch,
    /// The solver's standard output, or the contents of its output file.
    pub stdout: Vec<u8>,
    /// The last 256 KiB of the solver's standard error, or its panic message.
    pub stderr: Vec<u8>,
    /// The errors in the output. `None` if it is correct, or if a limit or a crash truncated it.
    pub report: Option<Report>,
    /// Whether the output is correct, regardless of the termination status.
    #[doc(alias = "has_correct_answers")]
    pub has_right_answers: bool,
    /// Whether the solver did not read its standard input, neither directly, nor through
    /// `/dev/stdin`, nor through a memory map. Outside Linux, a memory map may go undetected.
    pub ignored_input: bool,
    /// The files that the solver created in its temporary directory. Set only if it read no input
    /// or printed no output.
    #[doc(alias = "created_files")]
    pub made_files: Vec<PathBuf>,
    /// The wall time, including the start of the process.
    pub time: Duration,
    /// The user and system CPU time of all threads and child processes. On Unix, a child counts only
    /// if its parent waited for it. `None` for a function.
    pub cpu_time: Option<Duration>,
    /// The peak resident memory. `None` for a function.
    pub peak_memory: Option<PeakMemory>,
    /// All wrong answers, if that is the verdict. `report` lists only the first few.
    pub(crate) answer_errors: Vec<AnswerError>,
    /// The cause of a crash, or of malformed output, which an exception that ends a thread leads to.
    /// `into_judged` sets it.
    crash_signature: Option<CrashSignature>,
}

/// A wrong answer in a run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AnswerError {
    /// The index of the case in the batch.
    pub(crate) case_index: usize,
    /// The solver's answer minus the correct one, saturated. It is 0 for an answer such as `03`.
    pub(crate) error: i16,
}

impl Run {
    /// The value of `ending` for a function that panicked.
    pub(crate) const PANIC_STATUS: &str = "panic";

    /// Returns whether the run failed in a way that does not identify its failing cases: a crash,
    /// an exceeded limit or malformed output.
    pub(crate) fn has_failed_as_whole(&self) -> bool {
        !matches!(self.verdict, Verdict::Passed | Verdict::WrongAnswer)
    }

    /// Describes the resource limit that this run exceeded, if it is a run of the sanitizer build.
    /// Sanitizers need more time, memory and stack, so this is not a failure of the solver.
    pub(crate) fn find_exceeded_sanitizer_limit(&self) -> Option<&str> {
        match self.verdict {
            _ if self.build == Build::Optimised => None,
            Verdict::TimeLimit | Verdict::MemoryLimit => self.ending.as_deref(),
            Verdict::Crash if is_stack_overflow(&self.stderr) => Some("stack overflow"),
            _ => None,
        }
    }

    /// Returns the sign of the error in the last case, or `None` if it has no wrong answer.
    pub(crate) fn get_last_error_sign(&self) -> Option<i16> {
        let answer = self.answer_errors.last()?;
        (answer.case_index + 1 == self.batch.cases.len()).then_some(answer.error.signum())
    }

    pub(crate) fn has_passed(&self) -> bool {
        self.verdict == Verdict::Passed
    }

    /// Judges the output against `batch`, and returns the completed record.
    pub(crate) fn into_judged(mut self, batch: Batch) -> io::Result<Self> {
        self.judge_answers(&batch.compute_answers(), || batch.clone())?;
        Ok(Self { batch, ..self })
    }

    /// Judges the output against the correct `answers`. Sets `batch` to the result of `build_batch`
    /// if the output must be parsed.
    pub(crate) fn judge_answers(
        &mut self,
        answers: &[u16],
        build_batch: impl FnOnce() -> Batch,
    ) -> io::Result<()> {
        // Almost every output matches byte for byte, and a comparison is much faster than parsing.
        let mut expected_output = Buffer::default();
        write_answers(&mut expected_output, 1, answers);
        self.has_right_answers = self.stdout == *expected_output;
        if !self.has_right_answers && matches!(self.verdict, Verdict::Passed | Verdict::Crash) {
            self.batch = build_batch();
            let (report, wrong_labels) = build_report(&self.batch, answers, &self.stdout)?;
            self.has_right_answers = report.is_right();
            if self.has_passed() && !report.is_right() {
                self.verdict = Verdict::from(&report);
                if self.verdict == Verdict::WrongAnswer {
                    self.answer_errors =
                        compute_answer_errors(answers, &self.stdout, &wrong_labels);
                }
                self.report = Some(report);
            } else if !report.is_right() && !report.is_malformed() && self.stdout.ends_with(b"\n") {
                // A crash after complete output must not hide a wrong answer in it.
                self.report = Some(report);
            }
        }
        if matches!(self.verdict, Verdict::Crash | Verdict::MalformedOutput) {
            self.crash_signature = parse_crash_signature(&self.stderr);
        }
        if self.ending.as_deref() == Some(Self::PANIC_STATUS) && self.crash_signature.is_none() {
            self.crash_signature =
                Some(CrashSignature::from_panic(&self.stderr.to_str_lossy(), None));
        }
        Ok(())
    }

    /// Returns whether this run has the same failure as `original`: the same verdict, and the same
    /// cause and location of any crash. Both runs must be judged. It reads neither `stdout` nor
    /// `stderr`.
    pub(crate) fn is_same_failure(&self, original: &Self) -> bool {
        let is_same_cause = match (&self.crash_signature, &original.crash_signature) {
            (Some(own), Some(other)) => own.is_same_cause(other),
            (own, other) => own == other,
        };
        if self.verdict != original.verdict || !is_same_cause {
            return false;
        } else if self.verdict != Verdict::Crash {
            return true;
        }
        // After complete output, ignore the exit code: `void main` returns an arbitrary value.
        let is_same_termination = self.ending == original.ending
            || self.has_complete_output() && original.has_complete_output();
        let has_lost_wrong_answer = original.report.is_some() && self.report.is_none();
        is_same_termination && !has_lost_wrong_answer
    }

    /// Returns whether the solver printed an answer for every case before it crashed.
    fn has_complete_output(&self) -> bool {
        self.has_right_answers || self.report.is_some()
    }

    /// Returns the label of the first case with a wrong answer.
    pub(crate) fn find_first_wrong_label(&self) -> Option<u64> {
        Some(self.report.as_ref()?.wrong.first()?.case)
    }
}

/// Returns the errors of the answers with `wrong_labels` in `stdout`, which must be well formed.
fn compute_answer_errors(answers: &[u16], stdout: &[u8], wrong_labels: &[u64]) -> Vec<AnswerError> {
    // Well-formed output has exactly one colon before each answer.
    let colon_offsets: Vec<usize> = memchr::memchr_iter(b':', stdout).collect();
    let compute_error = |&label: &u64| {
        let case_index = label as usize - 1;
        let text = stdout[colon_offsets[case_index] + 1..].fields_with(char::is_whitespace).next();
        // Parse as `f64`, which accepts any number of digits without an overflow error.
        let answer: Option<f64> = text.and_then(|text| text.to_str().ok()?.parse().ok());
        let expected = f64::from(answers[case_index]);
        AnswerError { case_index, error: (answer.unwrap_or(expected) - expected) as i16 }
    };
    wrong_labels.iter().map(compute_error).collect()
}

/// Returns the report on `stdout`, and the labels of all cases of `batch` with a wrong answer.
fn build_report(batch: &Batch, answers: &[u16], stdout: &[u8]) -> io::Result<(Report, Vec<u64>)> {
    let decoded = Encoding::for_bom(stdout).map(|(encoding, _)| encoding.decode(stdout).0);
    let output = AnswerBlocks::new(Box::new(decoded.as_deref().map_or(stdout, str::as_bytes)));
    let mut judge = Judge::new(&output, batch.cases.len() as u64);
    judge.wrong_cases = Some(Vec::new());
    judge.judge_cases(1, answers, |label| Some(batch.get_case_by_label(label).1.board()))?;
    let wrong_labels = judge.wrong_cases.take().unwrap_or_default();
    let mut report = judge.finish_report()?;

    // `check` tolerates encoding changes made by an editor or a shell, but a contest judge does
    // not.
    let (kind, range) = if let Some((_, len)) = Encoding::for_bom(stdout) {
        (FlawKind::ByteOrderMark, 0..len)
    } else if !report.is_malformed()
        && let Some(offset) = stdout.iter().position(|&byte| !byte.is_ascii() || byte == 0x1a)
    {
        (FlawKind::NotAscii, offset..offset + 1)
    } else {
        return Ok((report, wrong_labels));
    };
    let line = 1 + memchr::memchr_iter(b'\n', &stdout[..range.start]).count() as u64;
    report.flaws.insert(0, Flaw { line, kind, excerpt: stdout[range].escape_ascii().to_string() });
    report.flaw_count += 1;
    Ok((report, wrong_labels))
}
