//! A solver that panics, and panics that no solver causes.

use std::cell::Cell;
use std::panic::{self, catch_unwind};
use std::rc::Rc;
use std::sync::{Barrier, Mutex};
use std::thread;

use onemove::stress::{Hunt, assert_case_solver, assert_text_solver};
use onemove::{Case, Kind};

use crate::assertions::{assert_contains, assert_not_contains};
use crate::child::ChildTest;
use crate::helpers::{create_case_solver, create_stress_test};

const KNIGHT_PANIC_LINE: u32 = line!() + 2;
fn count_without_knights(case: &Case) -> u32 {
    assert!(case.pieces().iter().all(|piece| piece.kind != Kind::Knight), "unsupported kind");
    case.board().count()
}

/// Counts the panics that the default hook has printed.
fn count_printed_panics(output: &str) -> usize {
    output.lines().filter(|line| line.starts_with("thread '") && line.contains("panicked")).count()
}

#[track_caller]
fn assert_minimal_knight_report(output: &str) {
    for expected in [
        "Verdict: crash (panic)",
        "Minimal input (1 case, 1 piece)",
        "-N\n",
        "  unsupported kind\n",
    ] {
        assert_contains(output, expected);
    }
}

#[test]
fn panic_prints_one_report_with_message_location_and_minimal_input() {
    for variables in [&[][..], &[("RUST_BACKTRACE", "1")]] {
        let body = || assert_case_solver(count_without_knights);
        let output = ChildTest::spawn_with_env(variables, body).wait_for_failure();
        assert_eq!(count_printed_panics(&output), 1, "{output}");
        assert_minimal_knight_report(&output);
        assert_contains(&output, &format!("  panicked at {}:{KNIGHT_PANIC_LINE}:5:\n", file!()));
    }
}

#[test]
fn panic_in_text_solver_prints_one_report() {
    let line = line!() + 1;
    let output = ChildTest::spawn(|| assert_text_solver(|_| todo!())).wait_for_failure();
    assert_eq!(count_printed_panics(&output), 1, "{output}");
    assert_contains(&output, &format!("  panicked at {}:{line}:", file!()));
}

#[test]
fn concurrent_assertions_with_several_jobs_each_print_one_report() {
    let output = ChildTest::spawn(|| {
        let barrier = Barrier::new(3);
        let run_test = || {
            barrier.wait();
            create_stress_test(4).assert_case(count_without_knights);
        };
        thread::scope(|scope| {
            scope.spawn(run_test);
            scope.spawn(run_test);
            run_test();
        });
    })
    .wait_for_failure();
    assert_eq!(count_printed_panics(&output), 3, "{output}");
    let location = format!("  panicked at {}:{KNIGHT_PANIC_LINE}:5:\n", file!());
    assert_eq!(output.matches(&location).count(), 3, "{output}");
}

#[test]
fn earlier_hook_receives_every_panic_except_the_solvers() {
    let output = ChildTest::spawn(|| {
        panic::set_hook(Box::new(|info| println!("hook: {}", info.payload_as_str().unwrap())));
        create_stress_test(1).assert_case(create_case_solver(|| {
            catch_unwind(|| panic!("in the solver")).unwrap_err();
            thread::spawn(|| panic!("on another thread")).join().unwrap_err();
        }));
        panic!("after the assertion");
    })
    .wait_for_failure();
    let messages: Vec<_> = output.lines().filter_map(|line| line.strip_prefix("hook: ")).collect();
    assert_eq!(messages, ["on another thread", "after the assertion"]);
}

#[test]
fn solver_that_catches_its_panic_passes() {
    create_stress_test(1).assert_case(|case| {
        catch_unwind(|| count_without_knights(case)).unwrap_or_else(|_| case.board().count())
    });
}

#[test]
fn panic_on_the_solvers_own_thread_is_a_crash_without_the_location_of_a_caught_panic() {
    let output = ChildTest::spawn(|| {
        create_stress_test(1).assert_case(|case| {
            catch_unwind(|| panic!("caught")).unwrap_err();
            let result = thread::scope(|scope| scope.spawn(|| count_without_knights(case)).join());
            result.unwrap_or_else(|payload| panic::resume_unwind(payload))
        });
    })
    .wait_for_failure();
    assert_minimal_knight_report(&output);
    assert_not_contains(&output, "\n  panicked at");
}

#[test]
fn panic_in_the_solvers_own_rayon_pool_is_a_crash() {
    let output = ChildTest::spawn_with_env(&[("RAYON_NUM_THREADS", "8")], || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        create_stress_test(4).assert_case(|case| pool.install(|| count_without_knights(case)));
    })
    .wait_for_failure();
    assert_minimal_knight_report(&output);
}

#[test]
fn function_methods_leave_panics_to_the_hook_even_after_an_assertion() {
    let output = ChildTest::spawn(|| {
        create_stress_test(1).assert(|board| board.count());
        let solver = create_case_solver(|| panic!("in the solver"));
        let _ = create_stress_test(1).case_function(solver).unwrap();
        panic!("fails the test, so that the harness prints its output");
    })
    .wait_for_failure();
    assert_contains(&output, "\nin the solver\n");
}

#[test]
fn solver_with_several_jobs_is_called_only_on_the_calling_thread() {
    let caller = thread::current().id();
    create_stress_test(4).assert(|board| {
        assert_eq!(thread::current().id(), caller);
        board.count()
    });
}

#[test]
fn solver_need_not_be_send() {
    let call_count = Rc::new(Cell::new(0));
    create_stress_test(4).assert(|board| {
        call_count.update(|count| count + 1);
        board.count()
    });
    assert!(call_count.get() >= 1000);
}

/// Returns a solver whose first panic poisons its lock, so that every later call panics too.
fn create_locking_solver() -> impl Fn(&Case) -> u32 {
    let lock = Mutex::new(());
    move |case| {
        let _guard = lock.lock().unwrap();
        count_without_knights(case)
    }
}

#[test]
fn poison_error_does_not_replace_the_original_panic() {
    let output =
        ChildTest::spawn(|| assert_case_solver(create_locking_solver())).wait_for_failure();
    assert_contains(&output, &format!(":{KNIGHT_PANIC_LINE}:5:\n  unsupported kind\n"));
    assert_contains(&output, "The panic poisoned a lock");
    assert_not_contains(&output, "flaky");
    assert_not_contains(&output, "PoisonError");
    let (_, regression_case) = output.split_once("let case").expect(&output);
    assert_contains(regression_case, "-N");

    let finding = Hunt::default().case_function(create_locking_solver()).unwrap().finding.unwrap();
    assert_eq!(finding.reason(), "panic; standard error: unsupported kind");
}

#[test]
fn shrinking_keeps_the_location_among_panics_with_one_message() {
    let output = ChildTest::spawn(|| {
        let mut has_panicked = false;
        assert_case_solver(|case| {
            has_panicked |= case.pieces().len() >= 3;
            assert!(case.pieces().len() < 3, "failed");
            assert!(!has_panicked, "failed");
            case.board().count()
        });
    })
    .wait_for_failure();
    assert_contains(&output, "Minimal input (1 case, 3 pieces)");
}
