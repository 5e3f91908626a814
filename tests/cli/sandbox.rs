//! A temporary directory in which tests run `onemove`, directly or through `sh`.

#[path = "emulator.rs"]
mod emulator;

pub use emulator::get_emulator_command;

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

const ONEMOVE_PATH: &str = env!("CARGO_BIN_EXE_onemove");

/// The output of `onemove solve example.in`.
pub const EXAMPLE_ANSWERS: &str = "Case #1: 3\nCase #2: 1\nCase #3: 8\n";

/// Returns the directory that contains the `onemove` executable. Under an emulator, that executable
/// is a wrapper script.
fn get_binary_directory() -> &'static Path {
    static DIRECTORY: LazyLock<PathBuf> = LazyLock::new(|| {
        if get_emulator_command().is_empty() {
            return Path::new(ONEMOVE_PATH).with_file_name("");
        }
        let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("emulated");
        let wrapper =
            format!("#!/bin/sh\nexec {} '{ONEMOVE_PATH}' \"$@\"", get_emulator_command().join(" "));
        let install_script =
            "mkdir -p \"$0\" && cd \"$0\" && echo \"$1\" > $$ && chmod +x $$ && mv $$ onemove";
        let status =
            Command::new("sh").args(["-c", install_script]).arg(&directory).arg(wrapper).status();
        assert_eq!(status.unwrap().code(), Some(0));
        directory
    });
    &DIRECTORY
}

/// A temporary directory that contains `example.in`. Commands run in it with `onemove` on `PATH`.
pub struct Sandbox(tempfile::TempDir);

/// The exit code and captured streams of a finished process.
#[derive(Debug)]
pub struct ProcessOutput {
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        sandbox.write_file("example.in", include_str!("../../data/example.in"));
        sandbox
    }

    pub fn resolve_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.resolve_path(name), contents).unwrap();
    }

    /// Writes an input of a million cases, each with the answer 1, to `name`. At 12 MB, it spans
    /// several chunks and exceeds the mmap threshold.
    pub fn write_large_input(&self, name: &str) {
        self.write_file(name, format!("1000000\n{}", "2\nA1-R\nA8-K\n".repeat(1_000_000)));
    }

    pub fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.resolve_path(name)).unwrap()
    }

    /// Returns the sorted entry names of `directory`, including hidden ones.
    pub fn list_directory(&self, directory: &str) -> Vec<String> {
        let entries = fs::read_dir(self.resolve_path(directory)).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned())
            .collect();
        names.sort();
        names
    }

    /// Returns a command that runs `program` in the sandbox, with all three streams piped.
    pub fn build_command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let inherited_path = env::var_os("PATH").unwrap();
        let search_path = env::join_paths(
            [get_binary_directory().into()].into_iter().chain(env::split_paths(&inherited_path)),
        );
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("PATH", search_path.unwrap()).env("NO_COLOR", "1");
        // A test must neither write to the user's cache directory nor download anything.
        command.env("ONEMOVE_CACHE_DIR", "off");
        command.env("GOCACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("go-cache"));
        command.envs([("GOPROXY", "off"), ("GOTOOLCHAIN", "local"), ("RUSTUP_AUTO_INSTALL", "0")]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // A script's background job ignores SIGINT, and child processes would inherit that.
        #[cfg(unix)]
        // SAFETY: `libc::signal` is async-signal-safe, so it may be called between fork and exec.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(())
            })
        };
        command
    }

    /// Returns a command that runs `onemove` without a shell. `arguments` is split at whitespace.
    pub fn build_onemove_command(&self, arguments: &str) -> Command {
        let mut command = self.build_command(get_binary_directory().join("onemove"));
        command.args(arguments.split_whitespace());
        command
    }

    /// Runs `onemove` with `arguments` and no shell, and asserts that it exits with
    /// `expected_code`. Returns its stdout followed by its stderr.
    #[track_caller]
    pub fn expect_exit_code(&self, expected_code: i32, arguments: &str) -> String {
        let output = wait_for_output(self.build_onemove_command(arguments).spawn().unwrap());
        assert_eq!(output.exit_code, Some(expected_code), "{arguments}: {output:?}");
        output.stdout + &output.stderr
    }

    pub fn spawn_shell(&self, script: &str) -> Child {
        self.build_command("sh").args(["-c", script]).spawn().unwrap()
    }

    pub fn run_shell(&self, script: &str) -> ProcessOutput {
        wait_for_output(self.spawn_shell(script))
    }

    /// Returns whether the shell command `probe` fails, so that tests that need its tool are to be
    /// ignored. Returns `false` if `ONEMOVE_SKIP_NO_TEST` is set, as it is in `.ci/run`.
    pub fn is_tool_missing(&self, probe: &str) -> bool {
        env::var_os("ONEMOVE_SKIP_NO_TEST").is_none() && self.run_shell(probe).exit_code != Some(0)
    }

    /// Runs `script`, asserts that it exits with code 0 and an empty stderr, and returns stdout.
    #[track_caller]
    pub fn expect_success(&self, script: &str) -> String {
        let output = self.run_shell(script);
        assert_eq!(output.stderr, "", "{script}");
        assert_eq!(output.exit_code, Some(0), "{script}");
        output.stdout
    }

    /// Runs `script`, and asserts that it exits with code 2 and that its stderr contains `message`.
    #[track_caller]
    pub fn expect_error(&self, script: &str, message: &str) -> ProcessOutput {
        let output = self.run_shell(script);
        let stderr = &output.stderr;
        assert_eq!(output.exit_code, Some(2), "{script}: {output:?}");
        assert!(stderr.contains(message), "{script}: expected {message:?} in:\n{stderr}");
        output
    }
}

pub fn wait_for_output(child: Child) -> ProcessOutput {
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    ProcessOutput { exit_code: output.status.code(), stdout, stderr }
}

#[cfg(unix)]
pub fn send_signal(child: &Child, number: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_child(child), number).unwrap();
}

/// Polls `condition` until it returns `true`.
#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    /// Turns a hang into a failure. It is far longer than any wait in a passing test.
    const HANG_TIMEOUT: Duration = Duration::from_mins(10);
    let start_time = Instant::now();
    while !condition() {
        assert!(
            start_time.elapsed() < HANG_TIMEOUT,
            "condition still false after {HANG_TIMEOUT:?}"
        );
        thread::sleep(Duration::from_millis(5));
    }
}
