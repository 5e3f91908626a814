//! `onemove gen`

use crate::sandbox::Sandbox;

crate::register_tests![
    default_output_is_valid_and_reproducible_from_printed_seed if cfg!(unix),
    pairs_shape_defaults_to_all_pairs,
    conflicting_options_exit_with_code_2 if cfg!(unix),
    seeded_output_is_identical_on_every_platform,
];

fn default_output_is_valid_and_reproducible_from_printed_seed() {
    let sandbox = Sandbox::new();
    let output = sandbox.run_shell("onemove gen -o random.in --answers random.ans");
    let seed = output.stderr.trim().strip_prefix("seed: ").unwrap();
    assert_eq!(
        sandbox.expect_success(&format!("onemove gen --seed {seed}")),
        sandbox.read_file("random.in")
    );
    assert_eq!(
        sandbox.expect_success("onemove validate random.in"),
        "random.in: valid, 100 cases\n"
    );
    assert_eq!(
        sandbox.expect_success("onemove check random.in random.ans"),
        "Correct: 100 cases\n"
    );
}

fn pairs_shape_defaults_to_all_pairs() {
    let text = Sandbox::new().expect_exit_code(0, "gen --seed 1 --shape pairs");
    assert_eq!(text.split_inclusive('\n').next(), Some("72576\n"));
    assert_eq!(text.lines().count(), 1 + 3 * 72_576);
}

fn conflicting_options_exit_with_code_2() {
    let sandbox = Sandbox::new();
    for (options, message) in [
        ("--cases 5 --size 1MB", "cannot be used with"),
        ("--shape pairs --size 1MB", "fixed size"),
        ("--shape pairs --cases 72577", "exceeds the 72576 cases"),
        ("--shape pairs --pieces 3", "cannot use --shape pairs with --pieces 3-3: shape"),
        (
            "--shape lines --kinds kp",
            "--kinds KP and --pieces 1-64: shape 'lines' requires Q, R or B",
        ),
        ("--pieces 9-3", "minimum 9 exceeds the maximum 3"),
        ("--pieces 1-65", "within 1-64"),
        ("--kinds KX", "KQRBNP"),
    ] {
        assert_eq!(sandbox.expect_error(&format!("onemove gen {options}"), message).stdout, "");
    }
}

/// Users store seeds and reuse them on other machines.
fn seeded_output_is_identical_on_every_platform() {
    let sandbox = Sandbox::new();
    let checksums = ["random", "lines", "edges", "pairs"].map(|shape| {
        let text =
            sandbox.expect_exit_code(0, &format!("gen --seed 2027 --cases 8000 --shape {shape}"));
        let mut crc = flate2::Crc::new();
        crc.update(text.as_bytes());
        crc.sum()
    });
    assert_eq!(checksums, [778722403, 3661465721, 350140467, 300558736]);
}
