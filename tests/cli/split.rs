//! `onemove extract --out-dir`, which splits an input into parts.

use rustix::process::Signal;

use crate::assertions::{assert_starts_with, assert_text_eq};
use crate::sandbox::{Sandbox, send_signal, wait_until};

crate::register_tests![
    parts_are_valid_and_sort_in_case_order,
    force_replaces_all_parts_of_previous_split,
    empty_split_removes_nothing,
    write_error_leaves_directory_unchanged,
    commits_all_parts_or_none,
    refuses_to_leave_files_named_like_parts,
    incomplete_previous_split_is_not_mixed_with_new_parts,
    refusal_without_force_counts_previous_parts,
    symlinks_between_old_parts_lose_no_cases,
];

fn parts_are_valid_and_sort_in_case_order() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("onemove gen --seed 1 --cases 1150 -o big.in.gz");
    sandbox.expect_success("onemove extract big.in.gz --out-dir parts");
    let expected_names: Vec<_> = (1..=12).map(|number| format!("big-{number:02}.in")).collect();
    assert_eq!(sandbox.list_directory("parts"), expected_names);
    sandbox.expect_success("onemove validate -q parts/*");
    let concatenated = sandbox.expect_success("for part in parts/*; do sed 1d $part; done");
    assert_text_eq(
        concatenated,
        sandbox.expect_success("gzip -dc big.in.gz | sed 1d"),
        "concatenated parts",
    );
}

fn force_replaces_all_parts_of_previous_split() {
    let sandbox = Sandbox::new();
    let build_script = |case_count, options| {
        format!(
            "onemove gen --seed 1 --cases {case_count} -o c.in; \
            onemove extract c.in --out-dir parts {options}"
        )
    };
    sandbox.expect_success(&build_script(1000, ""));
    sandbox.expect_success("touch parts/c-notes.in parts/c-1-1.in parts/d-1.in");
    let old_names = sandbox.list_directory("parts");
    sandbox.expect_error(&build_script(200, ""), "--force");
    assert_eq!(sandbox.list_directory("parts"), old_names);
    let output = sandbox.run_shell(&build_script(200, "--force"));
    assert_eq!(output.stderr, "Removed 10 parts of a previous split\n");
    assert_eq!(output.exit_code, Some(0));
    assert_eq!(
        sandbox.list_directory("parts"),
        ["c-1-1.in", "c-1.in", "c-2.in", "c-notes.in", "d-1.in"]
    );

    sandbox.expect_success("chmod 640 parts/c-1.in; echo old > real; ln -sf ../real parts/c-2.in");
    sandbox.expect_success(&build_script(200, "--force -q"));
    sandbox.expect_success("test ! -L parts/c-2.in");
    assert_eq!(sandbox.read_file("real"), "old\n");
    assert_starts_with(&sandbox.expect_success("ls -l parts/c-1.in"), "-rw-r-----");

    sandbox.expect_success("mkfifo parts/c-3.in");
    sandbox.expect_error(&build_script(300, "--force"), "not a regular file");
}

fn empty_split_removes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("onemove extract --per-file 2 --out-dir d < example.in");
    sandbox.expect_error("echo 0 | onemove extract --out-dir d --force", "no cases to write");
    assert_eq!(sandbox.list_directory("d"), ["part-1.in", "part-2.in"]);
    sandbox.expect_success("onemove extract d | cmp - example.in");
    sandbox.expect_success("echo 0 | onemove extract --out-dir new --force");
}

/// Simulates a full disk with a file size limit that only the second part exceeds.
fn write_error_leaves_directory_unchanged() {
    let sandbox = Sandbox::new();
    sandbox.write_file("c.in", format!("4000\n{}{}", "0\n".repeat(2000), "1\nA1-K\n".repeat(2000)));
    let script = "ulimit -f 10; onemove extract c.in --per-file 2000 --force --out-dir";
    sandbox.expect_success("mkdir parts; echo old > parts/c-1.in; echo old > parts/c-2.in");
    for output_directory in ["parts", "new/parts"] {
        sandbox.expect_error(&format!("{script} {output_directory}"), "cannot write");
    }
    assert_eq!(sandbox.list_directory("."), ["c.in", "example.in", "parts"]);
    assert_eq!(sandbox.list_directory("parts"), ["c-1.in", "c-2.in"]);
    assert_eq!(sandbox.expect_success("cat parts/*"), "old\nold\n");
}

fn commits_all_parts_or_none() {
    let sandbox = Sandbox::new();
    let command = "onemove extract example.in --per-file 1 --out-dir parts";
    sandbox.expect_success(
        "mkdir parts; echo old > parts/example-3.in; head -n 9 example.in > partial.in",
    );
    sandbox.expect_error(command, "--force");
    sandbox.expect_error("onemove extract partial.in --per-file 1 --out-dir parts", "(truncated?)");
    sandbox.expect_error("onemove extract example.in --per-file 1", "--out-dir");

    let mut child = sandbox.spawn_shell("exec onemove extract --out-dir parts");
    let _open_stdin = child.stdin.take();
    wait_until(|| sandbox.list_directory("parts").len() > 1);
    send_signal(&child, Signal::TERM);
    child.wait().unwrap();
    assert_eq!(sandbox.list_directory("parts"), ["example-3.in"]);
    assert_eq!(sandbox.read_file("parts/example-3.in"), "old\n");

    sandbox.expect_success(&format!("{command} --force -q"));
    assert_eq!(sandbox.expect_success("onemove solve parts/example-3.in"), "Case #1: 8\n");
    sandbox.expect_success("ln -sf ../example.in parts/example-2.in");
    sandbox.expect_error(&format!("{command} --force"), "it is also the input file");
}

fn refuses_to_leave_files_named_like_parts() {
    // The suffixes of the existing files, and of the first that would remain beside `e-1.in`.
    for (existing, unrecognized_suffix) in [
        ("2024.in", "2024.in"),
        ("0.in", "0.in"),
        ("1.in 2.in 3.in 2024.in", "2024.in"),
        ("1.in 2.in 4.in 5.in", "2.in"),
        ("01.in 02.in 03.in", "01.in"),
        ("1.in 2.in.gz", "2.in.gz"),
        ("99999999999999999999999.in", "99999999999999999999999.in"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.expect_success("mv example.in e.in; echo 0 > e.txt; mkdir d");
        sandbox.expect_success(&format!("for suffix in {existing}; do touch d/e-$suffix; done"));
        let old_names = sandbox.list_directory("d");
        let message = format!("d/e-{unrecognized_suffix} is named like a part");
        sandbox.expect_error("onemove extract e.in --out-dir d --force", &message);
        // An input without cases has no parts.
        sandbox.expect_error("onemove extract e.txt --out-dir d --force", "named like a part");
        assert_eq!(sandbox.list_directory("d"), old_names);
    }
}

fn incomplete_previous_split_is_not_mixed_with_new_parts() {
    let sandbox = Sandbox::new();
    let command = "onemove extract c.in --out-dir d";
    sandbox.expect_success(&format!(
        "onemove gen --seed 1 --cases 1200 -o c.in; {command}; rm d/c-05.in"
    ));
    for options in ["--per-file 150", "--per-file 150 --force"] {
        sandbox.expect_error(
            &format!("{command} {options}"),
            "d/c-01.in is named like a part, but this split would not replace it: \
            remove it and 10 similar files",
        );
    }
    // With the original size, every remaining part is replaced.
    sandbox.expect_success(&format!("{command} --force; onemove extract d | cmp - c.in"));
}

fn refusal_without_force_counts_previous_parts() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("onemove extract example.in --per-file 1 --out-dir d");
    sandbox.expect_error("onemove extract example.in --out-dir d", "--force to remove its 3 files");
}

fn symlinks_between_old_parts_lose_no_cases() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("mkdir s; touch s/example-1.in; ln -s example-1.in s/example-2.in");
    sandbox.expect_success("onemove extract example.in --per-file 1 --out-dir s --force -q");
    sandbox.expect_success("onemove extract s | cmp - example.in");
}
