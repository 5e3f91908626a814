//! Solvers that fail in a chosen way, and assertions on their reports.

use std::fs;
use std::num::NonZeroUsize;

use onemove::stress::Hunt;
use onemove::{Case, Options};

use crate::assertions::assert_contains;
use crate::child::{ChildTest, record_argument};

/// Returns a short stress test with seed 7.
pub fn create_stress_test(job_count: usize) -> Hunt<'static> {
    let jobs = NonZeroUsize::new(job_count).unwrap();
    Hunt { seed: 7, cases: Some(1000), jobs, ..Hunt::default() }
}

/// Returns a correct solver that calls `fail` in its 250th call, in the middle of a batch.
pub fn create_case_solver(fail: impl Fn() + Send) -> impl FnMut(&Case) -> u32 + Send {
    let mut call_count = 0;
    move |case| {
        call_count += 1;
        if call_count == 250 {
            record_argument(case);
            fail();
        }
        case.board().count()
    }
}

/// Returns a correct solver that calls `fail` in its third call.
pub fn create_text_solver(fail: impl Fn() + Send) -> impl FnMut(&str) -> String + Send {
    let mut call_count = 0;
    move |input| {
        call_count += 1;
        if call_count == 3 {
            record_argument(input);
            fail();
        }
        let mut output = Vec::new();
        onemove::solve(input, &mut output, &Options::default()).unwrap();
        String::from_utf8(output).unwrap()
    }
}

/// Asserts that `output` reports `event` with the case that the solver recorded.
#[track_caller]
pub fn assert_case_report(child: &ChildTest, output: &str, event: &str) {
    let case = child.read_recorded_argument();
    assert_contains(output, &format!("{event}\nCase: {case}\nSeed: 7\n"));
}

/// Asserts that `output` reports `event` with a file of the input that the solver recorded.
#[track_caller]
pub fn assert_file_report(child: &ChildTest, output: &str, event: &str) {
    let [path] = child.list_saved_inputs().try_into().unwrap();
    assert_contains(output, &format!("{event}\nInput file: {}\nSeed: 7\n", path.display()));
    assert_eq!(fs::read_to_string(path).unwrap(), child.read_recorded_argument());
}
