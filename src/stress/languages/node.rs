//! Prepares a JavaScript or TypeScript file for Node.js: checks the syntax, converts TypeScript to
//! JavaScript, and copies the script for each job.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use bstr::{ByteSlice, ByteVec};

use super::{
    Builder, create_judge_executable, quote_json, read_source_text, replace_path, run_in_parallel,
};
use crate::stress::error::BuildError;
use crate::stress::solver::{DirectoryContents, Executable, Language};
use crate::sys;

const PRELOAD_SCRIPT: &str = include_str!("node/preload.cjs");

/// Loads and links the module in its argument and the modules that it imports. None is evaluated,
/// because the first import exits. A missing module is left to fail at run time, as in JavaScript.
const LINK_SCRIPT: &str = r"
const url = JSON.stringify(require('node:url').pathToFileURL(process.argv[1]));
import('data:text/javascript,' + encodeURIComponent(`import 'data:text/javascript,process.exit()'; import ${url}`))
    .catch(error => { if (error.name === 'SyntaxError') throw error; });";

pub(super) fn build_solver(builder: &Builder) -> Result<Executable, BuildError> {
    let extension = builder.source.extension().unwrap_or_default().to_ascii_lowercase();
    let name = Path::new(builder.source.file_name().unwrap_or_default()).with_extension(&extension);
    let source = sys::resolve_path(&builder.source)?;
    let copy = builder.temp_directory.join("script").with_extension(&extension);
    fs::write(&copy, fs::read(&source)?)?;
    // With no `type` in the nearest `package.json`, the script's syntax decides whether it is
    // CommonJS or an ES module.
    fs::write(builder.temp_directory.join("package.json"), "{}")?;
    let preload = builder.temp_directory.join("preload.cjs");
    let [source_json, name_json] = [&source, &name].map(|path| quote_json(&path.to_string_lossy()));
    let constants = format!("const SOURCE = {source_json}, COPY_NAME = {name_json};");
    fs::write(&preload, constants + PRELOAD_SCRIPT)?;

    let (flags, node) = run_in_parallel(
        || match Language::of(&builder.source) {
            Some(Language::TypeScript) => convert_typescript(builder, &source, &preload),
            _ => check_syntax(builder, &copy).map(|()| None),
        },
        || resolve_interpreter(builder),
    );
    let source_map_flag = flags.map_err(remove_stack_trace)?;

    let mut executable = create_judge_executable(node?);
    // `--stack-size` does not resize the stack, so it must be below the actual stack size.
    let stack_kibibytes = get_main_stack_size(builder) / 1024 / 8 * 7;
    executable.args = vec![
        format!("--stack-size={stack_kibibytes}").into(),
        "--disable-warning=ExperimentalWarning".into(),
        "--disable-warning=MODULE_TYPELESS_PACKAGE_JSON".into(),
        "--require".into(),
        preload.into(),
    ];
    executable.args.extend(source_map_flag.map(Into::into));
    executable.args.push(Path::new(".").join(&name).into());
    executable.directory_contents =
        DirectoryContents { links_user_files: false, copies: vec![(name, copy)] };
    Ok(executable)
}

/// Returns the path of `node`. The `node` on `PATH` may be a shim that selects a version by the
/// working directory.
fn resolve_interpreter(builder: &Builder) -> Result<PathBuf, BuildError> {
    let mut node = Command::new("node");
    node.args(["-e", "process.stdout.write(process.execPath)"]);
    Ok(builder.run_tool(node)?.stdout.into_path_buf_lossy())
}

/// Parses the solver's `copy` without running it.
fn check_syntax(builder: &Builder, copy: &Path) -> Result<(), BuildError> {
    let mut node = Command::new("node");
    node.args(["--no-warnings", "--check"]).arg(copy);
    builder.run_tool(node).map(drop).map_err(|error| replace_path(error, copy, &builder.source))
}

/// Converts `source` and its imports to JavaScript, by stripping the types if that gives valid
/// modules, and otherwise with `tsc`. Returns the flag that Node.js needs for the result, if any.
fn convert_typescript(
    builder: &Builder,
    source: &Path,
    preload: &Path,
) -> Result<Option<&'static str>, BuildError> {
    let link_modules = || {
        let mut node = Command::new("node");
        node.env("ONEMOVE_BUILD", "1").args(["--no-warnings", "--require"]).arg(preload);
        node.args(["-e", LINK_SCRIPT]).arg(source);
        builder.run_tool(node).map_err(|error| replace_path(error, source, &builder.source))
    };
    match link_modules() {
        Err(BuildError::Refused { compiler, message })
            if !message.contains_str("ERR_INVALID_TYPESCRIPT_SYNTAX") =>
        {
            match run_tsc(builder, source) {
                Err(BuildError::NoCompiler { source, .. })
                    if source.kind() == io::ErrorKind::NotFound =>
                {
                    let summary =
                        "error: stripping the types is not enough, and tsc is not on PATH\n";
                    Err(BuildError::Refused {
                        compiler,
                        message: [summary.as_bytes(), &message].concat(),
                    })
                }
                result => match result.and_then(|()| link_modules()) {
                    // Only the first message has the source's own line number.
                    Err(BuildError::Refused { message: second_message, .. })
                        if find_syntax_error(&second_message) == find_syntax_error(&message) =>
                    {
                        Err(BuildError::Refused { compiler, message })
                    }
                    result => result.map(|_| Some("--enable-source-maps")),
                },
            }
        }
        result => result.map(|_| None),
    }
}

fn find_syntax_error(message: &[u8]) -> Option<&[u8]> {
    message.lines().find(|line| line.starts_with(b"SyntaxError"))
}

/// Compiles `source` and its imports to the directory in which the preload script looks for them.
/// Like a judge, it ignores the user's `tsconfig.json`.
fn run_tsc(builder: &Builder, source: &Path) -> Result<(), BuildError> {
    // CommonJS has no equivalent of `import.meta` or a top-level `await`.
    let text = read_source_text(source)?;
    let needs_es_module = text.contains("import.meta")
        || text.contains("await ")
        || source.extension().is_some_and(|extension| extension == "mts");
    let module = if needs_es_module { "preserve" } else { "commonjs" };
    let root = source.ancestors().last().unwrap_or(source);
    let [file, root] = [source, root].map(|path| quote_json(&path.to_string_lossy()));
    let project = builder.temp_directory.join("tsconfig.json");
    let options = format!(
        r#""module": "{module}", "target": "es2022", "esModuleInterop": true, "noCheck": true, "types": [],
        "rootDir": {root}, "outDir": "javascript", "inlineSourceMap": true, "sourceRoot": {root}"#
    );
    fs::write(&project, format!(r#"{{"files": [{file}], "compilerOptions": {{{options}}}}}"#))?;
    let mut tsc = Command::new(if cfg!(windows) { "tsc.cmd" } else { "tsc" });
    tsc.arg("--project").arg(project);
    builder.run_tool(tsc).map(drop)
}

/// Removes the stack frames of Node.js itself, which follow a syntax error, and the URL scheme of its
/// location.
fn remove_stack_trace(mut error: BuildError) -> BuildError {
    if let BuildError::Refused { message, .. } = &mut error
        && let Some(error_offset) = message.find("\nSyntaxError")
        && let Some(len) = message[error_offset..].find("\n    at ")
    {
        *message = message[..error_offset + len].replace("file://", "");
    }
    error
}

/// Returns the stack size of the main thread of Node.js, in bytes.
fn get_main_stack_size(builder: &Builder) -> u64 {
    #[cfg(unix)]
    let limit =
        rustix::process::getrlimit(rustix::process::Resource::Stack).current.unwrap_or(u64::MAX);
    // This size is set in the header of `node.exe`.
    #[cfg(windows)]
    let limit = 8 << 20;
    // `--stack-size` overflows at 2 GiB.
    builder.program.get_stack_size().min(limit).min(1 << 30)
}
