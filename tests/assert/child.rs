//! Runs part of the current test in a child process, under the test harness's output capture.

use std::io::{self, BufRead, BufReader, PipeReader, Read};
use std::path::PathBuf;
use std::process::{self, Child, Command, ExitStatus, Stdio};
use std::{env, fs, thread};

use tempfile::TempDir;

/// The environment variable that is set in the child process.
const CHILD_VARIABLE: &str = "ONEMOVE_IS_CHILD_TEST";

pub struct ChildTest {
    process: Child,
    /// The child's standard output and standard error.
    output: BufReader<PipeReader>,
    /// The child's working directory, which is also its temporary directory.
    directory: TempDir,
}

impl ChildTest {
    pub fn spawn(body: impl FnOnce()) -> Self {
        Self::spawn_with_env(&[], body)
    }

    /// Starts the current test again in a child process. There, this call runs `body` and exits.
    pub fn spawn_with_env(variables: &[(&str, &str)], body: impl FnOnce()) -> Self {
        if env::var_os(CHILD_VARIABLE).is_some() {
            body();
            process::exit(0);
        }
        let directory = tempfile::tempdir().unwrap();
        let (reader, writer) = io::pipe().unwrap();
        let mut argv = crate::emulator::get_emulator_command();
        argv.push(env::current_exe().unwrap().display().to_string());
        let process = Command::new(&argv[0])
            .args(&argv[1..])
            .args(["--exact", thread::current().name().unwrap()])
            .current_dir(&directory)
            .env(CHILD_VARIABLE, "1")
            .env(if cfg!(windows) { "TMP" } else { "TMPDIR" }, directory.path())
            .env_remove("ONEMOVE_SEED")
            .env_remove("RUST_BACKTRACE")
            .env_remove("RUST_TEST_NOCAPTURE")
            .envs(variables.iter().copied())
            .stdin(Stdio::piped())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        Self { process, output: BufReader::new(reader), directory }
    }

    /// Returns the output up to the end of the next report, whose last line says how to rerun it.
    pub fn read_report(&mut self) -> String {
        let mut output = String::new();
        while !output.contains("\nRerun: ") {
            assert_ne!(self.output.read_line(&mut output).unwrap(), 0, "no report in:\n{output}");
        }
        output
    }

    /// Closes the child's standard input, and returns its exit status and remaining output.
    pub fn wait_for_exit(&mut self) -> (ExitStatus, String) {
        self.process.stdin = None;
        let mut output = String::new();
        self.output.read_to_string(&mut output).unwrap();
        (self.process.wait().unwrap(), output)
    }

    /// Asserts that the child's test fails, and returns its output.
    #[track_caller]
    pub fn wait_for_failure(mut self) -> String {
        let (status, output) = self.wait_for_exit();
        assert_eq!(status.code(), Some(101), "{output}");
        output
    }

    /// Returns the argument that the solver passed to [`record_argument`].
    pub fn read_recorded_argument(&self) -> String {
        fs::read_to_string(self.directory.path().join("argument")).unwrap()
    }

    pub fn list_saved_inputs(&self) -> Vec<PathBuf> {
        let paths = fs::read_dir(&self.directory).unwrap().map(|entry| entry.unwrap().path());
        paths.filter(|path| path.extension() == Some("in".as_ref())).collect()
    }
}

impl Drop for ChildTest {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Passes a solver's `argument` from the child process to the parent.
pub fn record_argument(argument: impl ToString) {
    fs::write("argument", argument.to_string()).unwrap();
}
