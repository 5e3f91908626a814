//! `onemove check` on an input and an output that are pipes and depend on each other.

use crate::assertions::{assert_contains, assert_starts_with};
use crate::sandbox::Sandbox;

crate::register_tests![
    finishes_with_streaming_solver,
    finishes_with_solver_that_reads_all_input_first,
    finishes_with_solver_that_prints_before_reading,
    saves_wrong_case_from_buffered_input,
    infinite_output_is_an_error_at_buffer_limit,
    unwritable_temp_directory_is_an_error,
];

/// Reads the whole input before it prints an answer.
const BUFFERING_SOLVER: &str = "cat > all.in; onemove solve all.in";

/// Returns a sandbox with the FIFO `f`, and `long.in`, which exceeds all pipe and chunk buffers.
fn create_sandbox_with_fifo() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_large_input("long.in");
    sandbox.expect_success("mkfifo f");
    sandbox
}

fn build_script(solver: &str, options: &str) -> String {
    format!("tee f < long.in | ({solver}) | onemove check f - {options}")
}

fn finishes_with_streaming_solver() {
    let solver = r#"awk '/K/ { print "Case #" ++number ": 1" }'"#;
    for options in ["-j 1", "-j 3"] {
        let report = create_sandbox_with_fifo().expect_success(&build_script(solver, options));
        assert_eq!(report, "Correct: 1,000,000 cases\n");
    }
}

fn finishes_with_solver_that_reads_all_input_first() {
    for options in ["-j 1", "-j 3"] {
        let report =
            create_sandbox_with_fifo().expect_success(&build_script(BUFFERING_SOLVER, options));
        assert_eq!(report, "Correct: 1,000,000 cases\n");
    }
}

fn finishes_with_solver_that_prints_before_reading() {
    let script = build_script("yes debug | head -c 5000000; onemove solve", "");
    let output = create_sandbox_with_fifo().run_shell(&script);
    assert_eq!(output.exit_code, Some(1), "{output:?}");
    assert_starts_with(&output.stdout, "Malformed output");
}

fn saves_wrong_case_from_buffered_input() {
    let sandbox = create_sandbox_with_fifo();
    let solver = format!("{BUFFERING_SOLVER} | sed '999999s/1$/7/'");
    let output = sandbox.run_shell(&build_script(&solver, "--save-wrong saved.in"));
    assert_contains(&output.stdout, "Case #999999: expected 1, got 7");
    assert_eq!(sandbox.read_file("saved.in"), "1\n2\nA1-R\nA8-K\n");
}

fn infinite_output_is_an_error_at_buffer_limit() {
    create_sandbox_with_fifo()
        .expect_error(&build_script("yes", ""), "<stdin> reached the buffer limit of 1.0 GiB");
}

fn unwritable_temp_directory_is_an_error() {
    let script = format!("export TMPDIR=absent; {}", build_script(BUFFERING_SOLVER, ""));
    create_sandbox_with_fifo()
        .expect_error(&script, "cannot buffer f in a temporary file in absent");
}
