//! `onemove show`

use crate::assertions::{assert_contains, assert_not_contains};
use crate::sandbox::Sandbox;

crate::register_tests![
    svg_has_one_arrow_per_capture if cfg!(unix),
    case_number_out_of_range_exits_with_code_2 if cfg!(unix),
    piped_output_has_color_only_if_forced if cfg!(unix),
    text_after_selected_cases_is_ignored,
];

fn svg_has_one_arrow_per_capture() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("onemove show example.in --case 3 -o board.svg");
    let svg = sandbox.read_file("board.svg");
    assert_eq!(svg.matches(" takes ").count(), 8, "{svg}");
    assert_eq!(svg.matches("<circle").count(), 5, "{svg}");
}

fn case_number_out_of_range_exits_with_code_2() {
    Sandbox::new().expect_error("onemove show example.in --case 4", "case 4 is out of range");
}

fn piped_output_has_color_only_if_forced() {
    let sandbox = Sandbox::new();
    assert_not_contains(&sandbox.expect_success("unset NO_COLOR; onemove show example.in"), "\x1b");
    assert_contains(
        &sandbox.expect_success("unset NO_COLOR; CLICOLOR_FORCE=1 onemove show example.in"),
        "\x1b",
    );
}

fn text_after_selected_cases_is_ignored() {
    let sandbox = Sandbox::new();
    sandbox.write_file("trailing.in", sandbox.read_file("example.in") + "Thanks for reading\n");
    sandbox.expect_exit_code(0, "show trailing.in --case 3");
    sandbox.expect_exit_code(0, "extract trailing.in --case 1-3");
    sandbox.expect_exit_code(2, "extract trailing.in");
}
