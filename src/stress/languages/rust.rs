//! Builds Rust sources.
//!
//! With `rustc -O`, integer overflow wraps, and solvers rely on that. So the build with overflow
//! checks never affects the verdict. It only explains a failure of the optimised build.

use std::path::{self, Path};

use bstr::ByteSlice;

use super::attempts::try_each_standard;
use super::{Builder, StackFlag, create_command, run_in_parallel};
use crate::stress::error::BuildError;
use crate::stress::report::Build;
use crate::stress::solver::{Builds, Executable};

/// Newest first: 2024 drops temporaries earlier, so its code can compile as 2021 and then panic.
const EDITIONS: [&str; 3] = ["2024", "2021", "2015"];

pub(super) fn build_solver(builder: &Builder) -> Result<Builds<Executable>, BuildError> {
    match build_in_directory(builder, ".".as_ref(), &builder.source) {
        // A `rust-toolchain.toml` applies to the current directory, but a judge has no such file.
        Err(BuildError::Refused { message, .. }) if message.contains_str("is not installed") => {
            build_in_directory(builder, builder.temp_directory, &path::absolute(&builder.source)?)
        }
        result => result,
    }
}

/// Builds `source` with the toolchain that rustup selects in `directory`.
fn build_in_directory(
    builder: &Builder,
    directory: &Path,
    source: &Path,
) -> Result<Builds<Executable>, BuildError> {
    let rustc = ["rustc".into()];
    let stack_argument = builder.get_stack_flag(&rustc).map(|flag| {
        let (StackFlag::Gnu(flag) | StackFlag::Msvc(flag)) = flag;
        format!("-Clink-arg={flag}")
    });
    let standards = EDITIONS.map(|edition| (format!("Rust {edition}"), edition));
    try_each_standard(builder.config, standards, |edition| {
        let compile = |flags: &[&str], name| {
            let mut compiler = create_command(&rustc);
            compiler.args(["--crate-name=solver", "--cfg=ONLINE_JUDGE", "-Awarnings"]);
            compiler.args(["--edition", edition]).args(flags).args(&stack_argument);
            compiler.arg(source).current_dir(directory);
            builder.compile_executable(compiler, name, &[])
        };
        let (optimised, overflow_checked) = run_in_parallel(
            || compile(&["-O"], "optimised"),
            || compile(&["-Copt-level=1", "-Coverflow-checks"], "overflow-checks"),
        );
        let diagnostic = overflow_checked
            .ok()
            .map(|overflow_checked| Executable { build: Build::Checked, ..overflow_checked });
        Ok(Builds { diagnostic, ..Builds::from_optimised(optimised?) })
    })
}
