//! The order in which other processes open a command's FIFOs does not matter.

use crate::assertions::assert_contains;
use crate::sandbox::{EXAMPLE_ANSWERS, Sandbox};

crate::register_tests![
    check_accepts_output_that_is_opened_first,
    check_accepts_writer_that_fills_one_fifo_at_a_time,
    check_saves_to_fifo_that_is_opened_last,
    inputs_can_be_opened_in_reverse_order,
    input_and_output_can_be_opened_in_either_order,
    gen_outputs_can_be_opened_in_either_order,
    reader_gets_eof_after_an_error,
];

/// Returns a sandbox with the FIFOs `a`, `b` and `c`.
fn create_sandbox_with_fifos() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.expect_success("mkfifo a b c");
    sandbox
}

fn check_accepts_output_that_is_opened_first() {
    let script = "(tee a < example.in | onemove solve) > b & onemove check a b";
    assert_eq!(create_sandbox_with_fifos().expect_success(script), "Correct: 3 cases\n");
}

fn check_accepts_writer_that_fills_one_fifo_at_a_time() {
    let sandbox = create_sandbox_with_fifos();
    sandbox.write_large_input("a.txt");
    sandbox.expect_success("onemove solve a.txt | tee b.txt > c.txt");
    for order in ["a b c", "c b a", "b a c"] {
        let writer = format!("for name in {order}; do cat $name.txt > $name; done");
        let report = sandbox.expect_success(&format!("{writer} & onemove check a b c"));
        assert_eq!(report, "Correct: 1,000,000 cases\n", "{order}");
    }
}

fn check_saves_to_fifo_that_is_opened_last() {
    let sandbox = create_sandbox_with_fifos();
    sandbox.write_large_input("long.in");
    sandbox.expect_success(
        "(onemove solve long.in | sed 5s/1$/7/ > a; cat b > saved.in) &
        ! onemove check long.in a --save-wrong b && wait",
    );
    assert_eq!(sandbox.read_file("saved.in"), "1\n2\nA1-R\nA8-K\n");
}

fn inputs_can_be_opened_in_reverse_order() {
    let sandbox = create_sandbox_with_fifos();
    for (arguments, expected) in [
        ("extract a b | onemove solve", "Case #6: 8"),
        ("validate -j 1 a b", "b: valid, 3 cases"),
        ("stats -j 1 a b", "6 cases"),
        ("solve -j 1 a b --out-dir d && cat d/a.ans d/b.ans", &EXAMPLE_ANSWERS.repeat(2)),
        ("stress --input a --input b -- onemove solve", "No failure found: 6 cases"),
    ] {
        let script = format!("(cat example.in > b; cat example.in > a) & onemove {arguments}");
        assert_contains(&sandbox.expect_success(&script), expected);
    }
}

fn input_and_output_can_be_opened_in_either_order() {
    let sandbox = create_sandbox_with_fifos();
    for command in ["solve", "extract", "show"] {
        let expected = sandbox.expect_success(&format!("onemove {command} example.in"));
        for redirections in ["3> a 4< b", "4< b 3> a"] {
            let script = format!(
                "onemove {command} a -o b & exec {redirections}
                cat example.in >&3; exec 3>&-; cat <&4; wait $!"
            );
            assert_eq!(sandbox.expect_success(&script), expected, "{script}");
        }
    }
}

fn gen_outputs_can_be_opened_in_either_order() {
    let sandbox = create_sandbox_with_fifos();
    for redirections in ["3< a 4< b", "4< b 3< a"] {
        let script = format!(
            "onemove gen --seed 1 --cases 3 -o a --answers b & exec {redirections}
            cat <&3 > t.in; onemove check t.in - <&4"
        );
        assert_eq!(sandbox.expect_success(&script), "Correct: 3 cases\n");
    }
}

fn reader_gets_eof_after_an_error() {
    let script = "echo invalid | onemove solve -o a & sleep 0.2; cat a; wait $!";
    assert_eq!(create_sandbox_with_fifos().expect_error(script, "<stdin>").stdout, "");
}
