//! The cache of precompiled headers, which must never change a verdict.
//!
//! The real `bits/stdc++.h` takes seconds to precompile, so most tests replace it with a small one.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use onemove::stress::Toolchain;
use rustix::process::Signal;

use super::{assert_compile_error, judge_one_case, run_one_case};
use crate::helpers::*;
use crate::requirements::{IS_LINUX, can_mount, has_clang_sanitizers, has_gnu_cpp};
use crate::sandbox::{Sandbox, send_signal, wait_for_output, wait_until};

crate::register_tests![
    real_header_is_reused_after_edit if has_gnu_cpp(),
    lines_before_include_take_effect if has_gnu_cpp(),
    changed_flags_compiler_or_header_take_effect if has_gnu_cpp(),
    only_needed_headers_are_created if has_gnu_cpp(),
    clang_gets_no_header if has_clang_sanitizers(),
    concurrent_commands_share_cache if has_gnu_cpp(),
    interrupt_leaves_no_partial_header if has_gnu_cpp(),
    creation_does_not_count_towards_build_timeout if has_gnu_cpp(),
    corrupt_header_is_replaced if has_gnu_cpp(),
    unloadable_header_is_not_a_compile_error if has_gnu_cpp(),
    full_or_read_only_cache_is_not_used if has_gnu_cpp() && can_mount(),
    cache_is_private_and_can_be_disabled if has_gnu_cpp() && IS_LINUX,
    least_recently_used_files_are_evicted if has_gnu_cpp(),
    library_has_no_cache_by_default,
];

const HEADER_DIRECTORY: &str = "cache/precompiled-headers";

/// Selects the cache, the wrapper `logging-c++` and the small header.
const ENVIRONMENT: &str =
    "ONEMOVE_CACHE_DIR=cache CXX='sh logging-c++' CPLUS_INCLUDE_PATH=$PWD/include";

/// A header whose `get_count` returns the correct answer, unless a macro changes it.
const SMALL_HEADER: &str = "#pragma once
extern \"C\" int printf(const char *, ...);
#if defined _GLIBCXX_DEBUG || defined WRONG
inline int get_count() { return 1; }
#else
inline int get_count() { return 0; }
#endif\n";

/// Writes `sol.cpp`, with `prologue` before the include.
fn write_solver(sandbox: &Sandbox, prologue: &str) {
    let main = r#"int main() { printf("Case #1: %d\n", get_count()); }"#;
    sandbox.write_file("sol.cpp", format!("{prologue}\n#include <bits/stdc++.h>\n{main}"));
}

/// Writes the small header, a correct solver, and a compiler wrapper that first runs the shell
/// code `hook`. The wrapper logs each precompiled header that is created or loaded.
fn write_project(sandbox: &Sandbox, hook: &str) {
    write_files(sandbox, "include", &[("bits/stdc++.h", SMALL_HEADER)]);
    write_solver(sandbox, "");
    sandbox.write_file("one.in", "1\n1\nA1-K\n");
    let script = r#"case $* in
        *' -c '*) echo created >> log;;
        *' -I '*) c++ -H -E -fpch-preprocess "$@" 2>&1 | grep -q '^! ' && echo loaded >> log;;
        esac
        exec c++ "$@""#;
    sandbox.write_file("logging-c++", format!("{hook}\n{script}"));
}

/// Tests `sol.cpp` with the additional variables in `assignments`, and asserts its verdict. Returns
/// the numbers of the headers that were created and loaded.
#[track_caller]
fn count_header_uses(sandbox: &Sandbox, assignments: &str, verdict: &str) -> [usize; 2] {
    sandbox.write_file("log", "");
    let report = judge_one_case(sandbox, &format!("{ENVIRONMENT} {assignments}"), "sol.cpp");
    assert_verdict(&report, verdict);
    assert_eq!(report["coverage"]["checked_build"], "used", "{report}");
    ["created", "loaded"].map(|event| sandbox.read_file("log").matches(event).count())
}

fn real_header_is_reused_after_edit(sandbox: &Sandbox) {
    write_project(sandbox, "");
    for (index, verdict, created_count) in [(0, "passed", 2), (1, "crash", 0)] {
        let main = format!(
            r#"int main() {{ std::vector<int> counts(2); counts.pop_back(); std::cout << "Case #1: " << counts[{index}]; }}"#
        );
        sandbox.write_file("sol.cpp", "#include<bits/stdc++.h>\n".repeat(2) + &main);
        assert_eq!(count_header_uses(sandbox, "CPLUS_INCLUDE_PATH=", verdict), [created_count, 2]);
    }
}

fn lines_before_include_take_effect(sandbox: &Sandbox) {
    write_project(sandbox, "");
    for (prologue, verdict, expected_uses) in [
        ("", "passed", [2, 2]),
        ("#define UNRELATED", "passed", [0, 2]),
        ("#define WRONG", "wrong_answer", [0, 0]),
        ("#define _GLIBCXX_DEBUG", "wrong_answer", [0, 0]),
        ("#pragma GCC optimize(\"O3\")", "passed", [0, 0]),
    ] {
        write_solver(sandbox, prologue);
        assert_eq!(count_header_uses(sandbox, "", verdict), expected_uses, "{prologue}");
    }
}

fn changed_flags_compiler_or_header_take_effect(sandbox: &Sandbox) {
    write_project(sandbox, "");
    assert_eq!(count_header_uses(sandbox, "", "passed"), [2, 2]);
    assert_eq!(count_header_uses(sandbox, "CXXFLAGS='-DWRONG -lm'", "wrong_answer"), [2, 2]);
    sandbox.write_file("debug.h", "#include <bits/stdc++.h>\nint debug_level;");
    assert_eq!(count_header_uses(sandbox, "CXXFLAGS='-include debug.h'", "passed"), [0, 0]);

    write_project(sandbox, r#"set -- -fwrapv "$@""#);
    assert_eq!(count_header_uses(sandbox, "", "passed"), [2, 2]);
    sandbox.write_file("include/bits/stdc++.h", SMALL_HEADER.replace("return 0", "return 2"));
    assert_eq!(count_header_uses(sandbox, "", "wrong_answer"), [2, 2]);
}

fn only_needed_headers_are_created(sandbox: &Sandbox) {
    write_project(sandbox, "");
    sandbox.write_file("sol.cpp", "// #include <bits/stdc++.h>\nint main() {}");
    assert_eq!(count_header_uses(sandbox, "", "malformed_output"), [0, 0]);
    assert_eq!(sandbox.resolve_path("cache").try_exists().ok(), Some(false));

    write_solver(sandbox, "#error for every standard");
    assert_compile_error(sandbox, ENVIRONMENT, "sol.cpp");
    assert_eq!(sandbox.list_directory(HEADER_DIRECTORY).len(), 2);

    write_solver(sandbox, "#if __cplusplus != 201103L\n#error\n#endif");
    assert_eq!(count_header_uses(sandbox, "", "passed")[0], 2);
    assert_eq!(count_header_uses(sandbox, "", "passed"), [0, 4]);
}

fn clang_gets_no_header(sandbox: &Sandbox) {
    write_project(sandbox, "");
    count_header_uses(sandbox, "CXX=clang++", "passed");
    assert_eq!(sandbox.list_directory(HEADER_DIRECTORY), [""; 0]);
}

/// No compiler creates its header until all four have started.
fn concurrent_commands_share_cache(sandbox: &Sandbox) {
    let barrier = "echo >> started; until [ $(wc -l < started) -ge 4 ]; do sleep 0.05; done";
    write_project(sandbox, &format!("case $* in *' -c '*) {barrier};; esac"));
    let command = format!("{ENVIRONMENT} onemove stress --input one.in sol.cpp");
    for child in [sandbox.spawn_shell(&command), sandbox.spawn_shell(&command)] {
        assert_exit_code(&wait_for_output(child), 0);
    }
    assert_eq!(count_header_uses(sandbox, "", "passed"), [0, 2]);
}

fn interrupt_leaves_no_partial_header(sandbox: &Sandbox) {
    let hang = "for output; do :; done; echo gpch > $output; touch hanging; exec sleep 600";
    write_project(sandbox, &format!("case $* in *' -c '*) {hang};; esac"));
    let command = format!("{ENVIRONMENT} exec onemove stress --build-timeout 10m sol.cpp");
    let child = sandbox.spawn_shell(&command);
    wait_until(|| sandbox.resolve_path("hanging").exists());
    send_signal(&child, Signal::INT);
    assert_exit_code(&wait_for_output(child), 2);
    assert_eq!(sandbox.list_directory(HEADER_DIRECTORY), [""; 0]);

    write_project(sandbox, "");
    assert_eq!(count_header_uses(sandbox, "", "passed"), [2, 2]);
}

fn creation_does_not_count_towards_build_timeout(_: &Sandbox) {
    retry_with_longer_timeout(1000, |sandbox, timeout_ms| {
        write_project(sandbox, "case $* in *' -c '*) touch hanging; exec sleep 600;; esac");
        let arguments = format!("--build-timeout {timeout_ms}ms sol.cpp");
        let output = run_one_case(sandbox, ENVIRONMENT, &arguments);
        if sandbox.resolve_path("hanging").exists() && output.exit_code == Some(0) {
            Attempt::Passed
        } else {
            Attempt::TimeoutTooShort
        }
    });
}

fn corrupt_header_is_replaced(sandbox: &Sandbox) {
    write_project(sandbox, "");
    count_header_uses(sandbox, "", "passed");
    let corruptions: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes.truncate(bytes.len() / 2), |bytes| bytes[50_000..].fill(0), Vec::clear];
    for corrupt_file in corruptions {
        for name in sandbox.list_directory(HEADER_DIRECTORY) {
            let path = sandbox.resolve_path(HEADER_DIRECTORY).join(name);
            let mut bytes = fs::read(&path).unwrap();
            corrupt_file(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(count_header_uses(sandbox, "", "passed"), [2, 2]);
        assert_eq!(sandbox.list_directory(HEADER_DIRECTORY).len(), 2);
    }
}

fn unloadable_header_is_not_a_compile_error(sandbox: &Sandbox) {
    write_project(
        sandbox,
        "case $* in *' -I '*) echo 'fatal error: had to relocate PCH'; exit 1;; esac",
    );
    let report = judge_one_case(sandbox, ENVIRONMENT, "sol.cpp");
    assert_verdict(&report, "passed");
    assert_eq!(report["standard"], "gnu++17");
}

fn full_or_read_only_cache_is_not_used(sandbox: &Sandbox) {
    write_project(sandbox, "");
    sandbox.expect_success(&format!("mkdir -p {HEADER_DIRECTORY}; touch log"));
    for options in ["size=4k", "ro,size=2g"] {
        let mount = format!("mount -t tmpfs -o mode=700,{options} none {HEADER_DIRECTORY}");
        let script = format!("{mount} && onemove stress --input one.in sol.cpp");
        sandbox.expect_success(&format!(
            "{ENVIRONMENT} unshare --map-root-user --mount sh -c '{script}'"
        ));
        assert_eq!(sandbox.read_file("log"), "");
    }
}

fn cache_is_private_and_can_be_disabled(sandbox: &Sandbox) {
    write_project(sandbox, "");
    let default_location = "XDG_CACHE_HOME=$PWD/home ONEMOVE_CACHE_DIR=";
    assert_eq!(count_header_uses(sandbox, &format!("{default_location}off"), "passed"), [0, 0]);
    assert_eq!(count_header_uses(sandbox, default_location, "passed"), [2, 2]);
    let directory = sandbox.resolve_path("home/onemove/precompiled-headers");
    assert_eq!(directory.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    fs::set_permissions(directory, PermissionsExt::from_mode(0o777)).unwrap();
    assert_eq!(count_header_uses(sandbox, default_location, "passed"), [0, 0]);
}

fn least_recently_used_files_are_evicted(sandbox: &Sandbox) {
    write_project(sandbox, "");
    count_header_uses(sandbox, "", "passed");
    sandbox.expect_success(&format!("touch -t 200001010000 {HEADER_DIRECTORY}/*"));
    // A sparse file that fills the cache, and is newer than the headers until they are used.
    let filler = sandbox.resolve_path(HEADER_DIRECTORY).join("filler");
    let file = File::create(&filler).unwrap();
    file.set_len(1_000_000_000).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_hours(1)).unwrap();
    assert_eq!(count_header_uses(sandbox, "", "passed"), [0, 2]);
    assert_eq!(count_header_uses(sandbox, "CXXFLAGS=-DOTHER", "passed"), [2, 2]);
    assert_eq!(filler.try_exists().ok(), Some(false));
    assert_eq!(sandbox.list_directory(HEADER_DIRECTORY).len(), 4);
}

fn library_has_no_cache_by_default(_: &Sandbox) {
    assert_eq!(Toolchain::default().cache_directory, None);
}
