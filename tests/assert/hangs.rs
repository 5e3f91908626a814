//! A solver that does not return.

use std::io::{self, Read};
use std::path::PathBuf;
use std::thread;

use crate::assertions::assert_contains;
use crate::child::ChildTest;
use crate::helpers::{
    assert_case_report, assert_file_report, create_case_solver, create_stress_test,
    create_text_solver,
};

const EVENT: &str = "has not returned after 3 s, and is still running";

fn block_thread_forever() {
    loop {
        thread::park();
    }
}

#[test]
fn hang_prints_assertion_case_and_seed() {
    let line = line!() + 1;
    let body = || create_stress_test(1).assert_case(create_case_solver(block_thread_forever));
    let mut child = ChildTest::spawn(body);
    let output = child.read_report();
    assert_contains(&output, &format!("onemove: the solver tested at {}:{line}:", file!()));
    assert_case_report(&child, &output, EVENT);
}

#[test]
fn hang_with_several_jobs_prints_the_running_case() {
    let mut child = ChildTest::spawn(|| {
        create_stress_test(4).assert_case(create_case_solver(block_thread_forever))
    });
    let output = child.read_report();
    assert_case_report(&child, &output, EVENT);
}

#[test]
fn slow_text_solver_continues_and_its_saved_input_is_deleted() {
    let wait_for_parent = || drop(io::stdin().read_to_end(&mut Vec::new()));
    let mut child =
        ChildTest::spawn(|| create_stress_test(1).assert_text(create_text_solver(wait_for_parent)));
    let output = child.read_report();
    assert_file_report(&child, &output, EVENT);

    let (status, output) = child.wait_for_exit();
    assert_eq!(status.code(), Some(0), "{output}");
    assert_eq!(child.list_saved_inputs(), [] as [PathBuf; 0]);
}
