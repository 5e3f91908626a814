//! A stress test builds a source file even if every thread of the global rayon pool is blocked. This
//! is a separate test binary because it configures that pool.

// Wine has no compilers.
#![cfg(unix)]

use std::sync::{Arc, Barrier};

use onemove::Input;
use onemove::stress::{Hunt, Program, Toolchain};

#[test]
fn source_builds_while_all_pool_threads_are_blocked() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    let barrier = Arc::new(Barrier::new(2));
    let pool_barrier = Arc::clone(&barrier);
    rayon::spawn(move || {
        pool_barrier.wait();
        pool_barrier.wait();
    });
    barrier.wait();

    let directory = tempfile::tempdir().unwrap();
    for (name, source, expected_standard) in [
        ("sol.c", include_str!("../data/solver.c"), "gnu17"),
        ("sol.rs", r#"fn main() { println!("Case #1: 0"); }"#, "Rust 2024"),
    ] {
        let path = directory.path().join(name);
        std::fs::write(&path, source).unwrap();
        let program = Program::source(path, Toolchain::default()).unwrap();
        let corpus = Input::reader(&b"1\n1\nA1-K\n"[..]);
        let outcome = Hunt::default().program(&program, Some(corpus)).unwrap();
        assert_eq!(outcome.standard.as_deref(), Some(expected_standard));
    }
    barrier.wait();
}
