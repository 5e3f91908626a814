//! The default search finds each known bug and shrinks it to its smallest counterexample.

use std::assert_matches;

use libtest_mimic::Trial;
use onemove::generate::{Generator, Recipe, Shape};

use crate::create_test;
use crate::fixtures::{held_out_solver, mock_solver};
use crate::helpers::{assert_failure, get_string, read_saved_file, run_replay, stress_mock_solver};
use crate::requirements::is_emulated;
use crate::sandbox::Sandbox;

const WRONG_ANSWER: &str = "wrong_answer";
const MALFORMED_OUTPUT: &str = "malformed_output";
const CRASH: &str = "crash";

/// A mode of the mock solver, its verdict, and the case and piece counts of its minimal input.
type KnownBug = (&'static str, &'static str, usize, usize);

const KNOWN_BUGS: [KnownBug; 27] = [
    ("pawn-advances-by-digit", WRONG_ANSWER, 1, 2),
    ("pawn-backwards", WRONG_ANSWER, 1, 2),
    ("pawn-misses-a-diagonal", WRONG_ANSWER, 1, 2),
    ("pawn-slides", WRONG_ANSWER, 1, 2),
    ("ignores-blockers", WRONG_ANSWER, 1, 3),
    ("only-adjacent-blockers", WRONG_ANSWER, 1, 3),
    ("pawns-do-not-block", WRONG_ANSWER, 1, 3),
    ("king-captures-itself", WRONG_ANSWER, 1, 1),
    ("kings-not-captured", WRONG_ANSWER, 1, 2),
    ("knight-stops-early", WRONG_ANSWER, 1, 3),
    ("knight-falls-through", WRONG_ANSWER, 1, 2),
    ("knight-misses-a-jump", WRONG_ANSWER, 1, 2),
    ("bishop-range-6", WRONG_ANSWER, 1, 2),
    ("queen-misses-a-direction", WRONG_ANSWER, 1, 2),
    ("rook-ignored-on-a1", WRONG_ANSWER, 1, 2),
    ("wraps-by-rows", WRONG_ANSWER, 1, 2),
    ("wraps-by-columns", WRONG_ANSWER, 1, 2),
    ("write-past-h8", WRONG_ANSWER, 1, 2),
    ("zero-on-full-board", WRONG_ANSWER, 1, 64),
    ("board-not-cleared", WRONG_ANSWER, 2, 2),
    ("count-not-cleared", WRONG_ANSWER, 2, 3),
    ("knight-crash", CRASH, 1, 1),
    ("array-too-short", CRASH, 31, 31),
    ("skips-single-case", MALFORMED_OUTPUT, 1, 1),
    ("numbered-from-0", MALFORMED_OUTPUT, 1, 1),
    ("missing-newlines", MALFORMED_OUTPUT, 2, 2),
    ("debug-print", MALFORMED_OUTPUT, 1, 2),
];

pub fn list_tests() -> Vec<Trial> {
    let mut tests = Vec::new();
    for bug @ (mode, ..) in KNOWN_BUGS {
        let name = format!("known_bugs::{mode}");
        tests.push(create_test(&name, move |sandbox| assert_bug_is_found(sandbox, bug)));
    }
    let name = "known_bugs::traps_shape_exposes_every_wrong_answer_bug";
    tests.push(create_test(name, |_| traps_shape_exposes_every_wrong_answer_bug()));
    tests
}

fn assert_bug_is_found(sandbox: &Sandbox, (mode, verdict, case_count, piece_count): KnownBug) {
    // Starting a process is slow under Wine and qemu.
    let seed_count = if cfg!(windows) || is_emulated() { 1 } else { 3 };
    for seed in 1..=seed_count {
        // These options only replace the default time budgets.
        let options = format!("--seed {seed} --cases 5000 --shrink-time 1h");
        let report = stress_mock_solver(sandbox, &options, mode);
        assert_failure(&report, verdict, piece_count);
        assert_eq!(report["shrinking"], "complete", "{report}");
        assert_matches!(report["runs"].as_u64(), Some(..=20), "{report}");

        let input = get_string(&report, "minimal_input");
        assert_eq!(input.lines().next().unwrap().parse(), Ok(case_count), "{report}");
        assert_eq!(read_saved_file(sandbox, &report, "minimal.in"), input);
        let directory = get_string(&report, "saved");
        for stem in ["original", "minimal"] {
            sandbox.expect_exit_code(0, &format!("validate {directory}/{stem}.in"));
            sandbox.expect_exit_code(
                0,
                &format!("check {directory}/{stem}.in {directory}/{stem}.ans"),
            );
        }
        assert_eq!(run_replay(sandbox, &report).exit_code, Some(1), "{report}");
    }
}

fn traps_shape_exposes_every_wrong_answer_bug() {
    let mut missed_bugs = Vec::new();
    for seed in 0..100 {
        let recipe = Recipe { shape: Shape::Traps, ..Recipe::default() };
        let generator = Generator::new(seed, recipe).unwrap();
        let (mut input, mut expected) = (Vec::new(), Vec::new());
        generator.write(100, &mut input, Some(&mut expected), &Default::default()).unwrap();
        let [input, expected] = [input, expected].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(mock_solver::solve_input(&input, "correct"), expected, "seed {seed}");
        assert_eq!(held_out_solver::solve_input(&input, "correct"), expected, "seed {seed}");

        for (mode, verdict, ..) in KNOWN_BUGS {
            if verdict == WRONG_ANSWER && mock_solver::solve_input(&input, mode) == expected {
                missed_bugs.push((mode, seed));
            }
        }
        for bug in held_out_solver::BUGS {
            if held_out_solver::solve_input(&input, bug) == expected {
                missed_bugs.push((bug, seed));
            }
        }
    }
    assert_eq!(missed_bugs, []);
}
