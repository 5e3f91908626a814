//! `--help`, `--version`, man pages and shell completions.

use crate::assertions::{assert_contains, assert_ends_with, assert_not_contains};
use crate::sandbox::{Sandbox, wait_for_output};

crate::register_tests![
    every_subcommand_has_examples_man_page_and_completions if cfg!(unix),
    version_names_selected_simd_level if cfg!(unix),
    invalid_simd_level_exits_with_code_2 if cfg!(unix),
    invalid_simd_level_does_not_affect_help,
    man_page_omits_simd_level,
];

fn every_subcommand_has_examples_man_page_and_completions() {
    let sandbox = Sandbox::new();
    let main_page = sandbox.expect_success("onemove man");
    let completions = sandbox.expect_success("onemove completions fish");
    for name in "solve gen check validate extract show stats stress completions man".split(' ') {
        assert_contains(&sandbox.expect_success(&format!("onemove {name} --help")), "Examples:\n");
        assert_contains(&sandbox.expect_success(&format!("onemove man {name}")), ".SH SYNOPSIS");
        assert_contains(&main_page, name);
        assert_contains(&completions, name);
    }
}

fn version_names_selected_simd_level() {
    let version = Sandbox::new().expect_success("ONEMOVE_SIMD=baseline onemove --version");
    assert_ends_with(&version, " (baseline)\n");
}

fn invalid_simd_level_exits_with_code_2() {
    let message = "ONEMOVE_SIMD=mmx: 'mmx' is not a SIMD level; expected a supported level: ";
    Sandbox::new().expect_error("ONEMOVE_SIMD=mmx onemove solve example.in", message);
}

fn invalid_simd_level_does_not_affect_help() {
    let sandbox = Sandbox::new();
    for (arguments, expected_code) in
        [("--help", 0), ("solve --help", 0), ("man", 0), ("--version", 2)]
    {
        let output = wait_for_output(
            sandbox.build_onemove_command(arguments).env("ONEMOVE_SIMD", "mmx").spawn().unwrap(),
        );
        assert_eq!(output.exit_code, Some(expected_code), "{arguments}");
    }
}

fn man_page_omits_simd_level() {
    let level = onemove::VectorLevel::default();
    assert_not_contains(&Sandbox::new().expect_exit_code(0, "man"), &format!("({level})"));
}
