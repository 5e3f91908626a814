//! Prepares a JavaScript or TypeScript file for Node.js: checks the syntax, and copies the script
//! for each job.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::{ByteSlice, ByteVec};

use super::{Builder, create_judge_executable, replace_path};
use crate::stress::error::BuildError;
use crate::stress::solver::{DirectoryContents, Executable, Language};
use crate::sys;

/// Replaces the TypeScript file in its argument with JavaScript that has the same line and column
/// numbers. `node --check` does not accept types.
const STRIP_TYPES_SCRIPT: &str = r"
const fs = require('node:fs'), path = process.argv[1];
try {
    fs.writeFileSync(path, require('node:module').stripTypeScriptTypes(fs.readFileSync(path, 'utf8')));
} catch (error) {
    console.error(error.stack.replace(/^(?=:\d)/, () => path));
    process.exitCode = 1;
}";

/// Resolves the imports of the solver's copy relative to the source directory, including a path
/// derived from `__dirname` or `import.meta.url`. As with `tsc`, `./lib` or `./lib.js` in a
/// TypeScript file resolves to `lib.ts`.
///
/// Node.js runs a copy because a script may open files next to itself, and must not overwrite the
/// user's files.
const PRELOAD_SCRIPT: &str = r"
const { createRequire, isBuiltin, registerHooks } = require('node:module');
const { fileURLToPath, pathToFileURL } = require('node:url');
const fs = require('node:fs'), path = require('node:path');
const source = process.env.ONEMOVE_SOURCE, copy = path.resolve(path.basename(source));
const [sourceURL, copyURL] = [source, copy].map(file => pathToFileURL(file).href);
function findTypeScriptModule(specifier, parentURL) {
    if (!/^\.\.?(\/|$)/.test(specifier) || !/\.[cm]?ts$/.test(parentURL)) return;
    return [specifier.replace(/\.([cm]?)js$/, '.$1ts'), specifier + '.ts', specifier + '/index.ts']
        .find(name => name.endsWith('ts') && fs.statSync(new URL(name, parentURL), { throwIfNoEntry: false })?.isFile());
}
registerHooks({
    resolve(specifier, context, resolveNext) {
        const parentURL = context.parentURL === copyURL ? sourceURL : context.parentURL;
        specifier = findTypeScriptModule(specifier, parentURL) ?? specifier;
        if (context.parentURL !== copyURL || isBuiltin(specifier)) return resolveNext(specifier, context);
        const isRequire = context.conditions.includes('require');
        const file = specifier.startsWith('file:') ? fileURLToPath(specifier) : specifier;
        if (file.startsWith(__dirname)) {
            const original = path.resolve(source, path.relative(copy, file));
            specifier = isRequire ? original : pathToFileURL(original).href;
        }
        // The resolver of `require` ignores `parentURL`.
        if (isRequire) specifier = createRequire(source).resolve(specifier);
        return resolveNext(specifier, { ...context, parentURL });
    },
});";

pub(super) fn build_solver(builder: &Builder) -> Result<Executable, BuildError> {
    let extension = builder.source.extension().unwrap_or_default().to_ascii_lowercase();
    let name = Path::new(builder.source.file_name().unwrap_or_default()).with_extension(&extension);
    let copy = builder.temp_directory.join("script").with_extension(&extension);
    let javascript_extension = extension.to_string_lossy().replace("ts", "js");
    let checked_copy = builder.temp_directory.join("check").with_extension(javascript_extension);
    let text = fs::read(&builder.source)?;
    fs::write(&copy, &text)?;
    fs::write(&checked_copy, &text)?;
    // With no `type` in the nearest `package.json`, the script's syntax decides whether it is
    // CommonJS or an ES module.
    fs::write(builder.temp_directory.join("package.json"), "{}")?;
    let preload = builder.temp_directory.join("preload.cjs");
    fs::write(&preload, PRELOAD_SCRIPT)?;

    let node = resolve_interpreter(builder)?;
    check_syntax(builder, &node, &checked_copy)
        .map_err(|error| remove_stack_trace(replace_path(error, &checked_copy, &builder.source)))?;

    let mut executable = create_judge_executable(node);
    let source = sys::resolve_path(&builder.source)?.with_file_name(&name);
    executable.env.push(("ONEMOVE_SOURCE", source.into()));
    // `--stack-size` does not resize the stack, so it must be below the actual stack size.
    let stack_kibibytes = get_main_stack_size(builder) / 1024 / 8 * 7;
    executable.args = vec![
        format!("--stack-size={stack_kibibytes}").into(),
        "--disable-warning=ExperimentalWarning".into(),
        "--disable-warning=MODULE_TYPELESS_PACKAGE_JSON".into(),
        "--require".into(),
        preload.into(),
        Path::new(".").join(&name).into(),
    ];
    executable.directory_contents =
        DirectoryContents { links_user_files: false, copies: vec![(name, copy)] };
    Ok(executable)
}

/// Returns the path of `node`. The `node` on `PATH` may be a shim that selects a version by the
/// working directory.
fn resolve_interpreter(builder: &Builder) -> Result<PathBuf, BuildError> {
    let mut node = Command::new("node");
    node.args(["-e", "process.stdout.write(process.execPath)"]);
    Ok(builder.run_tool(node)?.into_path_buf_lossy())
}

/// Parses `script` without running it. If the solver is TypeScript, first strips the types from
/// `script` in place.
fn check_syntax(builder: &Builder, node: &Path, script: &Path) -> Result<(), BuildError> {
    let run_node = |args: &[&str]| {
        let mut command = Command::new(node);
        command.arg("--no-warnings").args(args).arg(script);
        builder.run_tool(command).map(drop)
    };
    if Language::of(&builder.source) == Some(Language::TypeScript) {
        run_node(&["-e", STRIP_TYPES_SCRIPT])?;
    }
    run_node(&["--check"])
}

/// Removes the stack frames of Node.js itself, which follow a syntax error.
fn remove_stack_trace(mut error: BuildError) -> BuildError {
    if let BuildError::Refused { message, .. } = &mut error
        && let Some(error_offset) = message.find("\nSyntaxError")
        && let Some(len) = message[error_offset..].find("\n    at ")
    {
        message.truncate(error_offset + len);
    }
    error
}

/// Returns the stack size of the main thread of Node.js, in bytes.
fn get_main_stack_size(builder: &Builder) -> u64 {
    #[cfg(unix)]
    let limit = rustix::process::getrlimit(rustix::process::Resource::Stack).current;
    // This size is set in the header of `node.exe`.
    #[cfg(windows)]
    let limit = Some(8 << 20);
    // `--stack-size` overflows at 2 GiB.
    builder.program.get_stack_size().min(limit.unwrap_or(u64::MAX)).min(1 << 30)
}
