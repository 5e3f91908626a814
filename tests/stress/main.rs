//! End-to-end tests of `onemove stress` on real processes.
//!
//! This binary is also its own fixture: with `--solver MODE` or `--faulty-solver BUGS` it is the
//! solver under test, and with `--compiler` it is a mock C compiler.

#![cfg_attr(not(unix), expect(dead_code, reason = "many helpers are only for shell scripts"))]

mod fixtures;
mod helpers;
#[path = "../cli/registration.rs"]
mod registration;
mod requirements;
#[expect(dead_code, reason = "shared with tests/cli")]
#[path = "../cli/sandbox.rs"]
mod sandbox;

mod known_bugs;
mod portable;

// These tests run shell scripts.
#[cfg(unix)]
mod both_builds;
#[cfg(unix)]
mod builds;
#[cfg(unix)]
mod command_line;
#[cfg(unix)]
mod corpus;
#[cfg(unix)]
mod crash_causes;
#[cfg(unix)]
mod discovery;
#[cfg(unix)]
mod helper_files;
#[cfg(unix)]
mod keep_going;
#[cfg(unix)]
mod limits;
#[cfg(unix)]
mod named_files;
#[cfg(unix)]
mod processes;
#[cfg(unix)]
mod reports;
#[cfg(unix)]
mod resume;
#[cfg(unix)]
mod screening;
#[cfg(unix)]
mod search;
#[cfg(unix)]
mod shrinking;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod skipped_files;
#[cfg(unix)]
mod solver_lists;
#[cfg(unix)]
mod streams;
#[cfg(unix)]
mod swarm;
#[cfg(unix)]
mod table;

use libtest_mimic::{Arguments, Trial};

use fixtures::{faulty_solver, mock_compiler, mock_solver};
use sandbox::Sandbox;

fn main() {
    let args: Vec<String> = std::env::args().collect();
    if let [_, flag, mode] = &args[..]
        && flag == "--solver"
    {
        return mock_solver::main(mode);
    } else if let [_, flag, bugs] = &args[..]
        && flag == "--faulty-solver"
    {
        return faulty_solver::main(bugs);
    } else if args.get(1).is_some_and(|flag| flag == "--compiler") {
        return mock_compiler::main(&args);
    } else if let Some(mode) = mock_compiler::read_compiled_mode() {
        return mock_solver::main(&mode);
    }

    let mut tests = known_bugs::list_tests();
    tests.extend(portable::list_tests());
    #[cfg(unix)]
    for list_tests in [
        both_builds::list_tests,
        builds::list_tests,
        command_line::list_tests,
        corpus::list_tests,
        crash_causes::list_tests,
        discovery::list_tests,
        helper_files::list_tests,
        keep_going::list_tests,
        limits::list_tests,
        named_files::list_tests,
        processes::list_tests,
        reports::list_tests,
        resume::list_tests,
        screening::list_tests,
        search::list_tests,
        shrinking::list_tests,
        signals::list_tests,
        skipped_files::list_tests,
        solver_lists::list_tests,
        streams::list_tests,
        swarm::list_tests,
        table::list_tests,
    ] {
        tests.extend(list_tests());
    }
    libtest_mimic::run(&Arguments::from_args(), tests).exit();
}

/// Returns a test called `name` that runs `body` in a new sandbox.
fn create_test(name: &str, body: impl FnOnce(&Sandbox) + Send + 'static) -> Trial {
    registration::create_test(name, || body(&Sandbox::new()))
}
