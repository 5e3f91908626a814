//! Solvers that are given as source files, which `onemove` builds.

mod c;
mod cpp;
mod go;
mod header_cache;
mod java;
mod network;
mod node;
mod python;
mod rust;
mod sanitizers;
mod standards;
mod typescript;

use libtest_mimic::Trial;
use serde_json::Value;

use crate::helpers::{assert_exit_code, assert_verdict, parse_report, parse_stdout};
use crate::sandbox::{ProcessOutput, Sandbox};

/// Options for a reproducible search of a few runs.
const SHORT_SEARCH: &str = "--seed 1 --cases 300";

pub fn list_tests() -> Vec<Trial> {
    let modules = [
        c::list_tests,
        cpp::list_tests,
        go::list_tests,
        header_cache::list_tests,
        java::list_tests,
        network::list_tests,
        node::list_tests,
        python::list_tests,
        rust::list_tests,
        sanitizers::list_tests,
        standards::list_tests,
        typescript::list_tests,
    ];
    modules.iter().flat_map(|list_tests| list_tests()).collect()
}

/// Runs `onemove stress --json` with `arguments` on `one.in`: one case, whose answer is 0.
/// `environment` contains shell variable assignments.
fn run_one_case(sandbox: &Sandbox, environment: &str, arguments: &str) -> ProcessOutput {
    sandbox.write_file("one.in", "1\n1\nA1-K\n");
    let options = "--json --input one.in --timeout 10m --shrink-time 1ms";
    sandbox.run_shell(&format!("{environment} onemove stress {options} {arguments}"))
}

/// Returns the report of [`run_one_case`] for a solver that builds.
#[track_caller]
fn judge_one_case(sandbox: &Sandbox, environment: &str, arguments: &str) -> Value {
    parse_report(&run_one_case(sandbox, environment, arguments))
}

/// Asserts that [`run_one_case`] reports a compile error, and returns the report.
#[track_caller]
fn assert_compile_error(sandbox: &Sandbox, environment: &str, arguments: &str) -> Value {
    let output = run_one_case(sandbox, environment, arguments);
    assert_exit_code(&output, 2);
    let report = parse_stdout(&output);
    assert_verdict(&report, "compile_error");
    report
}

/// Installs a version manager's shim for `tool`, which works only in a directory that selects a
/// version. Returns the shell assignment that puts it on `PATH`.
fn install_shim(sandbox: &Sandbox, tool: &str) -> &'static str {
    sandbox.expect_success(&format!(
        r#"touch version; mkdir bin
        printf '#!/bin/sh\n[ -e version ] && exec %s "$@"' "$(command -v {tool})" > bin/{tool}
        chmod +x bin/{tool}"#
    ));
    "PATH=$PWD/bin:$PATH"
}
