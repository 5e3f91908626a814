//! Compares the wall times of shell commands.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, hint, thread};

const MIN_SAMPLES: usize = 3;
const MAX_SAMPLES: usize = 15;

/// Once a command has `MIN_SAMPLES`, sampling stops when they add up to this duration.
const TIME_BUDGET: Duration = Duration::from_secs(4);

/// A temporary directory in which commands run, with `onemove` on `PATH` and the path of the
/// baseline solver in `$BASELINE`.
pub struct BenchmarkGroup(tempfile::TempDir);

impl BenchmarkGroup {
    pub fn new() -> Self {
        Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn resolve_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs `command` with its output discarded, and returns its wall time. Panics if it fails.
    pub fn run_command(&self, command: &str) -> Duration {
        let bin_directory = Path::new(env!("CARGO_BIN_EXE_onemove")).parent().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-ec", command]).current_dir(&self.0).stdout(Stdio::null());
        shell.env("PATH", format!("{}:{}", bin_directory.display(), env::var("PATH").unwrap()));
        shell.env("BASELINE", env::current_exe().unwrap()).env("RUN_AS_BASELINE", "1");
        let started = Instant::now();
        let status = shell.status().unwrap();
        assert!(status.success(), "`{command}` failed with {status}");
        started.elapsed()
    }

    /// Calls [`Self::compare_commands_with_setup`] with no setup command.
    pub fn compare_commands(&self, title: &str, commands: &[&str]) {
        self.compare_commands_with_setup(title, "", commands);
    }

    /// Prints the median time of each of `commands`, and its ratio to the first command's median
    /// time.
    ///
    /// The commands are interleaved, because memory bandwidth drifts over time. `setup` runs before
    /// each sample and is not timed.
    pub fn compare_commands_with_setup(&self, title: &str, setup: &str, commands: &[&str]) {
        self.run_command("sync");
        warm_up_cores();
        let mut samples = vec![Vec::new(); commands.len()];
        for _ in 0..MAX_SAMPLES {
            for (command, times) in commands.iter().zip(&mut samples) {
                if times.len() < MIN_SAMPLES || times.iter().sum::<Duration>() < TIME_BUDGET {
                    self.run_command(setup);
                    times.push(self.run_command(command));
                }
            }
        }
        samples.iter_mut().for_each(|times| times.sort());
        let medians: Vec<f64> =
            samples.iter().map(|times| times[times.len() / 2].as_secs_f64()).collect();
        println!("\n{title}");
        for (command, median) in commands.iter().zip(&medians) {
            println!("{:>9.0} ms {:>7.2}x  {command}", median * 1e3, median / medians[0]);
        }
    }
}

/// Spins on every core for two seconds. After an idle period, the OS scheduler may keep all threads
/// on one core for a second or more.
fn warm_up_cores() {
    let started = Instant::now();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while started.elapsed() < Duration::from_secs(2) {
                    hint::spin_loop();
                }
            });
        }
    });
}
