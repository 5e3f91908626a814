//! Conditions for `register_tests!`: the platforms and tools that a test requires.

use crate::sandbox::{self, Sandbox};

pub const IS_LINUX: bool = cfg!(target_os = "linux");

/// Returns whether the tests run under qemu, which does not apply stack limits, and which reports
/// a missing executable only through an exit code.
pub fn is_emulated() -> bool {
    !sandbox::get_emulator_command().is_empty()
}

pub fn has_c_sanitizers() -> bool {
    can_run_empty_program("cc -x c -fsanitize=address,undefined")
}

pub fn has_cpp_sanitizers() -> bool {
    can_run_empty_program("c++ -x c++ -fsanitize=address,undefined")
}

pub fn has_clang_sanitizers() -> bool {
    can_run_empty_program("clang++ -x c++ -fsanitize=address,undefined")
}

/// Returns whether `cc` is gcc 12 or later on Linux, with AddressSanitizer.
pub fn has_gcc_12() -> bool {
    IS_LINUX
        && is_available("cc -v 2>&1 | grep -q '^gcc'")
        && can_run_empty_program(
            "cc -x c -fsanitize=address -ftrivial-auto-var-init=pattern -no-pie",
        )
}

/// Returns whether `c++` is gcc, with sanitizers.
pub fn has_gnu_cpp() -> bool {
    is_available("c++ -v 2>&1 | grep -q '^gcc'") && has_cpp_sanitizers()
}

pub fn has_java() -> bool {
    is_available("javac -version")
}

/// Returns whether `javac` accepts compact source files, as it does since JDK 25.
///
/// Debian 12 has no such JDK, so it is optional even in CI.
pub fn has_compact_java_sources() -> bool {
    let probe = "echo 'void main() {}' > A.java && javac A.java";
    Sandbox::new().run_shell(probe).exit_code == Some(0)
}

pub fn has_go() -> bool {
    is_available("go version")
}

pub fn has_node() -> bool {
    is_available("node -e 'process.exit(parseInt(process.versions.node) >= 26 ? 0 : 1)'")
}

pub fn has_tsc() -> bool {
    has_node() && is_available("tsc --version")
}

/// Returns whether `rustc` is rustup's proxy. That is optional even in CI.
pub fn has_rustup() -> bool {
    Sandbox::new().run_shell("RUSTUP_TOOLCHAIN=absent rustc -V").stderr.contains("absent")
}

/// Returns whether a test can mount a file system in a namespace of its own.
pub fn can_mount() -> bool {
    IS_LINUX && is_available("unshare --map-root-user --mount mount -t tmpfs none .")
}

pub fn has_python() -> bool {
    is_available("python3 -V")
}

/// Returns whether util-linux's `script` is available to provide a pseudoterminal.
pub fn has_script_command() -> bool {
    IS_LINUX && is_available("script -V")
}

fn can_run_empty_program(compiler: &str) -> bool {
    is_available(&format!("echo 'int main() {{}}' | {compiler} - && ./a.out"))
}

/// Returns whether the shell command `probe` succeeds. Always true if `ONEMOVE_SKIP_NO_TEST` is set,
/// so that a missing tool fails its tests in CI.
fn is_available(probe: &str) -> bool {
    !Sandbox::new().is_tool_missing(probe)
}
