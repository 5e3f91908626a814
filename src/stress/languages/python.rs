//! Prepares a Python script: selects an interpreter, checks the syntax, and copies the script for
//! each job.

use std::ffi::OsString;
use std::fs;
use std::path::{self, Path};

use bstr::ByteSlice;

use super::{Builder, create_command, create_judge_executable};
use crate::stress::error::BuildError;
use crate::stress::solver::{DirectoryContents, Executable};
use crate::sys;

/// The interpreters to try if none is specified. On Windows, `py` is often the only one on `PATH`.
const DEFAULT_INTERPRETERS: &[&str] = if cfg!(windows) { &["py", "python"] } else { &["python3"] };

/// Compiles the solver without running it, and prints the path of the interpreter.
const SYNTAX_CHECK_SCRIPT: &str = "\
import sys
sys.tracebacklimit = 0
del sys.path[0]
compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')
sys.stdout.write(sys.executable)";

/// Runs the copy of the solver as if it were the original.
///
/// A script may open files next to itself, and must not overwrite the user's files. Its modules are
/// still imported from the source directory, including through a path derived from `__file__`.
/// `PYTHONPATH` is unsuitable, because it takes effect before Python has loaded its own modules.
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
sys.path.insert(0, sys.argv[1])
sys.argv = sys.argv[3:]
__file__ = os.path.abspath(sys.argv[0])
del os, sys, print_solver_traceback, find_in_source_directory
exec(compile(open(__file__, 'rb').read(), __file__, 'exec'))";

/// Prepares the script. `user_interpreter` is the interpreter's command line, or empty to select
/// the interpreter automatically.
pub(super) fn build_solver(
    builder: &Builder,
    user_interpreter: &[OsString],
) -> Result<Executable, BuildError> {
    let text = fs::read(&builder.source)?;
    let mut command_line = if user_interpreter.is_empty() {
        select_interpreter(builder, &text)
    } else {
        user_interpreter.to_vec()
    };
    let mut check = create_command(&command_line);
    check.args(["-B", "-c", SYNTAX_CHECK_SCRIPT]).arg(&builder.source);
    let interpreter_path = builder.run_tool(check)?;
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
    Ok(Executable {
        args: command_line,
        directory_contents,
        ..create_judge_executable(interpreter)
    })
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

/// Returns the interpreter in the `#!` line of `text` if it can be run, and otherwise the default.
fn select_interpreter(builder: &Builder, text: &[u8]) -> Vec<OsString> {
    let shebang = text.lines().next().and_then(|line| line.strip_prefix(b"#!"));
    let shebang_command =
        shebang.map(|line| line.to_str_lossy().split_whitespace().map(Into::into).collect());
    let mut candidates: Vec<Vec<OsString>> = shebang_command.into_iter().collect();
    candidates.extend(DEFAULT_INTERPRETERS.iter().map(|name| vec![name.into()]));

    let fallback = candidates.pop().unwrap_or_default();
    let is_runnable = |command_line: &Vec<OsString>| {
        let mut probe = create_command(command_line);
        probe.args(["-c", "pass"]);
        builder.run_tool(probe).is_ok()
    };
    candidates.into_iter().find(is_runnable).unwrap_or(fallback)
}
