//! A solver that overflows its stack or aborts, and aborts that no solver causes.

use std::hint::black_box;
use std::os::unix::process::ExitStatusExt;
use std::{process, thread};

use crate::assertions::{assert_contains, assert_not_contains};
use crate::child::ChildTest;
use crate::helpers::{
    assert_case_report, assert_file_report, create_case_solver, create_stress_test,
    create_text_solver,
};

const EVENT: &str = "aborted the process";

/// Allocates in each frame, so that the overflow may occur while the allocator holds a lock.
fn overflow_stack() {
    let allocation = black_box(vec![0_u8; 2000]);
    if black_box(true) {
        overflow_stack();
    }
    black_box(allocation);
}

/// Asserts that SIGABRT terminates `child`, and returns its output.
#[track_caller]
fn wait_for_abort(child: &mut ChildTest) -> String {
    let (status, output) = child.wait_for_exit();
    assert_eq!(status.signal(), Some(libc::SIGABRT), "{status}:\n{output}");
    output
}

#[test]
fn stack_overflow_prints_case_and_seed() {
    let mut child =
        ChildTest::spawn(|| create_stress_test(1).assert_case(create_case_solver(overflow_stack)));
    let output = wait_for_abort(&mut child);
    assert_contains(&output, "has overflowed its stack");
    assert_case_report(&child, &output, EVENT);
}

#[test]
fn stack_overflow_with_several_jobs_prints_the_running_case() {
    let mut child =
        ChildTest::spawn(|| create_stress_test(4).assert_case(create_case_solver(overflow_stack)));
    let output = wait_for_abort(&mut child);
    assert_case_report(&child, &output, EVENT);
}

#[test]
fn stack_overflow_in_text_solver_saves_the_input() {
    let mut child =
        ChildTest::spawn(|| create_stress_test(1).assert_text(create_text_solver(overflow_stack)));
    let output = wait_for_abort(&mut child);
    assert_file_report(&child, &output, EVENT);
}

#[test]
fn missing_temporary_directory_is_reported_with_the_seed() {
    let mut child = ChildTest::spawn_with_env(&[("TMPDIR", "missing")], || {
        create_stress_test(1).assert_text(create_text_solver(overflow_stack));
    });
    let output = wait_for_abort(&mut child);
    assert_contains(&output, "Cannot save the input to missing/onemove-");
    assert_contains(&output, ".in: entity not found\nSeed: 7\n");
}

#[test]
fn only_the_aborting_solver_of_concurrent_assertions_is_reported() {
    let run_other_test = || create_stress_test(1).assert_case(create_case_solver(overflow_stack));
    let mut child = ChildTest::spawn(|| {
        create_stress_test(1).assert(|_| thread::spawn(run_other_test).join().map_or(0, |()| 1));
    });
    let output = wait_for_abort(&mut child);
    assert_eq!(output.matches("onemove:").count(), 1, "{output}");
    assert_case_report(&child, &output, EVENT);
}

#[test]
fn panic_that_cannot_unwind_prints_its_message() {
    extern "C" fn panic_without_unwinding() {
        panic!("invalid square");
    }
    let mut child = ChildTest::spawn(|| {
        create_stress_test(1).assert_case(create_case_solver(|| panic_without_unwinding()));
    });
    let output = wait_for_abort(&mut child);
    assert_case_report(&child, &output, EVENT);
    assert_contains(&output, ": \"invalid square\"\n");
}

#[test]
fn abort_on_another_thread_prints_no_report() {
    let abort_other_thread = || drop(thread::spawn(|| process::abort()).join());
    let mut child = ChildTest::spawn(|| {
        create_stress_test(1).assert_case(create_case_solver(abort_other_thread));
    });
    assert_not_contains(&wait_for_abort(&mut child), "onemove:");
}

#[test]
fn stack_overflow_after_an_assertion_prints_no_report() {
    let mut child = ChildTest::spawn(|| {
        create_stress_test(1).assert(|board| board.count());
        overflow_stack();
    });
    assert_not_contains(&wait_for_abort(&mut child), "onemove:");
}

#[test]
fn raised_sigabrt_still_terminates_the_process() {
    let mut child = ChildTest::spawn(|| {
        create_stress_test(1).assert(|board| board.count());
        // SAFETY: `raise` has no preconditions.
        unsafe { libc::raise(libc::SIGABRT) };
    });
    wait_for_abort(&mut child);
}

#[test]
fn case_function_prints_no_report_even_after_an_assertion() {
    let mut child = ChildTest::spawn(|| {
        create_stress_test(1).assert(|board| board.count());
        let _ = create_stress_test(1).case_function(create_case_solver(overflow_stack)).unwrap();
    });
    assert_not_contains(&wait_for_abort(&mut child), "onemove:");
}

#[test]
fn function_methods_install_no_handler() {
    let mut child = ChildTest::spawn(|| {
        let _ = create_stress_test(1).function(|board| board.count()).unwrap();
        let _ = create_stress_test(1).text_function(create_text_solver(|| {})).unwrap();
        // SAFETY: `SIG_DFL` is a valid disposition.
        assert_eq!(unsafe { libc::signal(libc::SIGABRT, libc::SIG_DFL) }, libc::SIG_DFL);
    });
    let (status, output) = child.wait_for_exit();
    assert_eq!(status.code(), Some(0), "{output}");
}
