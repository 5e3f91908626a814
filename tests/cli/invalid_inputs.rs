//! Error messages for unreadable and malformed inputs.

use std::fs::File;

use crate::assertions::{assert_contains, assert_not_contains};
use crate::sandbox::Sandbox;

crate::register_tests![
    every_subcommand_rejects_invalid_input_with_bounded_resources if cfg!(unix),
    confusable_character_is_named_in_error,
    control_characters_in_arguments_are_escaped if cfg!(unix),
];

/// Every subcommand that reads an input, with its exit code if that is readable but malformed.
const READING_COMMANDS: [(&str, i32); 9] = [
    ("solve FILE", 2),
    ("solve FILE --out-dir out", 2),
    ("check FILE /dev/null", 2),
    ("validate FILE", 1),
    ("extract FILE", 2),
    ("extract FILE --out-dir out", 2),
    ("stats FILE", 2),
    ("show FILE --case 2", 2),
    ("stress --input FILE -- true", 2),
];

fn every_subcommand_rejects_invalid_input_with_bounded_resources() {
    let sandbox = Sandbox::new();
    sandbox.write_file("huge-t", "18446744073709551615\n1\nA1-K\n");
    sandbox.write_file("one-line", "7".repeat(3 << 20));
    File::options()
        .write(true)
        .open(sandbox.resolve_path("one-line"))
        .unwrap()
        .set_len(1 << 30)
        .unwrap();
    sandbox.write_file("spaces", format!("2\n1\nA1-K{}", " ".repeat(20 << 20)));
    sandbox.expect_success("mkdir d; gzip spaces; gzip < example.in | head -c 40 > partial.gz");

    // Limits the data segment, which excludes mapped files, and CPU time, which excludes waiting.
    let limits = "ulimit -d 200000; ulimit -t 60";
    for (arguments, malformed_code) in READING_COMMANDS {
        for (file, expected_code, accepted_messages) in [
            ("missing", 2, &["No such file"][..]),
            ("d", 2, &["directory", "no .in, .in.gz or .in.zst files in d"]),
            ("partial.gz", 2, &["truncated or corrupt"]),
            ("/dev/zero", malformed_code, &["binary data"]),
            ("one-line", malformed_code, &["1 MiB"]),
            ("spaces.gz", malformed_code, &["1 MiB"]),
            ("huge-t", malformed_code, &["fewer cases than T", "T must be"]),
        ] {
            let command = format!("onemove {}", arguments.replace("FILE", &format!("{file} -j 2")));
            let output = sandbox.run_shell(&format!("{limits}; {command}"));
            let text = output.stderr + &output.stdout;
            assert_eq!(output.exit_code, Some(expected_code), "{command}: {text}");
            assert!(
                accepted_messages.iter().any(|message| text.contains(message)),
                "{command}: expected one of {accepted_messages:?} in:\n{text}"
            );
        }
    }
    assert_eq!(
        sandbox.list_directory("."),
        ["d", "example.in", "huge-t", "one-line", "partial.gz", "spaces.gz"]
    );
}

fn confusable_character_is_named_in_error() {
    let sandbox = Sandbox::new();
    sandbox.write_file("dash.in", "1\n1\nA1–K\n");
    assert_contains(&sandbox.expect_exit_code(2, "solve dash.in"), "an en dash (U+2013)");
}

fn control_characters_in_arguments_are_escaped() {
    let sandbox = Sandbox::new();
    for argument in ["\x1b[2J\x07", "--\x1b[2J\x07"] {
        let script = format!("unset NO_COLOR; CLICOLOR_FORCE=1 onemove solve '{argument}'");
        let output = sandbox.expect_error(&script, "error");
        assert_not_contains(&output.stderr, "\x1b[2J");
        assert_not_contains(&output.stderr, "\x07");
    }
}
