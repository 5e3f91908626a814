//! Running child processes in a cross-compiled test. `tests/assert` uses this too.

use std::env;

/// Returns the command prefix that runs this target's binaries in an emulator, such as
/// `qemu-aarch64`, or an empty list for a native build. Cargo applies the prefix to the test
/// binary, but not to its child processes.
pub fn get_emulator_command() -> Vec<String> {
    let variable =
        format!("CARGO_TARGET_{}_UNKNOWN_LINUX_GNU_RUNNER", env::consts::ARCH.to_uppercase());
    let runner = env::var(variable).ok().filter(|_| cfg!(target_os = "linux")).unwrap_or_default();
    runner.split_whitespace().map(String::from).collect()
}
