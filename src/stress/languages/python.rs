//! Prepares a Python script: selects an interpreter, checks the syntax, and copies the script for
//! each job.

use std::ffi::OsString;
use std::path::{self, Path};
use std::{fs, io};

use bstr::ByteSlice;

use super::{Builder, create_command, create_judge_executable};
use crate::render::printable;
use crate::stress::error::BuildError;
use crate::stress::solver::{Builds, DirectoryContents, Executable};
use crate::sys;

/// Compiles the solver without running it, and prints the path of the interpreter. It is one line,
/// so that a shell in a `#!` line rejects it without running any part of it.
const SYNTAX_CHECK_SCRIPT: &str = "import sys; sys.tracebacklimit = 0; del sys.path[0]; \
    compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec'); sys.stdout.write(sys.executable)";

/// Runs the copy of the solver as if it were the original.
///
/// A script may open files next to itself, and must not overwrite the user's files. Its modules are
/// still imported from the source directory, including through a path derived from `__file__`.
/// `PYTHONPATH` is unsuitable, because it takes effect before Python has loaded its own modules.
///
/// As on a judge, a neighbour such as `queue.py` does not hide the standard library. So the source
/// directory is searched after it, and `sys.path[0]`, which scripts read, has no importer.
///
/// The arguments are the source directory, the temporary directory and the script's file name.
const LAUNCH_SCRIPT: &str = "\
import os, sys
def print_solver_traceback(kind, error, trace, default_hook=sys.excepthook):
    error.__traceback__ = trace.tb_next
    default_hook(kind, error, trace.tb_next)
def find_in_source_directory(path, os=os, default_hook=sys.path_hooks[-1], directories=sys.argv[1:3] + [os.getcwd()]):
    source_directory, temp_directory, work_directory = directories
    if not os.path.abspath(path).startswith(temp_directory):
        raise ImportError
    return default_hook(os.path.join(source_directory, os.path.relpath(path or '.', work_directory)))
sys.excepthook = print_solver_traceback
sys.path_hooks.insert(0, find_in_source_directory)
sys.path[:] = [os.path.dirname(sys.argv[1])] + [path for path in sys.path if path]
sys.path_importer_cache[sys.path[0]] = None
sys.path.insert(([path.endswith('-packages') for path in sys.path] + [True]).index(True), sys.argv[1])
sys.argv = sys.argv[3:]
__file__ = os.path.abspath(sys.argv[0])
del os, sys, print_solver_traceback, find_in_source_directory
exec(compile(open(__file__, 'rb').read(), __file__, 'exec'))";

/// An interpreter that has accepted the solver's syntax.
struct Interpreter {
    command_line: Vec<OsString>,
    /// The value of `sys.executable`.
    path: Vec<u8>,
    /// A note for the report, if this is not the interpreter in the `#!` line.
    substitution: Option<String>,
}

/// Prepares the script. `user_interpreter` is the interpreter's command line, or empty to select
/// the interpreter automatically.
pub(super) fn build_solver(
    builder: &Builder,
    user_interpreter: &[OsString],
) -> Result<Builds<Executable>, BuildError> {
    let text = fs::read(&builder.source)?;
    let Interpreter { mut command_line, path: interpreter_path, substitution } =
        if user_interpreter.is_empty() {
            select_interpreter(builder, &text)?
        } else {
            check_syntax(builder, user_interpreter)?
        };
    // The interpreter on `PATH` is often a shim, which selects a version by the working directory
    // and takes longer to start than Python itself.
    if let Some(index) = find_interpreter_name(&command_line)
        && let Ok(path) = interpreter_path.to_path()
        && path.is_file()
    {
        command_line[index] = path.into();
    }

    // Make paths absolute, because the solver runs in another directory.
    for argument in command_line.iter_mut().filter(|argument| Path::new(argument).is_file()) {
        *argument = path::absolute(&argument)?.into();
    }

    let name = builder.source.file_name().unwrap_or_default();
    let source_directory = sys::resolve_path(&builder.source)?.with_file_name("");
    let copy = builder.temp_directory.join("script");
    fs::write(&copy, text)?;
    let interpreter = command_line.remove(0);
    // Without -B, importing a module writes `__pycache__` to the user's directory.
    command_line.extend(["-B".into(), "-c".into(), LAUNCH_SCRIPT.into()]);
    command_line.extend([source_directory.into(), builder.temp_directory.into(), name.into()]);
    let directory_contents =
        DirectoryContents { links_user_files: false, copies: vec![(name.into(), copy)] };
    let executable = Executable {
        args: command_line,
        directory_contents,
        ..create_judge_executable(interpreter)
    };
    Ok(Builds { standard: substitution, ..Builds::from_optimised(executable) })
}

/// Returns the index of the interpreter's name in `command_line`, such as `python3.12` in
/// `env python3.12 -O`. Flags and wrapper commands do not match, so they are kept.
fn find_interpreter_name(command_line: &[OsString]) -> Option<usize> {
    // With arguments, `py` cannot be replaced, because Python rejects its flags, such as `-3.12`.
    if command_line == ["py"] {
        return Some(0);
    }
    command_line.iter().rposition(|argument| {
        let name = Path::new(argument).file_name().unwrap_or_default().to_string_lossy();
        matches!(name.split(['2', '3', '.']).next(), Some("python" | "pypy"))
    })
}

/// Returns the interpreter in the `#!` line of `text`, or the default if there is no such line.
///
/// If that interpreter cannot be run, the default replaces only a `python` or `python3` at another
/// path. PyPy or a specific version could give a different verdict.
fn select_interpreter(builder: &Builder, text: &[u8]) -> Result<Interpreter, BuildError> {
    let Some(line) = text.lines().next().and_then(|line| line.strip_prefix(b"#!")) else {
        return select_default_interpreter(builder);
    };
    let shebang: Vec<OsString> = line.to_str_lossy().split_whitespace().map(Into::into).collect();
    if let Some(interpreter) = try_interpreter(builder, &shebang)? {
        return Ok(interpreter);
    }
    let name = printable(line.trim_ascii());
    let is_generic =
        |word: &OsString| ["python", "python3"].iter().any(|name| Path::new(word).ends_with(name));
    if !shebang.iter().any(is_generic) {
        let advice =
            "the #! line names this interpreter; install it, or select another with PYTHON";
        return Err(BuildError::NoCompiler { name, source: io::Error::other(advice) });
    }
    let interpreter = select_default_interpreter(builder)?;
    let path = printable(&interpreter.path);
    Ok(Interpreter { substitution: Some(format!("{path} instead of {name}")), ..interpreter })
}

fn select_default_interpreter(builder: &Builder) -> Result<Interpreter, BuildError> {
    if !cfg!(windows) {
        return check_syntax(builder, &["python3".into()]);
    }
    // `py` is often the only interpreter on `PATH`.
    match try_interpreter(builder, &["py".into()])? {
        Some(interpreter) => Ok(interpreter),
        None => check_syntax(builder, &["python".into()]),
    }
}

/// Like [`check_syntax`], but returns `None` if `command_line` cannot run even an empty script.
fn try_interpreter(
    builder: &Builder,
    command_line: &[OsString],
) -> Result<Option<Interpreter>, BuildError> {
    let is_failure = |error: &BuildError| {
        matches!(error, BuildError::Refused { .. } | BuildError::NoCompiler { .. })
    };
    let mut probe = create_command(command_line);
    probe.args(["-c", "pass"]);
    match check_syntax(builder, command_line) {
        Err(error) if is_failure(&error) && builder.run_tool(probe).is_err() => Ok(None),
        result => result.map(Some),
    }
}

fn check_syntax(builder: &Builder, command_line: &[OsString]) -> Result<Interpreter, BuildError> {
    let mut check = create_command(command_line);
    check.args(["-B", "-c", SYNTAX_CHECK_SCRIPT]).arg(&builder.source);
    let path = builder.run_tool(check)?.stdout;
    Ok(Interpreter { command_line: command_line.to_vec(), path, substitution: None })
}
