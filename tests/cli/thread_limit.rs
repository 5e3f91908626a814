//! Commands in a process that cannot create threads.

use crate::assertions::assert_ends_with;
use crate::sandbox::{EXAMPLE_ANSWERS, Sandbox};

crate::register_tests![
    error_suggests_one_job_which_succeeds,
    stress_error_suggests_one_job,
    small_input_needs_no_thread,
    library_falls_back_to_calling_thread,
];

/// Runs `onemove` with a thread stack size that cannot be allocated. Unlike a process limit, this
/// also applies to root.
const LIMITED_COMMAND: &str = "RUST_MIN_STACK=4000000000000000000 onemove";

const HINT: &str = "use fewer threads with -j";

fn error_suggests_one_job_which_succeeds() {
    let sandbox = Sandbox::new();
    sandbox.write_large_input("long.in");
    sandbox.expect_success("mkdir t; cp example.in t/a.in; cp example.in t/b.in");
    sandbox.expect_success("onemove solve long.in -o long.ans; onemove solve t --out-dir answers");
    for arguments in [
        "solve long.in -o out.ans",
        "solve t --out-dir out",
        "gen --seed 1 --cases 20000 -o out.in.gz",
        "check long.in long.ans",
        "check t answers --save-wrong wrong.in",
        "validate t",
        "extract long.in --per-file 500000 --out-dir parts",
        "show long.in --case 999999",
        "stats long.in",
    ] {
        // The variable sets the default thread count, which would be 1 on one core.
        sandbox.expect_error(&format!("RAYON_NUM_THREADS=2 {LIMITED_COMMAND} {arguments}"), HINT);
        let output = sandbox.run_shell(&format!("{LIMITED_COMMAND} {arguments} -j 1"));
        assert_eq!(output.exit_code, Some(0), "{arguments}: {}", output.stderr);
    }
    sandbox.expect_success("cmp out.ans long.ans");
}

fn stress_error_suggests_one_job() {
    Sandbox::new().expect_error(&format!("{LIMITED_COMMAND} stress --cases 1 -- cat"), HINT);
}

fn small_input_needs_no_thread() {
    let answers = Sandbox::new().expect_success(&format!("{LIMITED_COMMAND} solve example.in"));
    assert_eq!(answers, EXAMPLE_ANSWERS);
}

/// The compressed file is so small that the binary leaves it to the library to start the pool.
fn library_falls_back_to_calling_thread() {
    let sandbox = Sandbox::new();
    sandbox.write_large_input("long.in");
    let answers =
        sandbox.expect_success(&format!("gzip long.in; {LIMITED_COMMAND} solve long.in.gz"));
    assert_ends_with(&answers, "Case #1000000: 1\n");
}
