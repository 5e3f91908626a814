//! Output files: no subcommand loses existing data or leaves a partial file.

use std::fs::{self, File};

use crate::assertions::assert_contains;
use crate::is_emulated;
use crate::sandbox::{Sandbox, wait_for_output};

crate::register_tests![
    writes_through_symlinks_fifos_and_unusual_names if cfg!(unix),
    appends_to_redirected_stdout if cfg!(unix),
    preserves_permissions_and_applies_umask if cfg!(unix),
    unwritable_output_leaves_directory_unchanged if cfg!(unix),
    // The file size limit would also apply to the emulator's own files.
    write_error_preserves_old_file if cfg!(unix) && !is_emulated(),
    full_device_is_reported if cfg!(target_os = "linux"),
    parse_error_preserves_old_file if cfg!(unix),
    answers_write_error_preserves_both_old_files if cfg!(unix),
    no_subcommand_overwrites_its_input if cfg!(unix),
    solve_does_not_overwrite_input_through_hard_link_or_stdout,
    cases_and_answers_cannot_share_a_file if cfg!(unix),
    names_differing_in_case_collide_only_on_case_insensitive_file_system,
];

/// Commands that read `example.in`. The output path is to be appended.
const CONVERTING_COMMANDS: [&str; 3] =
    ["onemove solve example.in -o", "onemove extract example.in -o", "onemove show example.in -o"];

/// Returns every command that writes a file. The output path is to be appended.
fn list_writing_commands() -> impl Iterator<Item = &'static str> {
    CONVERTING_COMMANDS
        .into_iter()
        .chain(["onemove gen --seed 1 -o", "onemove gen --seed 1 -o /dev/null --answers"])
}

fn writes_through_symlinks_fifos_and_unusual_names() {
    for command in list_writing_commands() {
        let sandbox = Sandbox::new();
        let expected = sandbox.expect_success(&format!("{command} -"));
        for template in [
            "WRITE 'a b' && cat 'a b'",
            #[cfg(target_os = "linux")]
            r"f=$(printf '\377'); WRITE $f && cat $f",
            "echo old > real; ln -s real link; WRITE link && test -L link && cat real",
            "mkdir d; ln -s ../new d/dangling; WRITE d/dangling && cat new",
            "mkfifo fifo; cat fifo & WRITE fifo && wait && test -p fifo",
            "WRITE compressed.gz && gzip -dc compressed.gz",
        ] {
            let script = template.replace("WRITE", command);
            assert_eq!(sandbox.expect_success(&script), expected, "{script}");
        }
    }
}

fn appends_to_redirected_stdout() {
    for command in list_writing_commands() {
        let sandbox = Sandbox::new();
        let expected = sandbox.expect_success(&format!("{command} -"));
        sandbox.expect_success(&format!("echo old > log; {command} /dev/stdout >> log"));
        assert_eq!(sandbox.read_file("log"), format!("old\n{expected}"), "{command}");
    }
}

fn preserves_permissions_and_applies_umask() {
    for command in list_writing_commands() {
        let sandbox = Sandbox::new();
        sandbox.expect_success(&format!(
            "umask 027; touch old; chmod 604 old; {command} old; {command} new"
        ));
        assert_contains(&sandbox.expect_success("ls -l old"), "-rw----r--");
        assert_contains(&sandbox.expect_success("ls -l new"), "-rw-r-----");
    }
}

fn unwritable_output_leaves_directory_unchanged() {
    for command in list_writing_commands() {
        let sandbox = Sandbox::new();
        sandbox.expect_success("echo old > locked; chmod 444 locked; mkdir d");
        sandbox.expect_error(&format!("{command} locked"), "read-only");
        sandbox.expect_error(&format!("{command} /dev/fd/3 3>&-"), "not open");
        sandbox.expect_error(&format!("{command} d"), "it is a directory");
        sandbox.expect_error(&format!("{command} missing/"), "it is a directory");
        sandbox.expect_error(&format!("{command} missing/out"), "cannot write missing/out");
        assert_eq!(sandbox.read_file("locked"), "old\n");
        assert_eq!(sandbox.list_directory("."), ["d", "example.in", "locked"]);
    }
}

fn write_error_preserves_old_file() {
    for command in list_writing_commands() {
        let sandbox = Sandbox::new();
        sandbox.write_file("out", "old\n");
        sandbox.expect_error(&format!("ulimit -f 0; {command} out"), "cannot write out");
        assert_eq!(sandbox.read_file("out"), "old\n");
        assert_eq!(sandbox.list_directory("."), ["example.in", "out"]);
    }
}

fn full_device_is_reported() {
    let sandbox = Sandbox::new();
    for command in list_writing_commands() {
        sandbox.expect_error(&format!("{command} /dev/full"), "No space left");
        assert_eq!(sandbox.list_directory("."), ["example.in"]);
    }
}

fn parse_error_preserves_old_file() {
    for command in CONVERTING_COMMANDS {
        let sandbox = Sandbox::new();
        sandbox.write_file("example.in", "2\n1\nA1-X\n");
        sandbox.expect_error(&format!("echo old > out; {command} out"), "bad kind");
        assert_eq!(sandbox.read_file("out"), "old\n");
        assert_eq!(sandbox.list_directory("."), ["example.in", "out"]);
    }
}

/// Simulates a full disk with a file size limit that only the answers exceed.
fn answers_write_error_preserves_both_old_files() {
    let sandbox = Sandbox::new();
    let command = "onemove gen --seed 1 --pieces 1 --cases 1000 -o t.in --answers t.ans";
    sandbox.expect_success("echo old > t.in; echo old > t.ans");
    sandbox.expect_error(&format!("ulimit -f 16; {command}"), "cannot write t.ans");
    assert_eq!(sandbox.read_file("t.in"), "old\n");
    assert_eq!(sandbox.read_file("t.ans"), "old\n");
    assert_eq!(sandbox.list_directory("."), ["example.in", "t.ans", "t.in"]);
}

fn no_subcommand_overwrites_its_input() {
    for command in CONVERTING_COMMANDS {
        let sandbox = Sandbox::new();
        let input = sandbox.read_file("example.in");
        sandbox.expect_success("ln -s example.in soft; ln example.in hard");
        for output in ["example.in", "./soft", "hard", "- >> example.in", "/dev/fd/3 3>> hard"] {
            sandbox.expect_error(&format!("{command} {output}"), "it is also the input file");
        }
        let stdin_command = command.replace("example.in", "- < example.in");
        sandbox.expect_error(&format!("{stdin_command} example.in"), "it is also the input file");
        assert_eq!(sandbox.read_file("example.in"), input);
    }
}

fn solve_does_not_overwrite_input_through_hard_link_or_stdout() {
    let sandbox = Sandbox::new();
    let input = sandbox.read_file("example.in");
    fs::hard_link(sandbox.resolve_path("example.in"), sandbox.resolve_path("hard")).unwrap();
    assert_contains(
        &sandbox.expect_exit_code(2, "solve example.in -o hard"),
        "it is also the input file",
    );
    let stdout = File::options().append(true).open(sandbox.resolve_path("example.in")).unwrap();
    let output = wait_for_output(
        sandbox.build_onemove_command("solve example.in").stdout(stdout).spawn().unwrap(),
    );
    assert_contains(&output.stderr, "it is also the input file");
    assert_eq!(sandbox.read_file("example.in"), input);
}

fn cases_and_answers_cannot_share_a_file() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("ln -s new link");
    for options in
        ["-o new --answers ./new", "-o new --answers link", "--answers -", "--answers x > x"]
    {
        sandbox.expect_error(&format!("onemove gen {options}"), "both cases and answers");
    }
    assert_eq!(sandbox.list_directory("."), ["example.in", "link", "x"]);
}

fn names_differing_in_case_collide_only_on_case_insensitive_file_system() {
    let sandbox = Sandbox::new();
    let arguments = "gen --seed 1 -o x.txt --answers X.TXT";
    let is_case_insensitive = sandbox.resolve_path("EXAMPLE.IN").exists();
    if is_case_insensitive {
        assert_contains(&sandbox.expect_exit_code(2, arguments), "both cases and answers");
        assert_eq!(sandbox.list_directory("."), ["example.in"]);
    } else {
        sandbox.expect_exit_code(0, arguments);
        sandbox.expect_exit_code(0, "check x.txt X.TXT");
    }
}
