//! `onemove solve` with a single input.

use std::fs::File;
use std::io::Write;

use crate::assertions::{assert_contains, assert_text_eq};
use crate::sandbox::{EXAMPLE_ANSWERS, Sandbox, wait_for_output};

crate::register_tests![
    every_input_method_gives_same_answers if cfg!(unix),
    stdin_can_be_pipe_or_file,
    null_device_is_empty_input_and_valid_output,
    parse_error_shows_source_line_after_earlier_answers if cfg!(unix),
    parse_error_is_reported_while_stdin_blocks if cfg!(unix),
];

const NULL_DEVICE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

fn every_input_method_gives_same_answers() {
    let sandbox = Sandbox::new();
    sandbox.write_large_input("long.in");
    let long_answers: String = (1..=1_000_000).map(|case| format!("Case #{case}: 1\n")).collect();
    for (file, expected) in [("example.in", EXAMPLE_ANSWERS), ("long.in", &long_answers)] {
        for template in [
            "onemove solve FILE",
            "onemove solve -j 3 --no-mmap FILE",
            "onemove solve -q - < FILE",
            "cat FILE | onemove solve",
            "ONEMOVE_SIMD=baseline onemove solve -j 1 FILE",
            "(echo '@ skip me'; cat FILE) > prefixed; (read first; onemove solve; cat) < prefixed",
        ] {
            let script = template.replace("FILE", file);
            assert_text_eq(sandbox.expect_success(&script), expected, &script);
        }
    }
}

fn stdin_can_be_pipe_or_file() {
    let sandbox = Sandbox::new();
    sandbox.write_large_input("long.in");
    let mut child = sandbox.build_onemove_command("solve -o long.ans").spawn().unwrap();
    child.stdin.take().unwrap().write_all(sandbox.read_file("long.in").as_bytes()).unwrap();
    assert_eq!(wait_for_output(child).exit_code, Some(0));
    sandbox.expect_exit_code(0, "check long.in long.ans");

    let stdin = File::open(sandbox.resolve_path("example.in")).unwrap();
    let output =
        wait_for_output(sandbox.build_onemove_command("solve").stdin(stdin).spawn().unwrap());
    assert_eq!(output.stdout, EXAMPLE_ANSWERS);
}

fn null_device_is_empty_input_and_valid_output() {
    let sandbox = Sandbox::new();
    let stdin = File::open(NULL_DEVICE).unwrap();
    let output =
        wait_for_output(sandbox.build_onemove_command("solve").stdin(stdin).spawn().unwrap());
    assert_contains(&output.stderr, "the input is empty");
    assert_contains(
        &sandbox.expect_exit_code(2, &format!("solve {NULL_DEVICE}")),
        "the input is empty",
    );
    assert_eq!(sandbox.expect_exit_code(0, &format!("solve example.in -o {NULL_DEVICE}")), "");
}

fn parse_error_shows_source_line_after_earlier_answers() {
    let sandbox = Sandbox::new();
    sandbox.write_file("bad.in", "2\n1\nA1-K\n2\nB2-Q  b2-n\n");
    let expected_stderr = "\
error: bad.in:5:7: case 2: square B2 is used twice, on lines 5 and 5
  5 | B2-Q  b2-n
    |       ^^^^
";
    let output = sandbox.run_shell("onemove solve bad.in");
    assert_eq!(output.exit_code, Some(2));
    assert_eq!(output.stdout, "Case #1: 0\n");
    assert_eq!(output.stderr, expected_stderr);
}

fn parse_error_is_reported_while_stdin_blocks() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.spawn_shell("exec onemove solve -j 2 > /dev/null");
    let mut open_stdin = child.stdin.take().unwrap();
    // The text is 1.5 chunks long. The error is near the end of the first chunk, so that the
    // second worker is already blocked on stdin.
    let text = format!("9999999\n{0}{0}1\nZ9-K\n{0}", "0\n".repeat(500_000));
    let _ = open_stdin.write_all(text.as_bytes());
    assert_contains(&wait_for_output(child).stderr, "bad square");
}
