//! Interprets the solver arguments as either one command or a list of solvers and directories.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use onemove::__private::escape_path;
use onemove::stress::{Language, Program, Toolchain};

use super::candidate::Candidate;
use super::directories;
use super::file_types::{LANGUAGE_NAMES, OTHER_LANGUAGE_ADVICE, has_shebang, is_script};
use crate::platform;

/// The environment variables that configure the toolchain, in the order of [`Toolchain`]'s fields.
pub const TOOLCHAIN_VARIABLES: [&str; 5] = ["CC", "CFLAGS", "CXX", "CXXFLAGS", "PYTHON"];

pub enum Solvers {
    Single(Box<Program>),
    /// Reported as a table, even if a directory contains only one solver.
    Multiple(Vec<Candidate>),
}

impl Solvers {
    /// Interprets the `positional` arguments (before `--`) or the `trailing` ones (after it).
    /// `save_dir` is excluded when searching directories.
    pub fn new(
        positional: &[OsString],
        trailing: &[OsString],
        save_dir: &Path,
    ) -> anyhow::Result<Self> {
        ensure!(
            positional.is_empty() || trailing.is_empty(),
            "specify the solver either before -- or after it, not both"
        );
        let arguments = if trailing.is_empty() { positional } else { trailing };
        let paths: Vec<&Path> = arguments.iter().map(Path::new).collect();
        let first = *paths.first().context("no SOLVER or COMMAND was given")?;
        let is_command = if trailing.is_empty() {
            // A single executable is a command, so that its name is looked up on `PATH`.
            let is_solver_list = paths.iter().all(|path| is_solver_or_directory(path))
                && (paths.len() > 1 || first.is_dir());
            !is_source(first) && !is_solver_list
        } else {
            !paths.iter().all(|path| is_source(path)) || is_runnable_script(first)
        };
        if is_command {
            validate_positional_command(positional)?;
            return Ok(Self::Single(Program::new(first, &arguments[1..]).into()));
        }

        let toolchain = read_toolchain_from_env()?;
        if paths.len() == 1 && !first.is_dir() {
            return Ok(Self::Single(make_program(first, &toolchain)?.into()));
        }
        let mut candidates = Vec::new();
        for path in paths {
            if path.is_dir() {
                candidates.extend(directories::find_candidates(path, save_dir, &toolchain)?);
            } else {
                let program = make_program(path, &toolchain)?;
                validate_program(&program)?;
                candidates.push(Candidate::Solver { program: program.into(), root: None });
            }
        }
        Ok(Self::Multiple(candidates))
    }
}

/// Returns an error if the command in `positional` may be a list of solvers with a mistake, such as
/// `./correct ./wrnog`. As a command, it would pass although only its first word was tested.
fn validate_positional_command(positional: &[OsString]) -> anyhow::Result<()> {
    let paths: Vec<&Path> = positional.iter().map(Path::new).collect();
    let [program, arguments @ ..] = &paths[..] else { return Ok(()) };
    let is_missing_path = |path: &Path| path.components().count() > 1 && !path.exists();
    if !is_bare_name(program)
        && program.is_file()
        && platform::is_executable(program)
        && arguments.iter().any(|path| is_solver_or_directory(path) || is_missing_path(path))
        && let Some(invalid) = arguments.iter().find(|path| !is_solver_or_directory(path))
    {
        let reason = if invalid.exists() {
            format!("is not a directory, an executable file or a source file in {LANGUAGE_NAMES}")
        } else {
            "does not exist".to_owned()
        };
        bail!(
            "SOLVER '{}' {reason}; if it is an argument of {}, put the command after --",
            escape_path(invalid),
            escape_path(program)
        );
    }
    Ok(())
}

/// Returns whether `path` is a source file, an executable file or a directory.
pub fn is_solver_or_directory(path: &Path) -> bool {
    is_source(path) || path.is_dir() || path.is_file() && platform::is_executable(path)
}

/// Returns the solver for `path`, which must be a source file or an executable file.
fn make_program(path: &Path, toolchain: &Toolchain) -> anyhow::Result<Program> {
    if let Some(program) = Program::source(path, toolchain.clone()) {
        return Ok(program);
    }
    path.metadata().with_context(|| format!("cannot read {}", escape_path(path)))?;
    ensure!(
        platform::is_executable(path),
        "SOLVER '{}' must be a directory, an executable file or a source file in {LANGUAGE_NAMES}; \
         for another language, {OTHER_LANGUAGE_ADVICE}",
        escape_path(path)
    );
    // A bare name would be looked up on `PATH`.
    Ok(Program::command(if is_bare_name(path) { Path::new(".").join(path) } else { path.into() }))
}

/// Returns whether `path` names a source file, and is not a command that was quoted by mistake,
/// such as `"python3 sol.py"`.
fn is_source(path: &Path) -> bool {
    Language::of(path).is_some() && !is_quoted_command(path)
}

fn is_quoted_command(path: &Path) -> bool {
    !path.exists() && path.to_string_lossy().contains(' ')
}

/// Returns whether `path` is an executable script with a directory component, such as `./sol.py`.
fn is_runnable_script(path: &Path) -> bool {
    is_script(path) && !is_bare_name(path) && platform::is_executable(path) && has_shebang(path)
}

fn is_bare_name(path: &Path) -> bool {
    path.parent() == Some(Path::new(""))
}

/// Returns an error if `program` is a missing source file, or a command whose first word is a file
/// that needs an interpreter.
pub fn validate_program(program: &Program) -> anyhow::Result<()> {
    let path = Path::new(&program.path);
    if program.language().is_some() {
        path.metadata().with_context(|| format!("cannot read {}", escape_path(path)))?;
        return Ok(());
    }
    let Some(extension) = path.extension() else { return Ok(()) };
    let interpreter = match extension.to_str() {
        Some("js" | "mjs" | "cjs" | "ts" | "mts" | "cts") => Some("node"),
        Some("py") => Some("python3"),
        Some("jar") => Some("java -jar"),
        Some("rb") => Some("ruby"),
        Some("pl") => Some("perl"),
        name @ Some("sh" | "php" | "lua" | "scala") => name,
        _ => None,
    };
    // On FAT drives and Windows shares every file is executable, so also require a shebang.
    let is_program = || interpreter.is_none() || has_shebang(path);
    if !path.is_file() || platform::is_executable(path) && is_program() {
        return Ok(());
    }
    let reason = match Language::of(path) {
        Some(_) => "lacks the execute permission or a #! line".to_owned(),
        None => format!("is not a source file in {LANGUAGE_NAMES}"),
    };
    let word = platform::quote_shell_word(path.as_os_str());
    let advice = match interpreter {
        Some(name) => {
            format!("pass the command that runs it, as in `onemove stress -- {name} {word}`")
        }
        None => format!(
            "{OTHER_LANGUAGE_ADVICE}, as in `onemove stress ./EXECUTABLE` or `onemove stress -- COMMAND {word}`"
        ),
    };
    bail!("{} {reason}; {advice}", escape_path(path))
}

/// Returns a suffix for the error message that explains the likely reason why `program` did not
/// start, or an empty string.
pub fn format_spawn_hint(program: &Program) -> String {
    let path = PathBuf::from(&program.path);
    if program.language().is_none() && is_bare_name(&path) && path.is_file() {
        format!("; to run the file in the current directory, use ./{}", escape_path(path))
    } else if is_quoted_command(&path) {
        "; the command is not run by a shell, so pass the program and each argument separately"
            .into()
    } else {
        String::new()
    }
}

fn read_toolchain_from_env() -> anyhow::Result<Toolchain> {
    let mut toolchain = Toolchain::default();
    let Toolchain { cc, cflags, cxx, cxxflags, python, .. } = &mut toolchain;
    for (name, field) in TOOLCHAIN_VARIABLES.into_iter().zip([cc, cflags, cxx, cxxflags, python]) {
        let value = env::var_os(name).unwrap_or_default();
        let arguments = platform::split_shell_words(&value.to_string_lossy());
        let arguments = arguments
            .with_context(|| format!("environment variable {name} has an unterminated quote"))?;
        if !arguments.is_empty() {
            *field = arguments.into_iter().map(Into::into).collect();
        }
    }
    toolchain.cache_directory = match env::var_os("ONEMOVE_CACHE_DIR") {
        Some(value) if value == "off" => None,
        Some(value) if !value.is_empty() => Some(value.into()),
        _ => dirs::cache_dir().map(|directory| directory.join("onemove")),
    };
    Ok(toolchain)
}
