//! Rust sources.

use super::judge_one_case;
use crate::fixtures::sources::{apply_edits, find_location};
use crate::helpers::*;
use crate::sandbox::Sandbox;

crate::register_tests![
    overflow_checks_explain_failures_but_do_not_cause_them,
    reason_names_panic_message_or_stack_overflow
];

/// With one piece on each board, every answer is 0.
fn overflow_checks_explain_failures_but_do_not_cause_them(sandbox: &Sandbox) {
    let source = r#"#![allow(unused)]
        #[cfg(ONLINE_JUDGE)]
        fn main() {
            let input = std::io::read_to_string(std::io::stdin()).unwrap();
            for (number, piece) in (1..).zip(input.lines().filter(|line| line.contains('-'))) {
                let row = piece.as_bytes()[0] - b'A';
                println!("Case #{number}: {}", (row - 1) / 255 * 0);
            }
        }"#;
    sandbox.write_file("my-sol.v2.rs", source);
    assert_verdict(&run_stress(sandbox, "--pieces 1 --cases 300 my-sol.v2.rs"), "passed");

    sandbox.write_file("my-sol.v2.rs", apply_edits(source, &[(" * 0", "")]));
    let report = run_stress(sandbox, "--pieces 1 my-sol.v2.rs");
    assert_verdict(&report, "wrong_answer");
    assert_eq!(report["build"], "optimised", "{report}");
    let location = find_location("my-sol.v2.rs", source, "row - 1");
    assert_contains_all(get_string(&report, "stderr"), &["overflow", &location]);
}

fn reason_names_panic_message_or_stack_overflow(sandbox: &Sandbox) {
    let recursion =
        "let frame = std::hint::black_box([0; 99]); main(); std::hint::black_box(frame);";
    for (statements, expected_reason) in [
        ("panic!(\"no board\")", "panicked at sol.rs:1:13: no board"),
        (recursion, "stack overflow"),
    ] {
        sandbox.write_file("sol.rs", format!("fn main() {{ {statements} }}"));
        let report = judge_one_case(sandbox, "", "sol.rs");
        assert_verdict(&report, "crash");
        assert_eq!(report["reason"], expected_reason);
    }
}
