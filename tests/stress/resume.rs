//! `--skip`, and continuing a search of `--input` that ended early.

use rustix::process::Signal;
use serde_json::Value;

use crate::fixtures::faulty_solver;
use crate::helpers::*;
use crate::sandbox::{Sandbox, send_signal, wait_for_output, wait_until};

crate::register_tests![
    skip_counts_across_inputs_and_keeps_case_numbers,
    skipped_file_is_not_read_beyond_its_header,
    skip_needs_input_with_remaining_cases,
    resume_command_finishes_search_after_case_budget,
    resume_command_continues_after_too_many_failed_runs,
    interrupted_search_and_its_continuation_equal_whole_search,
    incomplete_search_keeps_existing_wrong_cases,
    failure_is_reported_if_temporary_files_cannot_grow,
    resume_command_excludes_files_that_search_has_saved,
    wrong_cases_are_saved_if_report_cannot_be_printed if crate::requirements::IS_LINUX,
    invalid_simd_level_is_rejected,
];

const RARE_CASE: &str = "3\nA1-K\nH8-N\nD5-R\n";

/// Writes three compressed files of 30,000 cases in all. Only case 20,001 of the second has the rare
/// board, and lies several chunks into that file.
fn write_corpus(sandbox: &Sandbox) {
    sandbox.write_file("rare.in", format!("1\n{RARE_CASE}"));
    sandbox.expect_success(
        "mkdir corpus
         onemove gen --seed 1 --cases 4000 --kinds QBP --pieces 1-9 -o corpus/1.in.gz
         onemove gen --seed 2 --cases 20000 --kinds QBP --pieces 1-9 -o middle.in
         onemove extract middle.in rare.in corpus/1.in.gz -o corpus/2.in.gz
         onemove gen --seed 3 --cases 1999 --kinds QBP --pieces 1-9 -o corpus/3.in.gz",
    );
}

fn run_resume_command(sandbox: &Sandbox, report: &Value) -> Value {
    parse_report(&sandbox.run_shell(get_string(report, "resume")))
}

fn skip_counts_across_inputs_and_keeps_case_numbers(sandbox: &Sandbox) {
    write_corpus(sandbox);
    let solver = faulty_solver::format_command("rare-board");
    for skip_count in [4000, 23_950, 24_000] {
        let options = format!("--keep-going --input corpus --skip {skip_count}");
        let report = run_stress(sandbox, &format!("{options} -- {solver}"));
        assert_eq!(report["groups"][0]["file"], "corpus/2.in.gz", "{report}");
        assert_eq!(report["groups"][0]["case"], 20_001, "{report}");
        assert_eq!(report["cases"], 30_000 - skip_count, "{report}");
        assert_eq!(report["not_judged_cases"], 0, "{report}");
        assert_eq!(report["resume"], Value::Null, "{report}");
    }
    let report = run_stress(sandbox, &format!("--input corpus --skip 24001 -- {solver}"));
    assert_verdict(&report, "passed");
    assert_eq!(report["reason"], "skipped 24,001 cases", "{report}");
}

fn skipped_file_is_not_read_beyond_its_header(sandbox: &Sandbox) {
    sandbox.write_file("invalid.in", "2\n1\nZ9-K\n");
    let inputs = "--input invalid.in --input example.in";
    assert_eq!(run_stress(sandbox, &format!("{inputs} --skip 2 -- onemove solve"))["cases"], 3);
    let command = format!("onemove stress {inputs} --skip 1 -- onemove solve");
    sandbox.expect_error(&command, "invalid.in:3:1");
}

fn skip_needs_input_with_remaining_cases(sandbox: &Sandbox) {
    sandbox.expect_error("onemove stress --skip 1 -- onemove solve", "--input");
    let command = "onemove stress --input example.in --skip 3 -- onemove solve";
    sandbox.expect_error(command, "--skip 3 leaves no cases: --input contains 3");
}

fn resume_command_finishes_search_after_case_budget(sandbox: &Sandbox) {
    write_corpus(sandbox);
    let options = "--input corpus --skip 7 --cases 5000 --timeout 1m";
    let report = run_stress(sandbox, &format!("{options} -- onemove solve"));
    let expected = "onemove stress --input corpus --timeout=1m --skip 5007 --json -- onemove solve";
    assert_eq!(report["resume"], expected, "{report}");
    let report = run_resume_command(sandbox, &report);
    assert_eq!(report["cases"], 30_000 - 5007, "{report}");
    assert_eq!(report["resume"], Value::Null, "{report}");

    // A failure ends a search without `--keep-going`, so there is nothing to continue.
    assert_eq!(run_stress(sandbox, "--input corpus -- false")["resume"], Value::Null);
}

fn resume_command_continues_after_too_many_failed_runs(sandbox: &Sandbox) {
    sandbox.expect_success("onemove gen --seed 1 --cases 150 --pieces 1 -o a.in");
    let report = run_stress(sandbox, "--keep-going --input a.in -- false");
    assert_eq!(report["failed_cases"], 101, "{report}");
    let report = run_resume_command(sandbox, &report);
    assert_eq!(report["failed_cases"], 49, "{report}");
    assert_eq!(report["groups"][0]["case"], 102, "{report}");

    // The last case reaches the limit.
    let report = run_stress(sandbox, "--keep-going --input a.in --skip 49 -- false");
    assert_eq!(report["resume"], Value::Null, "{report}");
}

/// The solver hangs in the first run of at least 1,000 cases, until the interrupt.
fn interrupted_search_and_its_continuation_equal_whole_search(sandbox: &Sandbox) {
    write_corpus(sandbox);
    let solver = faulty_solver::format_command("short-bishop+short-queen+rare-crash");
    let hang = "[ $t -ge 1000 ] && mkdir hung 2> /dev/null && exec sleep 600";
    sandbox.write_file("script", format!("read t; {hang}; (echo $t; cat) | {solver}"));
    let options = "--keep-going --input corpus --shrink-time 1ms --save-wrong";
    let child =
        sandbox.spawn_shell(&format!("exec onemove stress --json {options} wrong.in -- sh script"));
    wait_until(|| sandbox.resolve_path("hung").exists());
    send_signal(&child, Signal::INT);
    let first_report = parse_stdout(&wait_for_output(child));
    let second_report = run_resume_command(sandbox, &first_report);
    assert_eq!(first_report["saved_wrong"], "wrong.in", "{first_report}");
    assert_eq!(second_report["saved_wrong"], "wrong-2.in", "{second_report}");

    run_stress(sandbox, &format!("{options} whole.in -- sh script"));
    let both_parts = sandbox.expect_success("onemove extract wrong.in wrong-2.in");
    assert_eq!(both_parts, sandbox.read_file("whole.in"));
    assert_contains(&both_parts, RARE_CASE);
}

fn incomplete_search_keeps_existing_wrong_cases(sandbox: &Sandbox) {
    sandbox.write_file("wrong.in.gz", "earlier");
    let run_search = |options: &str| {
        let command = "onemove stress --keep-going --input example.in --save-wrong wrong.in.gz";
        sandbox.run_shell(&format!("{command} {options} -- false")).stdout
    };
    assert_contains_all(&run_search("--cases 1"), &["are in wrong-2.in.gz", "Resume: "]);
    assert_contains(&run_search("--skip 1"), "are in wrong-3.in.gz");
    assert_eq!(sandbox.read_file("wrong.in.gz"), "earlier");
    assert_not_contains(&run_search(""), "are in wrong");
    let case_counts =
        "for name in wrong-2 wrong-3 wrong; do gzip -dc $name.in.gz | head -n 1; done";
    assert_eq!(sandbox.expect_success(case_counts), "1\n2\n3\n");
}

/// The limit on the file size admits the input, but not the 16 bytes that the log adds for each case.
fn failure_is_reported_if_temporary_files_cannot_grow(sandbox: &Sandbox) {
    sandbox.write_file("a.in", format!("100\n{}", "1\nA1-K\n".repeat(100)));
    // Not `onemove solve`: qemu exceeds the limit when it emulates `/proc/self/maps` for a solver.
    let solver = r#"sh -c 'read t; seq $t | sed "s/.*/Case #&: 1/"'"#;
    let command = "trap '' XFSZ; ulimit -f 2; onemove stress --json --keep-going --input a.in";
    let report = parse_report(&sandbox.run_shell(&format!("{command} -- {solver} | cat; exit 1")));
    assert_failure(&report, "wrong_answer", 1);
    assert_contains(get_string(&report, "stopped"), "a temporary file");
    assert_eq!(report["not_judged_cases"], 100, "{report}");
}

fn resume_command_excludes_files_that_search_has_saved(sandbox: &Sandbox) {
    let options = "--keep-going --input . --cases 1 --save-wrong a.in";
    let report = run_resume_command(sandbox, &run_stress(sandbox, &format!("{options} -- false")));
    assert_eq!([&report["cases"], &report["corpus_cases"]], [2, 3], "{report}");
}

fn wrong_cases_are_saved_if_report_cannot_be_printed(sandbox: &Sandbox) {
    let command = "onemove stress --keep-going --input example.in --save-wrong a.in -- false";
    assert_exit_code(&sandbox.run_shell(&format!("{command} > /dev/full")), 2);
    assert_starts_with(&sandbox.read_file("a.in"), "3\n");
}

fn invalid_simd_level_is_rejected(sandbox: &Sandbox) {
    let command = "onemove stress --input example.in -- onemove solve";
    sandbox.expect_error(&format!("ONEMOVE_SIMD=mmx {command}"), "'mmx' is not a SIMD level");
    sandbox.expect_success(&format!("ONEMOVE_SIMD=baseline {command}"));
}
