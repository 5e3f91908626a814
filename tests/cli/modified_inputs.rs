//! Inputs that another process modifies while `onemove` reads them.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};

use crate::assertions::{assert_contains, assert_ends_with};
use crate::sandbox::{Sandbox, wait_for_output};

crate::register_tests![
    solve_and_extract_report_modification,
    check_and_stress_report_modification,
    modification_leaves_compressed_output_unterminated,
    replacing_input_by_rename_is_not_an_error,
    truncation_of_mapped_input_is_reported,
];

const MODIFIED_MESSAGE: &str = "modified while";

/// Returns a sandbox whose `long.in` has an old mtime, so that any write changes the mtime.
fn create_sandbox_with_old_input() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_large_input("long.in");
    sandbox.expect_success("touch -t 202001010000 long.in");
    sandbox
}

fn solve_and_extract_report_modification() {
    for arguments in
        ["solve long.in", "solve --no-mmap long.in", "solve < long.in", "extract long.in"]
    {
        // Changes the kind of the last piece, or appends a blank line. The input stays valid.
        for (position, text) in [(SeekFrom::End(-2), "Q"), (SeekFrom::End(0), "\n")] {
            let sandbox = create_sandbox_with_old_input();
            let mut child = sandbox.spawn_shell(&format!("exec onemove {arguments} -j 1"));
            // The first chunk's output exceeds the pipe's capacity, so the process blocks on it.
            child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
            let mut file =
                File::options().write(true).open(sandbox.resolve_path("long.in")).unwrap();
            file.seek(position).unwrap();
            file.write_all(text.as_bytes()).unwrap();
            drop(file);
            let output = wait_for_output(child);
            assert_eq!(output.exit_code, Some(2), "{arguments}: {}", output.stderr);
            assert_contains(&output.stderr, MODIFIED_MESSAGE);
        }
    }
}

fn check_and_stress_report_modification() {
    // The first 3 MB exceed the pipe's capacity, so `check` has opened its files before the
    // modification. The rest follows it, so `check` has not finished reading them.
    let build_check_script = |piped_file, modified_file, arguments| {
        format!(
            "onemove solve long.in > ans; \
            (head -c 3000000 {piped_file}; echo >> {modified_file}; tail -c +3000001 {piped_file}) \
            | onemove check {arguments}"
        )
    };
    for script in [
        &build_check_script("ans", "long.in", "long.in -"),
        &build_check_script("long.in", "ans", "-j 2 - ans"),
        "onemove stress --cases 1 --timeout 1h --input long.in -- \
            sh -c 'echo >> long.in; onemove solve'",
    ] {
        create_sandbox_with_old_input().expect_error(script, MODIFIED_MESSAGE);
    }
}

fn modification_leaves_compressed_output_unterminated() {
    let sandbox = create_sandbox_with_old_input();
    // `solve` opens its input first, and then blocks on opening the FIFO until there is a reader.
    let script = "mkfifo fifo; ln -s fifo out.gz; onemove solve long.in -o out.gz & \
        (echo >> long.in; cat > partial.gz) < fifo; wait $!";
    sandbox.expect_error(script, MODIFIED_MESSAGE);
    assert_ne!(sandbox.run_shell("gzip -t partial.gz").exit_code, Some(0));
}

fn replacing_input_by_rename_is_not_an_error() {
    let sandbox = create_sandbox_with_old_input();
    sandbox.expect_success("onemove solve long.in > ans");
    sandbox.expect_success("(cat ans; mv example.in long.in) | onemove check long.in -");
}

fn truncation_of_mapped_input_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write_large_input("long.in");
    let mut child = sandbox.spawn_shell("exec onemove solve -j 2 long.in");
    // The first chunk's output exceeds the pipe's capacity, so later chunks are still unread.
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    sandbox.write_file("long.in", "");
    let output = wait_for_output(child);
    assert_eq!(output.exit_code, Some(2), "{}", output.stderr);
    assert_contains(&output.stderr, "long.in was truncated");
    assert_ends_with(&output.stdout, ": 1\n");
}
