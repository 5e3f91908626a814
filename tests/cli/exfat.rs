//! Output files on a file system without hard links or a rename that refuses to replace a file.

use crate::is_emulated;
use crate::sandbox::{EXAMPLE_ANSWERS, Sandbox};

// `cc` builds the preloaded library for the host, so an emulated binary cannot load it.
crate::register_tests![
    commands_write_their_outputs if !is_emulated(),
    failed_rename_leaves_no_file if !is_emulated(),
];

const ONEMOVE: &str = "LD_PRELOAD=./exfat.so onemove";

fn create_sandbox_with_library() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_file("exfat.c", include_str!("exfat.c"));
    sandbox.write_file("failing_rename.c", include_str!("failing_rename.c"));
    sandbox.expect_success("cc -shared -fPIC exfat.c failing_rename.c -o exfat.so");
    sandbox
}

fn commands_write_their_outputs() {
    let sandbox = create_sandbox_with_library();
    sandbox.expect_error("LD_PRELOAD=./exfat.so ln example.in link || exit 2", "link");
    for arguments in [
        "solve example.in --out-dir d",
        "extract example.in --per-file 2 --out-dir d",
        "gen --seed 1 -o d/t.in --answers d/t.ans",
    ] {
        sandbox.expect_success(&format!("{ONEMOVE} {arguments}"));
    }
    sandbox.expect_error(&format!("{ONEMOVE} solve example.in --out-dir d"), "already exists");
    assert_eq!(
        sandbox.list_directory("d"),
        ["example-1.in", "example-2.in", "example.ans", "t.ans", "t.in"]
    );
    assert_eq!(sandbox.read_file("d/example.ans"), EXAMPLE_ANSWERS);
    sandbox.expect_success("onemove extract d/example-?.in | cmp - example.in");
    sandbox.expect_success("onemove check d/t.in d/t.ans");
}

fn failed_rename_leaves_no_file() {
    let sandbox = create_sandbox_with_library();
    sandbox.expect_success("mkdir d");
    for call in 1..=3 {
        let command = format!("{ONEMOVE} extract example.in --per-file 1 --out-dir d");
        sandbox.expect_error(&format!("FAIL_FROM={call} FAIL_TO={call} {command}"), "cannot write");
        assert_eq!(sandbox.list_directory("d"), [""; 0], "call {call}");
    }
}
