//! A solver that runs as a child process.

mod os;
mod stdin_file;
mod supervisor;
mod symbolizer;
mod work_directory;

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use bstr::ByteSlice;

use super::executable::{Executable, StackTraceMode};
use super::program::Program;
use super::{ScreenableSolver, Solver};
use crate::buffer::Buffer;
use crate::stress::batch::Batch;
use crate::stress::pool::Pool;
use crate::stress::report::{Build, Run, Verdict};
use os::Launcher;
pub(crate) use os::{Monitor, create_link};
use stdin_file::StdinFile;
use supervisor::Supervisor;
pub(crate) use supervisor::{RunLimits, run_to_completion};
use symbolizer::Symbolizer;
use work_directory::WorkDirectory;
pub(crate) use work_directory::is_inside_work_directory;

/// The factor by which the sanitizer build's time and memory limits are raised. These limits only
/// stop a runaway process.
const SANITIZER_LIMIT_FACTOR: u32 = 5;

pub(crate) struct ProcessSolver<'a> {
    executable: &'a Executable,
    program: &'a Program,
    monitor: &'a Monitor,
    /// The parent of the jobs' working directories. If `None`, jobs run in the current directory.
    temp_directory: Option<&'a Path>,
    jobs: Pool<Job<'a>>,
    symbolizer: Symbolizer,
    /// The files named in the command line, with their initial modification times.
    command_files: Vec<(&'a Path, SystemTime)>,
}

/// The resources of one worker slot, which consecutive runs reuse.
struct Job<'a> {
    launcher: Launcher<'a>,
    directory: Option<WorkDirectory>,
}

/// A solver's input, with what is needed to recognise the end of its output.
#[derive(Clone, Copy)]
pub(crate) struct InputText<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) case_count: usize,
    pub(crate) last_answer: Option<u16>,
}

impl<'a> ProcessSolver<'a> {
    pub(crate) fn new(
        executable: &'a Executable,
        program: &'a Program,
        monitor: &'a Monitor,
        temp_directory: Option<&'a Path>,
    ) -> Self {
        let arguments = program.words().filter(|_| program.source.is_none()).map(Path::new);
        let command_files =
            arguments.filter_map(|path| Some((path, get_modified_time(path)?))).collect();
        Self {
            executable,
            program,
            monitor,
            temp_directory,
            jobs: Pool::default(),
            symbolizer: Symbolizer::default(),
            command_files,
        }
    }

    fn create_job(&self, executable: &Executable) -> io::Result<Job<'a>> {
        let names: Vec<&Path> = self.program.iter_io_files().collect();
        let create_directory = |temp_directory| {
            WorkDirectory::new(temp_directory, &executable.directory_contents, &names)
        };
        let directory = self.temp_directory.map(create_directory).transpose()?;
        let mut command = executable.to_command();
        command.args(&self.program.args);
        if let Some(WorkDirectory { path, .. }) = &directory {
            command.current_dir(path).env("PWD", path);
        }
        Ok(Job { launcher: Launcher::new(self.monitor, command), directory })
    }

    fn run_solver_in_job(
        &self,
        job: &mut Job,
        input: InputText,
        limits: RunLimits,
    ) -> io::Result<Option<Run>> {
        if let Some(directory) = &job.directory {
            directory.remove_run_files();
        }
        let [input_file, output_file] = [&self.program.reads, &self.program.writes]
            .map(|name| Some(job.directory.as_ref()?.path.join(name.as_ref()?)));
        let stdin_file = match input_file {
            // Close the file immediately: on Windows, `fopen_s` cannot open a file that has a
            // writer.
            Some(path) => fs::write(path, input.text).map(|()| None)?,
            None => Some(StdinFile::new(input.text)?),
        };
        let stdin = match &stdin_file {
            Some(file) => file.to_stdio()?,
            None => Stdio::null(),
        };

        let supervisor = Supervisor {
            limits,
            memory_limit: self.get_memory_limit(),
            // Allow several times the expected output, plus a generous amount of debug output.
            output_limit: (4 << 20) + 64 * input.case_count,
            output_file: output_file.as_deref(),
            is_complete: &|output| is_output_complete(output, input),
        };
        let Some(mut run) = supervisor.run_process(&mut job.launcher, stdin)? else {
            return Ok(None);
        };
        run.build = self.executable.build;
        if let Some(file) = stdin_file {
            run.ignored_input = !file.was_read()?;
        }
        if let Some(directory) = &job.directory {
            run.stderr = directory.remove_temporary_paths(&run.stderr);
            if run.stdout.is_empty() || run.ignored_input {
                run.made_files = directory.list_created_files();
            }
        }
        Ok(Some(run))
    }

    /// Runs the solver on `input` with symbolized stacks, and returns its standard error. Ignores I/O
    /// errors, so that the original crash is still reported.
    fn rerun_with_symbols(&self, input: InputText, limits: RunLimits) -> Option<Vec<u8>> {
        let stack_trace_mode = StackTraceMode::Symbolized;
        let executable = Executable { stack_trace_mode, ..self.executable.clone() };
        let mut job = self.create_job(&executable).ok()?;
        let limits = RunLimits { timeout: limits.timeout.max(self.get_timeout()), ..limits };
        Some(self.run_solver_in_job(&mut job, input, limits).ok()??.stderr)
    }

    fn get_memory_limit(&self) -> u64 {
        match self.executable.build {
            Build::Optimised => self.program.memory_limit,
            Build::Checked => {
                let base_limit = self.program.memory_limit.max(Program::MEMORY_LIMIT);
                base_limit.saturating_mul(SANITIZER_LIMIT_FACTOR.into())
            }
        }
    }
}

impl ScreenableSolver for ProcessSolver<'_> {
    fn run_text(&self, input: InputText, limits: RunLimits) -> io::Result<Option<Run>> {
        let create_job = || self.create_job(self.executable);
        self.jobs.with_item(create_job, |job| self.run_solver_in_job(job, input, limits))
    }
}

impl Solver for ProcessSolver<'_> {
    fn get_timeout(&self) -> Duration {
        match self.executable.build {
            Build::Optimised => self.program.timeout,
            Build::Checked => {
                self.program.timeout.max(Program::TIMEOUT).saturating_mul(SANITIZER_LIMIT_FACTOR)
            }
        }
    }

    fn run_batch(&self, batch: &Batch, limits: RunLimits) -> io::Result<Option<Run>> {
        let last_answer = batch.cases.last().map(|(_, case)| case.board().count() as u16);
        let mut text = Buffer::default();
        batch.write_input(&mut text);
        let input = InputText { text: &text, case_count: batch.cases.len(), last_answer };
        let mut run = self.run_text(input, limits)?;
        if let Some(Run { verdict: Verdict::Crash, stderr, .. }) = &mut run
            && self.executable.stack_trace_mode == StackTraceMode::Unsymbolized
        {
            self.symbolizer.symbolize_stack(stderr, || self.rerun_with_symbols(input, limits));
            // A cancelled rerun leaves the stack unsymbolized, which looks like another crash.
            if (limits.is_cancelled)() {
                return Ok(None);
            }
        }
        Ok(run)
    }

    fn as_screenable(&self) -> Option<&dyn ScreenableSolver> {
        Some(self)
    }

    fn has_changed(&self) -> bool {
        self.command_files.iter().any(|&(path, time)| get_modified_time(path) != Some(time))
    }
}

fn get_modified_time(file: &Path) -> Option<SystemTime> {
    file.metadata().ok().filter(|metadata| metadata.is_file())?.modified().ok()
}

/// Returns whether `output` has a complete line for the last case of `input`. The final newline may
/// be missing if that answer is correct.
fn is_output_complete(output: &[u8], input: InputText) -> bool {
    let Some(last_answer) = input.last_answer else { return true };
    let Some((_, rest)) = output.rsplit_once_str(&format!("#{}:", input.case_count)) else {
        return false;
    };
    rest.contains(&b'\n') || rest.trim_ascii() == last_answer.to_string().as_bytes()
}
