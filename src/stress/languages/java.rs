//! Builds Java sources with any file, class and package name.
//!
//! `javac` requires a public class to be in a file of the same name, so it compiles a renamed copy
//! of the solver. It finds any other class on the source path, in a file named after the class.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use super::attempts::try_each_option;
use super::java_outline::JavaOutline;
use super::{Builder, create_judge_executable, read_source_text, replace_path};
use crate::stress::error::BuildError;
use crate::stress::solver::{Executable, create_link};

/// The encodings to try for helper files. Every byte is valid in ISO-8859-1.
const ENCODINGS: [&str; 2] = ["UTF-8", "ISO-8859-1"];

const JVM_FLAGS: [&str; 4] = [
    "-DONLINE_JUDGE=true",
    "-XX:-UsePerfData",
    // Java 8 lacks `StackReservedPages`.
    "-XX:+IgnoreUnrecognizedVMOptions",
    // Otherwise a stack overflow inspects every frame, which takes several times the stack's memory.
    "-XX:StackReservedPages=0",
];

/// Makes the JVM collect garbage before it grows the heap. On JDK 25, the serial and parallel
/// collectors first fill the maximum heap, which exceeds the memory limit.
const COLLECTOR_FLAGS: [&str; 2] = ["-XX:+UseG1GC", "-XX:GCTimeRatio=1"];

/// The environment variables from which the JVM reads additional options.
const OPTION_VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

pub(super) fn build_solver(builder: &Builder) -> Result<Executable, BuildError> {
    if env::join_paths([builder.temp_directory]).is_err() {
        return Err(builder.reject_temp_directory("is not valid in a Java class path"));
    }
    let text = read_source_text(&builder.source)?;
    let outline = JavaOutline::from_source(&text);
    let stem = builder.source.file_stem().unwrap_or_default().to_string_lossy();

    let [copy_directory, class_directory, source_path] =
        ["solver", "classes", "sources"].map(|name| builder.temp_directory.join(name));
    fs::create_dir(&copy_directory)?;
    fs::create_dir(&class_directory)?;
    let copy = copy_directory.join(outline.get_file_class(&stem)).with_added_extension("java");
    fs::write(&copy, text)?;
    let (link, link_target) = link_sources(&builder.source, &outline.package, &source_path)?;

    try_each_option(ENCODINGS, |encoding| {
        let mut javac = Command::new("javac");
        javac.arg("-J-XX:TieredStopAtLevel=1");
        javac.args(["-encoding", encoding, "-nowarn", "-sourcepath"]).arg(&source_path);
        javac.arg("-cp").arg(&class_directory).arg("-d").arg(&class_directory).arg(&copy);
        builder.run_tool(javac)
    })
    .map_err(|error| replace_path(error, &copy, &builder.source))
    .map_err(|error| replace_path(error, &link, &link_target))?;

    // The JVM rejects a stack over 1 GiB and a heap of only a few megabytes. The maximum heap fits
    // one array as large as the memory limit, so that the limit is reached before an
    // `OutOfMemoryError`. The initial heap is small, or garbage would fill a fraction of physical
    // memory before the first collection.
    let mebibytes = (builder.program.memory_limit >> 20).max(16);
    let limits = [
        format!("-Xss{}m", (builder.program.get_stack_size() >> 20).min(1024)),
        format!("-Xmx{}m", mebibytes + mebibytes / 4),
        format!("-Xmn{}m", mebibytes / 8),
        format!("-Xms{}m", mebibytes / 8 + 8),
    ];
    let collector_flags = COLLECTOR_FLAGS.into_iter().filter(|_| !has_user_collector());
    let flags = collector_flags.chain(JVM_FLAGS).chain(["-cp"]);
    let args = limits.map(Into::into).into_iter().chain(flags.map(Into::into));
    Ok(Executable {
        args: args.chain([class_directory.into(), outline.get_main_class(&stem).into()]).collect(),
        ..create_judge_executable("java")
    })
}

/// Links the directory of `source`, which declares `package`, into `source_path`. Returns the
/// link and its target.
///
/// A link is needed because the user's directory may contain the path separator, and need not be
/// named after `package`.
fn link_sources(
    source: &Path,
    package: &[String],
    source_path: &Path,
) -> io::Result<(PathBuf, PathBuf)> {
    let mut target = path::absolute(source)?;
    target.pop();
    let mut link = source_path.to_owned();
    if target.ends_with(PathBuf::from_iter(package)) {
        // Link the root of the package tree, so that other packages are visible too.
        package.iter().for_each(|_| _ = target.pop());
    } else {
        link.extend(package);
    }
    fs::create_dir_all(link.with_file_name(""))?;
    // Most solvers need no helper file. If a solver does, `javac` reports the missing class.
    let _ = create_link(&target, &link);
    Ok((link, target))
}

/// Returns whether the environment selects a garbage collector. The JVM rejects two collectors.
fn has_user_collector() -> bool {
    let options = OPTION_VARIABLES.map(|name| env::var(name).unwrap_or_default()).join(" ");
    options
        .split_whitespace()
        .any(|option| option.starts_with("-XX:+Use") && option.ends_with("GC"))
}
