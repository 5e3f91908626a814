//! The environment of compilers and solvers. As on a judge, the user's settings for other programs
//! must not change a verdict.

use std::env;
use std::ffi::OsString;
use std::process::Command;

use crate::stress::solver::Executable;

/// The variable that contest judges define, for both the compiler and the solver.
const JUDGE_VARIABLE: (&str, &str) = ("ONLINE_JUDGE", "1");

/// The variables that colour an output even in a pipe. No solver inherits them.
pub(super) const DISPLAY_VARIABLES: [&str; 3] = ["CLICOLOR_FORCE", "FORCE_COLOR", "PYTHON_COLORS"];

/// The variables that change the limits, checks, encodings or target of a language's tools. Only a
/// command inherits them.
const TUNING_VARIABLES: &str = "\
    _JAVA_OPTIONS JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS JDK_JAVAC_OPTIONS \
    NODE_OPTIONS NODE_PRESERVE_SYMLINKS \
    PYTHONDEVMODE PYTHONINSPECT PYTHONINTMAXSTRDIGITS PYTHONIOENCODING PYTHONOPTIMIZE \
    PYTHONTRACEMALLOC PYTHONWARNINGS \
    GO111MODULE GOARCH GODEBUG GOFLAGS GOGC GOMEMLIMIT GOOS GOTRACEBACK \
    RUST_MIN_STACK";

/// The values that keep Go and rustup from downloading modules and toolchains. The user's own
/// values take precedence.
const OFFLINE_DEFAULTS: [(&str, &str); 3] =
    [("GOPROXY", "off"), ("GOTOOLCHAIN", "local"), ("RUSTUP_AUTO_INSTALL", "0")];

/// Sets the environment of the build tool `command`. Keeps the variables that it sets itself.
pub(super) fn configure_tool(command: &mut Command) {
    for name in iter_removed_variables() {
        if command.get_envs().all(|(explicit_name, _)| explicit_name != name) {
            command.env_remove(name);
        }
    }
    for (name, value) in OFFLINE_DEFAULTS {
        if env::var_os(name).is_none_or(|value| value.is_empty()) {
            command.env(name, value);
        }
    }
    // The messages of gcc and its linker are parsed, so they must not be translated.
    command.envs([JUDGE_VARIABLE, ("LANGUAGE", "en")]);
}

/// Returns an optimised build that runs as on a contest judge, in an empty directory.
pub(super) fn create_judge_executable(path: impl Into<OsString>) -> Executable {
    let (name, value) = JUDGE_VARIABLE;
    Executable {
        env: vec![(name, value.into())],
        removed_env: iter_removed_variables().collect(),
        ..Executable::new(path)
    }
}

fn iter_removed_variables() -> impl Iterator<Item = &'static str> {
    TUNING_VARIABLES.split(' ').chain(DISPLAY_VARIABLES)
}
