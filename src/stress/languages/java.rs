//! Builds Java sources with any file, class and package name.
//!
//! `javac` requires a public class to be in a file of the same name, so it compiles a renamed copy
//! of the solver.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use bstr::ByteSlice;

use super::java_outline::JavaOutline;
use super::{Builder, create_judge_executable, read_source_text, replace_path, run_in_parallel};
use crate::stress::error::BuildError;
use crate::stress::solver::{Executable, create_link};

const JVM_FLAGS: [&str; 8] = [
    "-DONLINE_JUDGE=true",
    // In some locales, `printf` prints other digits.
    "-Duser.language=en",
    "-Duser.country=US",
    "-XX:-UsePerfData",
    // Java 8 lacks `StackReservedPages`.
    "-XX:+IgnoreUnrecognizedVMOptions",
    // Otherwise a stack overflow inspects every frame, which takes several times the stack's memory.
    "-XX:StackReservedPages=0",
    // Collect garbage before growing the heap. On JDK 25, the serial and parallel collectors first
    // fill the maximum heap, which exceeds the memory limit.
    "-XX:+UseG1GC",
    "-XX:GCTimeRatio=1",
];

/// The flags for a quick start of `javac`, and for untranslated messages.
const JAVAC_FLAGS: [&str; 5] = [
    "-J-XX:TieredStopAtLevel=1",
    "-J-XX:+UseSerialGC",
    "-J-Duser.language=en",
    "-proc:none",
    "-nowarn",
];

pub(super) fn build_solver(builder: &Builder) -> Result<Executable, BuildError> {
    if env::join_paths([builder.temp_directory]).is_err() {
        return Err(builder.reject_temp_directory("is not valid in a Java class path"));
    }
    let text = read_source_text(&builder.source)?;
    let outline = JavaOutline::from_source(&text);
    if !outline.has_main() {
        return Err(BuildError::NoEntryPoint);
    }
    let stem = builder.source.file_stem().unwrap_or_default().to_string_lossy();

    let [copy_directory, class_directory] =
        ["solver", "classes"].map(|name| builder.temp_directory.join(name));
    fs::create_dir(&copy_directory)?;
    fs::create_dir(&class_directory)?;
    let copy = copy_directory.join(outline.get_file_class(&stem)).with_added_extension("java");
    fs::write(&copy, text)?;
    let (compilation, java) = run_in_parallel(
        || compile_classes(builder, &copy, &outline.package, &class_directory),
        || resolve_interpreter(builder),
    );
    compilation.map_err(|error| replace_path(error, &copy, &builder.source))?;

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
    let flags = JVM_FLAGS.into_iter().chain(["-cp"]);
    let args = limits.map(Into::into).into_iter().chain(flags.map(Into::into));
    Ok(Executable {
        args: args.chain([class_directory.into(), outline.get_main_class(&stem).into()]).collect(),
        ..create_judge_executable(java?)
    })
}

/// Compiles the solver's `copy` alone. If that fails, lets `javac` find other classes among the
/// solver's neighbours, each in a file of its own name.
fn compile_classes(
    builder: &Builder,
    copy: &Path,
    package: &[String],
    class_directory: &Path,
) -> Result<(), BuildError> {
    let source_path = builder.temp_directory.join("sources");
    let compile = |encoding| {
        let mut javac = Command::new("javac");
        javac.args(JAVAC_FLAGS).args(["-encoding", encoding, "-sourcepath"]).arg(&source_path);
        javac.arg("-cp").arg(class_directory).arg("-d").arg(class_directory).arg(copy);
        builder.run_tool(javac).map(drop)
    };
    let result = compile("UTF-8");
    let Err(BuildError::Refused { .. }) = result else { return result };

    let (link_directory, directory) = link_neighbours(&builder.source, package, &source_path)?;
    match compile("UTF-8") {
        // Every byte is valid in ISO-8859-1.
        Err(BuildError::Refused { message, .. }) if message.contains_str("unmappable") => {
            compile("ISO-8859-1")
        }
        result => result,
    }
    .map_err(|error| replace_path(error, &link_directory, &directory))
}

/// Links the neighbours of `source`, which declares `package`, into `source_path`. Returns the
/// directory of the links and the directory of their targets.
///
/// Links are needed because the user's directory may contain the path separator, need not be named
/// after `package`, and may contain a `module-info.java`, which puts `javac` in module mode.
fn link_neighbours(
    source: &Path,
    package: &[String],
    source_path: &Path,
) -> io::Result<(PathBuf, PathBuf)> {
    let mut directory = path::absolute(source)?;
    directory.pop();
    let mut link_directory = source_path.to_owned();
    if directory.ends_with(PathBuf::from_iter(package)) {
        // Link the root of the package tree, so that other packages are visible too.
        package.iter().for_each(|_| _ = directory.pop());
    } else {
        link_directory.extend(package);
    }
    fs::create_dir_all(&link_directory)?;
    // If a link that the solver needs cannot be created, `javac` reports the missing class.
    for entry in fs::read_dir(&directory).into_iter().flatten().flatten() {
        if entry.file_name() != "module-info.java" {
            let _ = create_link(&entry.path(), &link_directory.join(entry.file_name()));
        }
    }
    Ok((link_directory, directory))
}

/// Returns the path of `java`. The `java` on `PATH` may be a shim that selects a version by the
/// working directory.
fn resolve_interpreter(builder: &Builder) -> Result<PathBuf, BuildError> {
    let mut java = Command::new("java");
    java.args(["-XshowSettings:properties", "-version"]);
    let settings = builder.run_tool(java)?.stderr;
    let home = settings.lines().find_map(|line| line.trim_ascii().strip_prefix(b"java.home = "));
    let directory = home.map(|home| home.to_path_lossy().join("bin"));
    Ok(directory.filter(|directory| directory.is_dir()).unwrap_or_default().join("java"))
}
