//! Builds Go sources.
//!
//! `go build` treats file names such as `sol_test.go` specially. So it compiles numbered copies,
//! whose `//line` directives name the originals. An overlay maps the copies into the source
//! directory, so that `internal` packages and embedded files resolve as for the originals.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs, io, slice};

use bstr::ByteSlice;

use super::{Builder, read_source_text};
use crate::render::escape_path;
use crate::stress::error::BuildError;
use crate::stress::solver::Executable;

pub(super) fn build_solver(builder: &Builder) -> Result<Executable, BuildError> {
    let source = path::absolute(&builder.source)?;
    let compile = |sources: &[PathBuf]| {
        let output = builder.create_output_path("optimised")?;
        let (overlay, file_names) = write_package(builder, sources)?;
        let mut go = create_go_command("build", &source);
        go.arg("-overlay").arg(overlay).arg("-o").arg(&output).args(file_names);
        builder.run_compiler(go, output).map_err(|error| rewrite_error(error, &builder.source))
    };
    let sources = list_package_files(builder, &source)?;
    match compile(&sources) {
        // The helper files may belong to another author, so retry without them.
        Err(package_error @ BuildError::Refused { .. }) if sources.len() > 1 => {
            match compile(slice::from_ref(&source)) {
                Err(BuildError::Refused { message, .. }) if message.contains_str("undefined") => {
                    Err(package_error)
                }
                result => result,
            }
        }
        result => result,
    }
}

/// Returns the command `go SUBCOMMAND`. It runs in the directory of `source`, which selects the
/// `go.mod`.
fn create_go_command(subcommand: &str, source: &Path) -> Command {
    let mut go = Command::new("go");
    go.current_dir(source.with_file_name("")).args([subcommand, "-tags=ONLINE_JUDGE"]);
    // By default, Go downloads the toolchain version that `go.mod` requires.
    if env::var_os("GOTOOLCHAIN").is_none_or(|value| value.is_empty()) {
        go.env("GOTOOLCHAIN", "local");
    }
    go
}

/// Returns `source` and its helper files, in the order of their initialisation. The helper files
/// are the files of package `main` that `go run .` would compile, except those with a `main`
/// function.
fn list_package_files(builder: &Builder, source: &Path) -> Result<Vec<PathBuf>, BuildError> {
    // `go list` evaluates build constraints. With modules disabled, it needs no `go.mod`.
    let mut go = create_go_command("list", source);
    go.env("GO111MODULE", "off").env("GOFLAGS", "-mod=");
    go.args(["-e", "-find", "-f", r#"{{join .GoFiles "\n"}}"#]);
    let file_names = builder.run_tool(go)?;

    let is_helper = |path: &PathBuf| {
        let has_line = |text: &str, prefix| text.lines().any(|line| line.starts_with(prefix));
        path != source
            && read_source_text(path)
                .is_ok_and(|text| has_line(&text, "package main") && !has_line(&text, "func main("))
    };
    let paths = file_names.lines().map(|name| source.with_file_name(name.to_os_str_lossy()));
    let mut sources: Vec<PathBuf> = paths.filter(is_helper).chain([source.to_owned()]).collect();
    sources.sort();
    Ok(sources)
}

/// Copies `sources` to the temporary directory, and adds a file that sets the stack size. Returns
/// the path of the overlay file, and the names that it gives these files in the source directory.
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
        replacements.push(format!(r#""{name}":"{}""#, escape_json(&copy.to_string_lossy())));
        file_names.push(name);
    }
    let overlay = builder.temp_directory.join("overlay.json");
    fs::write(&overlay, format!(r#"{{"Replace":{{{}}}}}"#, replacements.join(",")))?;
    Ok((overlay, file_names))
}

/// Escapes every character of `text` for a JSON string.
fn escape_json(text: &str) -> String {
    text.encode_utf16().map(|code_unit| format!("\\u{code_unit:04x}")).collect()
}

/// Removes the package name that `go build` prints before the first error. Replaces the error for a
/// wrong package clause in `source`, which would name only the copies.
fn rewrite_error(mut error: BuildError, source: &Path) -> BuildError {
    if let BuildError::Refused { message, .. } = &mut error {
        *message = if message.starts_with(b"found packages ") {
            format!("{}: a solver must declare `package main`", escape_path(source)).into()
        } else {
            message
                .replace("# command-line-arguments\n", "")
                .replace("package command-line-arguments\n", "")
        };
    }
    error
}
