//! End-to-end tests of the `onemove` binary.
//!
//! They run under libtest-mimic, which can mark a test as ignored at run time. Each module lists
//! its tests in `register_tests!`. A test that uses `sh` runs only on Unix.

mod assertions;
mod registration;
#[cfg_attr(not(unix), expect(dead_code, reason = "some helpers are used only by Unix tests"))]
mod sandbox;

#[cfg(target_os = "linux")]
mod atomic_commit;
#[cfg(unix)]
mod broken_pipe;
mod check;
mod check_directory;
#[cfg(unix)]
mod check_pipes;
#[cfg(unix)]
mod compression;
#[cfg(unix)]
mod docs;
#[cfg(target_os = "linux")]
mod exfat;
#[cfg(unix)]
mod fifos;
mod generate;
mod help;
mod invalid_inputs;
#[cfg(unix)]
mod modified_inputs;
mod multiple_inputs;
mod outputs;
#[cfg(unix)]
mod resume;
mod show;
#[cfg(unix)]
mod signals;
mod smoke;
mod solve;
#[cfg(unix)]
mod solve_directory;
#[cfg(unix)]
mod split;
#[cfg(target_os = "linux")]
mod thread_limit;

use libtest_mimic::Arguments;

use registration::create_test;

fn main() {
    let suites = [
        #[cfg(target_os = "linux")]
        atomic_commit::list_tests(),
        #[cfg(unix)]
        broken_pipe::list_tests(),
        check::list_tests(),
        check_directory::list_tests(),
        #[cfg(unix)]
        check_pipes::list_tests(),
        #[cfg(unix)]
        compression::list_tests(),
        #[cfg(unix)]
        docs::list_tests(),
        #[cfg(target_os = "linux")]
        exfat::list_tests(),
        #[cfg(unix)]
        fifos::list_tests(),
        generate::list_tests(),
        help::list_tests(),
        invalid_inputs::list_tests(),
        #[cfg(unix)]
        modified_inputs::list_tests(),
        multiple_inputs::list_tests(),
        outputs::list_tests(),
        #[cfg(unix)]
        resume::list_tests(),
        show::list_tests(),
        #[cfg(unix)]
        signals::list_tests(),
        smoke::list_tests(),
        solve::list_tests(),
        #[cfg(unix)]
        solve_directory::list_tests(),
        #[cfg(unix)]
        split::list_tests(),
        #[cfg(target_os = "linux")]
        thread_limit::list_tests(),
    ];
    libtest_mimic::run(&Arguments::from_args(), suites.into_iter().flatten().collect()).exit();
}

/// Returns whether the shell command `probe` succeeds, or `true` if `ONEMOVE_SKIP_NO_TEST` is set.
#[cfg(unix)]
fn has_tool(probe: &str) -> bool {
    !sandbox::Sandbox::new().is_tool_missing(probe)
}

/// Returns whether the binary under test runs in an emulator.
fn is_emulated() -> bool {
    !sandbox::get_emulator_command().is_empty()
}
