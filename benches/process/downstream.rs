//! The library's build time and run time in a downstream crate, in the default `cargo test` profile.

use std::fs;

use crate::group::BenchmarkGroup;

const MANIFEST: &str = concat!(
    "[package]\nname = 'user'\nedition = '2024'\n[workspace]\n",
    "[dev-dependencies]\nonemove = { default-features = false, path = '",
    env!("CARGO_MANIFEST_DIR"),
    "' }\n",
);

/// A test that prints the duration of a stress test of the baseline, and the time spent in the baseline.
const STRESS_TEST: &str = r#"
#[allow(dead_code)]
mod baseline;

#[test]
fn stress_baseline() {
    let mut solver_time = std::time::Duration::ZERO;
    let started = std::time::Instant::now();
    onemove::stress::assert_case_solver(|case| {
        let started = std::time::Instant::now();
        let mut grid = [[0; 8]; 8];
        for piece in case.pieces() {
            grid[piece.square.row() as usize][piece.square.column() as usize] = piece.kind.letter() as u8;
        }
        let mut count = 0;
        for piece in case.pieces() {
            count += baseline::count_captures(&grid, piece.square.row().into(), piece.square.column().into());
        }
        solver_time += started.elapsed();
        count
    });
    eprintln!("assert_case_solver: {:.2?}, of which the solver {solver_time:.2?}", started.elapsed());
}
"#;

const COUNT_TEST: &str =
    "#[test] fn count_captures() { assert_eq!(onemove::Board::default().count(), 0); }";
const SOLVE_TEST: &str = r#"#[test] fn solve_input() { onemove::solve("0", Vec::new(), &Default::default()).unwrap(); }"#;

pub fn bench_downstream_crate(group: &BenchmarkGroup) {
    group.run_command("mkdir -p src tests/baseline; touch src/lib.rs");
    for (name, text) in [
        ("Cargo.toml", MANIFEST),
        ("Cargo.lock", include_str!("../../Cargo.lock")),
        ("tests/baseline/mod.rs", include_str!("baseline.rs")),
        ("tests/stress.rs", STRESS_TEST),
        ("tests/count.rs", COUNT_TEST),
        ("tests/solve.rs", SOLVE_TEST),
    ] {
        fs::write(group.resolve_path(name), text).unwrap();
    }
    let format_build_command =
        |test| format!("cargo test -q --offline --target-dir target --test {test} --no-run");
    group.compare_commands_with_setup(
        "a cold build",
        "rm -rf target",
        &[&format_build_command("count")],
    );
    group.compare_commands_with_setup(
        "building a test without and with a call to solve",
        "rm -rf target/debug/incremental/count-* target/debug/incremental/solve-*; touch tests/*.rs",
        &[&format_build_command("count"), &format_build_command("solve")],
    );
    let stress_command = "cargo test -q --offline --target-dir target --test stress -- --nocapture";
    group.run_command(&format!("for round in 1 2 3; do {stress_command}; done"));
}
