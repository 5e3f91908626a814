//! The build phase: compiles a source file as a contest judge would.

mod attempts;
mod c;
mod environment;
mod go;
mod header_cache;
mod java;
mod java_outline;
mod node;
mod precompiled_header;
mod python;
mod rust;
#[cfg(test)]
mod tests;

use std::env::consts::EXE_EXTENSION;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Instant;
use std::{fs, io, mem, panic, thread};

use bstr::ByteSlice;

use super::config::{Hunt, Stage};
use super::error::{BuildError, is_missing_main};
use super::report::{Run, Verdict};
use super::solver::{
    Builds, DirectoryContents, Executable, Language, Monitor, Program, RunLimits, run_to_completion,
};
use crate::render::printable;
use crate::sys::lock_mutex;
use environment::{DISPLAY_VARIABLES, configure_tool, create_judge_executable};

/// Builds `program` in `temp_directory`. A command needs no compilation.
pub(super) fn build_program(
    config: &Hunt,
    program: &Program,
    monitor: &Monitor,
    temp_directory: Option<&Path>,
) -> Result<Builds<Executable>, BuildError> {
    let (Some((language, toolchain)), Some(temp_directory)) = (&program.source, temp_directory)
    else {
        let copies = temp_directory
            .map(|temp_directory| copy_operands(program, temp_directory))
            .unwrap_or_default();
        let directory_contents = DirectoryContents { links_user_files: true, copies };
        return Ok(Builds::from_optimised(Executable {
            directory_contents,
            removed_env: DISPLAY_VARIABLES.into(),
            ..Executable::new(&program.path)
        }));
    };
    (config.progress)(Stage::Building);
    let mut source = PathBuf::from(&program.path);
    // A compiler would parse such a name as an option or a response file.
    if let [b'-' | b'@', ..] = program.path.as_encoded_bytes() {
        source = Path::new(".").join(source);
    }
    let builder = Builder {
        config,
        program,
        monitor,
        temp_directory,
        source,
        started: Instant::now().into(),
    };
    match language {
        Language::C => c::Compiler::for_c(&builder, toolchain).build_solver(),
        Language::Cpp => c::Compiler::for_cpp(&builder, toolchain).build_solver(),
        Language::Rust => rust::build_solver(&builder),
        Language::Java => java::build_solver(&builder).map(Builds::from_optimised),
        Language::Python => python::build_solver(&builder, &toolchain.python),
        Language::JavaScript | Language::TypeScript => {
            node::build_solver(&builder).map(Builds::from_optimised)
        }
        Language::Go => go::build_solver(&builder).map(Builds::from_optimised),
    }
}

/// Copies the files that the command line of `program` names by relative path, such as its script,
/// to `temp_directory`. Returns pairs of the original path and the path of the copy.
fn copy_operands(program: &Program, temp_directory: &Path) -> Vec<(PathBuf, PathBuf)> {
    const MAX_SOLVER_BYTES: u64 = 256 << 20;
    let mut copies = Vec::new();
    for path in program.words().map(Path::new).filter(|path| path.is_relative()) {
        let is_solver = path
            .symlink_metadata()
            .is_ok_and(|metadata| metadata.is_file() && metadata.len() < MAX_SOLVER_BYTES);
        let copy = temp_directory.join(format!("operand-{}", copies.len()));
        if is_solver && fs::copy(path, &copy).is_ok() {
            copies.push((path.to_owned(), copy));
        }
    }
    copies
}

/// The build context that all languages share.
struct Builder<'a> {
    config: &'a Hunt<'a>,
    program: &'a Program,
    monitor: &'a Monitor,
    /// The directory for all build artifacts.
    temp_directory: &'a Path,
    source: PathBuf,
    /// The start of the build timeout.
    started: Mutex<Instant>,
}

impl Builder<'_> {
    /// Runs `command` within the remaining build timeout. Returns an error unless it succeeds.
    fn run_tool(&self, mut command: Command) -> Result<Run, BuildError> {
        let name = printable(command.get_program().as_encoded_bytes());
        // A killed compiler does not remove its temporary files, so keep them in `temp_directory`.
        command.env("TMPDIR", self.temp_directory);
        configure_tool(&mut command);
        let timeout =
            self.program.build_timeout.saturating_sub(lock_mutex(&self.started).elapsed());
        let limits = RunLimits { timeout, is_cancelled: &|| self.config.is_interrupted() };
        let run = match run_to_completion(self.monitor, command, limits) {
            Ok(run) => run.ok_or(BuildError::Interrupted)?,
            Err(source) => return Err(BuildError::NoCompiler { name, source }),
        };
        match (run.verdict, [&run.stdout[..], &run.stderr].concat()) {
            (Verdict::Passed, _) => Ok(run),
            (Verdict::TimeLimit, _) => Err(BuildError::TimedOut(self.program.build_timeout)),
            (_, message) if message.is_empty() => Err(BuildError::Refused {
                compiler: name,
                message: run.ending.unwrap_or_default().into(),
            }),
            (_, message) => Err(BuildError::Refused { compiler: name, message }),
        }
    }

    /// Calls `step` with a build timeout of its own, and does not count its time towards the build.
    fn run_untimed<T>(&self, step: impl FnOnce() -> T) -> T {
        let step_start = Instant::now();
        let build_start = mem::replace(&mut *lock_mutex(&self.started), step_start);
        let result = step();
        *lock_mutex(&self.started) = build_start + step_start.elapsed();
        result
    }

    /// Runs `compiler` to produce an executable in the subdirectory `name`. `operands` follow the
    /// option for the output.
    fn compile_executable(
        &self,
        mut compiler: Command,
        name: &str,
        operands: &[String],
    ) -> Result<Executable, BuildError> {
        let output_directory = self.temp_directory.join(name);
        fs::create_dir_all(&output_directory)?;
        let output = output_directory.join("solver").with_extension(EXE_EXTENSION);
        compiler.arg("-o").arg(&output).args(operands);
        self.run_tool(compiler).map_err(|error| match error {
            BuildError::Refused { message, .. } if is_missing_main(&message) => {
                BuildError::NoEntryPoint
            }
            error => error,
        })?;
        #[cfg(target_os = "linux")]
        if rustix::fs::statvfs(self.temp_directory)
            .is_ok_and(|mount| mount.f_flag.contains(rustix::fs::StatVfsMountFlags::NOEXEC))
        {
            return Err(self.reject_temp_directory("is on a file system that is mounted noexec"));
        }
        Ok(create_judge_executable(output))
    }

    /// Returns the error for a temporary directory that has `problem`.
    fn reject_temp_directory(&self, problem: &'static str) -> BuildError {
        let path = self.temp_directory.parent().unwrap_or(self.temp_directory).to_owned();
        BuildError::TempDirectory { path, problem }
    }

    /// Returns the linker flag that sets the stack size for `compiler`. Returns `None` on Linux,
    /// where the stack size is a resource limit of the process.
    fn get_stack_flag(&self, compiler: &[OsString]) -> Option<StackFlag> {
        let get_stack_bytes =
            |max_bytes: u64| self.program.get_stack_size().min(max_bytes) >> 20 << 20;
        if cfg!(target_vendor = "apple") {
            return Some(StackFlag::Gnu(format!(
                "-Wl,-stack_size,{:#x}",
                get_stack_bytes(512 << 20)
            )));
        } else if !cfg!(windows) {
            return None;
        }
        // With these flags, rustc, gcc and clang all print their target triple.
        let mut version = create_command(compiler);
        version.args(["--version", "-v"]);
        let bytes = get_stack_bytes(1 << 30);
        Some(match self.run_tool(version) {
            Ok(run) if run.stdout.contains_str("windows-msvc") => {
                StackFlag::Msvc(format!("/STACK:{bytes}"))
            }
            _ => StackFlag::Gnu(format!("-Wl,--stack,{bytes}")),
        })
    }
}

enum StackFlag {
    /// A flag for a C compiler driver, which passes it to the linker.
    Gnu(String),
    /// A flag for the MSVC linker itself.
    Msvc(String),
}

/// Calls `first` and `second`, in parallel if a thread can be created.
///
/// `rayon::join` would wait for a thread of the global pool, which may be waiting for this build.
fn run_in_parallel<A, B: Send>(first: impl FnOnce() -> A, second: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| match thread::Builder::new().spawn_scoped(scope, &second) {
        Ok(thread) => (first(), thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic))),
        Err(_) => (first(), second()),
    })
}

/// Reads the source file at `path`, as UTF-8 unless it has a byte order mark.
///
/// # Errors
///
/// Returns an error if `path` cannot be read.
pub fn read_source_text(path: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&fs::read(path)?).0.into_owned())
}

/// Replaces the temporary path `copy` with `original` in the compiler output of `error`.
fn replace_path(mut error: BuildError, copy: &Path, original: &Path) -> BuildError {
    if let BuildError::Refused { message, .. } = &mut error {
        let [from, to] = [copy, original].map(|path| path.as_os_str().as_encoded_bytes());
        *message = message.replace(from, to);
    }
    error
}

/// Creates a command from `command_line`: a program followed by its arguments.
fn create_command(command_line: &[OsString]) -> Command {
    let mut command = Command::new(command_line.first().cloned().unwrap_or_default());
    command.args(command_line.iter().skip(1));
    command
}

/// Quotes `text` as a JSON string, with every character escaped.
fn quote_json(text: &str) -> String {
    let escapes: String = text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
    format!("\"{escapes}\"")
}
