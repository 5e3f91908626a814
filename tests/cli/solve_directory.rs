//! `onemove solve --out-dir`

use std::fs::File;
use std::io::{self, Read};

use crate::has_tool;
use crate::sandbox::{EXAMPLE_ANSWERS, Sandbox, wait_until};

crate::register_tests![
    mirrors_input_tree_and_continues_after_invalid_file,
    rejects_arguments_that_would_lose_data,
    detects_output_collision_through_symlink,
    reports_unsupported_compression_format,
    entry_created_during_run_is_not_replaced,
    progress_advances_before_first_file_is_complete
        if cfg!(target_os = "linux") && has_tool("script -V"),
];

const COLLISION_MESSAGE: &str = "have the same output file";

fn mirrors_input_tree_and_continues_after_invalid_file() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("mkdir -p tree/sub; cp example.in 'tree/a b.1.in'");
    sandbox.expect_success("gzip < example.in > tree/sub/b.in.gz");
    sandbox.expect_success(
        "echo oops > tree/bad.in; echo text > tree/notes.txt; ln -s .. tree/sub/loop",
    );
    sandbox.expect_error("onemove solve tree example.in --out-dir out", "tree/bad.in:");
    assert_eq!(sandbox.list_directory("out"), ["a b.1.ans", "example.ans", "sub"]);
    assert_eq!(sandbox.expect_success("cat out/*.ans out/sub/b.ans"), EXAMPLE_ANSWERS.repeat(3));
}

fn rejects_arguments_that_would_lose_data() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("mkdir empty other; cp example.in other; cp example.in example.ans");
    sandbox.expect_error("onemove solve example.in other --out-dir out", COLLISION_MESSAGE);
    sandbox.expect_error("onemove solve empty --out-dir out", "no .in");
    sandbox.expect_error("onemove solve example.in example.ans", "--out-dir");
    sandbox
        .expect_error("onemove solve example.ans --out-dir . --force", "it is also the input file");
    sandbox.expect_error("onemove solve example.in --out-dir .", "--force");
    assert_eq!(sandbox.list_directory("."), ["empty", "example.ans", "example.in", "other"]);
    assert_eq!(sandbox.read_file("example.ans"), sandbox.read_file("example.in"));
    sandbox.expect_success("onemove solve example.in --out-dir . --force");
    assert_eq!(sandbox.read_file("example.ans"), EXAMPLE_ANSWERS);
}

fn detects_output_collision_through_symlink() {
    for existing_directory in ["a/v1", "a"] {
        let sandbox = Sandbox::new();
        sandbox.expect_success(&format!(
            "mkdir -p c/latest c/v1 {existing_directory}; ln -s v1 a/latest"
        ));
        sandbox.expect_success("cp example.in c/latest/x.in; cp example.in c/v1/x.in");
        sandbox.expect_error("onemove solve c --out-dir a --force", COLLISION_MESSAGE);
        assert_eq!(sandbox.expect_success("find a -type f"), "");
    }
}

fn reports_unsupported_compression_format() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("mkdir -p c/sub; gzip < example.in > c/b.IN.GZ");
    sandbox.write_file("c/sub/c.in.xz", b"\xfd7zXZ\0\0");
    sandbox.expect_error("onemove solve c --out-dir a", "c.in.xz: xz files cannot be read");
    assert_eq!(sandbox.list_directory("a"), ["b.ans"]);
    assert_eq!(sandbox.read_file("a/b.ans"), EXAMPLE_ANSWERS);
}

/// Tests the no-replace rename with a dangling symlink, which the check before it does not notice.
fn entry_created_during_run_is_not_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write_large_input("long.in");
    // The first 3 MB exceed the pipe's capacity, so `solve` has opened its output by then.
    let script = "mkfifo fifo.in; \
        (head -c 3000000 long.in; ln -s absent out/fifo.ans; tail -c +3000001 long.in) > fifo.in & \
        onemove solve fifo.in --out-dir out";
    sandbox.expect_error(script, "fifo.ans: File exists");
    assert_eq!(sandbox.expect_success("readlink out/fifo.ans"), "absent\n");
    assert_eq!(sandbox.list_directory("out"), ["fifo.ans"]);
}

fn progress_advances_before_first_file_is_complete() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("mkdir c out; mkfifo out/a.ans");
    sandbox.write_large_input("c/a.in");
    sandbox.write_large_input("c/b.in");
    let command = "onemove solve c --out-dir out -j 1";
    let mut child = sandbox.spawn_shell(&format!(
        "TERM=xterm SHELL=/bin/sh script -qfc '{command}' /dev/null > screen"
    ));
    let _open_stdin = child.stdin.take();
    // Stall the first file after about half of its answers.
    let mut answers = File::open(sandbox.resolve_path("out/a.ans")).unwrap();
    answers.read_exact(&mut vec![0; 8_000_000]).unwrap();
    let probe = "grep -aqE ' [12][0-9]% .* of 24.00 MB, 0 of 2 files' screen";
    wait_until(|| sandbox.run_shell(probe).exit_code == Some(0));
    io::copy(&mut answers, &mut io::sink()).unwrap();
    child.wait().unwrap();
}
