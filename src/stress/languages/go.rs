//! Builds Go sources.
//!
//! `go build` treats file names such as `sol_test.go` specially. So it compiles numbered copies,
//! whose `//line` directives name the originals. An overlay maps the copies into the directory of
//! the build, so that `internal` packages and embedded files resolve as for the originals.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{fs, io, slice};

use bstr::ByteSlice;

use super::{Builder, quote_json, read_source_text};
use crate::render::escape_path;
use crate::stress::error::BuildError;
use crate::stress::solver::Executable;

/// Builds the source alone. If that fails, builds it in its own directory, which selects its
/// `go.mod`, together with its helper files.
pub(super) fn build_solver(builder: &Builder) -> Result<Executable, BuildError> {
    let source = path::absolute(&builder.source)?;
    match compile_package(builder, builder.temp_directory, slice::from_ref(&source)) {
        Err(BuildError::Refused { .. }) if classify_file(&source) != FileKind::Program => {
            Err(BuildError::NoEntryPoint)
        }
        Err(BuildError::Refused { message, .. }) if !message.contains_str("syntax error") => {
            let sources = list_package_files(builder, &source)?;
            compile_package(builder, &source.with_file_name(""), &sources)
        }
        result => result,
    }
}

#[derive(PartialEq)]
enum FileKind {
    /// A file of `package main` with a `main` function.
    Program,
    /// A file of `package main` without one.
    Helper,
    OtherPackage,
}

fn classify_file(path: &Path) -> FileKind {
    let text = read_source_text(path).unwrap_or_default().replace([' ', '\t'], "");
    let has_declaration = |prefix| text.split(['\n', ';']).any(|line| line.starts_with(prefix));
    match (has_declaration("packagemain"), has_declaration("funcmain(")) {
        (true, true) => FileKind::Program,
        (true, false) => FileKind::Helper,
        (false, _) => FileKind::OtherPackage,
    }
}

/// Compiles `sources` as one package in `directory`.
fn compile_package(
    builder: &Builder,
    directory: &Path,
    sources: &[PathBuf],
) -> Result<Executable, BuildError> {
    let (overlay, file_names) = write_package(builder, sources)?;
    let mut go = create_go_command("build", directory);
    go.arg("-overlay").arg(overlay);
    builder.compile_executable(go, "optimised", &file_names).map_err(remove_package_name)
}

fn create_go_command(subcommand: &str, directory: &Path) -> Command {
    let mut go = Command::new("go");
    go.current_dir(directory).args([subcommand, "-tags=ONLINE_JUDGE"]);
    go
}

/// Returns `source` and the helper files that `go run .` would compile with it, in the order of
/// their initialisation.
fn list_package_files(builder: &Builder, source: &Path) -> Result<Vec<PathBuf>, BuildError> {
    // `go list` evaluates build constraints. With modules disabled, it needs no `go.mod`.
    let mut go = create_go_command("list", &source.with_file_name(""));
    go.env("GO111MODULE", "off").env("GOFLAGS", "-mod=");
    go.args(["-e", "-find", "-f", r#"{{join .GoFiles "\n"}}"#]);
    let file_names = builder.run_tool(go)?.stdout;

    let paths = file_names.lines().map(|name| source.with_file_name(name.to_os_str_lossy()));
    let helpers = paths.filter(|path| classify_file(path) == FileKind::Helper);
    let mut sources: Vec<PathBuf> = helpers.chain([source.to_owned()]).collect();
    sources.sort();
    Ok(sources)
}

/// Copies `sources` to the temporary directory, and adds a file that sets the stack size. Returns
/// the path of the overlay file, and the names that it gives these files in the build's directory.
fn write_package(builder: &Builder, sources: &[PathBuf]) -> io::Result<(PathBuf, Vec<String>)> {
    // The import is renamed, because a solver may declare `debug`.
    let mut texts = vec![format!(
        "package main\nimport onemoveDebug \"runtime/debug\"\nvar _ = onemoveDebug.SetMaxStack({})\n",
        builder.program.get_stack_size().min(i32::MAX as u64)
    )];
    for source in sources {
        texts.push(format!("//line {}:1:1\n{}", escape_path(source), read_source_text(source)?));
    }
    let mut file_names = Vec::new();
    let mut replacements = Vec::new();
    for (index, text) in texts.iter().enumerate() {
        let name = format!("onemove-{index:04}.go");
        let copy = builder.temp_directory.join(&name);
        fs::write(&copy, text)?;
        replacements.push(format!(r#""{name}":{}"#, quote_json(&copy.to_string_lossy())));
        file_names.push(name);
    }
    let overlay = builder.temp_directory.join("overlay.json");
    fs::write(&overlay, format!(r#"{{"Replace":{{{}}}}}"#, replacements.join(",")))?;
    Ok((overlay, file_names))
}

/// Removes the package name that `go build` prints before the first error.
fn remove_package_name(mut error: BuildError) -> BuildError {
    if let BuildError::Refused { message, .. } = &mut error {
        *message = message
            .replace("# command-line-arguments\n", "")
            .replace("package command-line-arguments\n", "");
    }
    error
}
