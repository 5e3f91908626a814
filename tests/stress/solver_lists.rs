//! Whether the words before `--` are several solvers or one command.

use serde_json::json;

use crate::fixtures::sources::make_c_solver;
use crate::helpers::*;
use crate::sandbox::Sandbox;

crate::register_tests![
    each_executable_is_a_solver,
    executables_mix_with_sources_and_directories,
    report_names_the_command,
    unsupported_file_in_list_is_an_error,
    list_with_invalid_solver_is_not_a_command,
];

/// Writes the executables `correct` and `wrong`, which ignore their arguments.
fn write_executables(sandbox: &Sandbox) {
    sandbox.write_file("correct", "#!/bin/sh\nexec onemove solve\n");
    sandbox.write_file("wrong", "#!/bin/sh\nonemove solve | sed 's/: .*/: 999/'\n");
    sandbox.expect_success("chmod +x correct wrong");
}

fn each_executable_is_a_solver(sandbox: &Sandbox) {
    write_executables(sandbox);
    for solvers in ["./correct ./wrong", "correct wrong"] {
        let output =
            sandbox.run_shell(&format!("onemove stress --json --input example.in {solvers}"));
        assert_eq!(list_verdicts(&output), ["./correct passed", "./wrong wrong_answer"]);
        assert_exit_code(&output, 1);
        assert_exit_code(&run_replay(sandbox, &parse_json_lines(&output.stdout)[1]), 1);
    }
}

fn executables_mix_with_sources_and_directories(sandbox: &Sandbox) {
    write_executables(sandbox);
    sandbox.write_file("sol.c", make_c_solver(&[]));
    sandbox.expect_success("mkdir all; cp sol.c example.in all");
    let output = sandbox.run_shell("onemove stress --json --input example.in all ./wrong sol.c");
    assert_eq!(
        list_verdicts(&output),
        ["all/example.in not_judged", "all/sol.c passed", "./wrong wrong_answer", "sol.c passed"]
    );
}

fn report_names_the_command(sandbox: &Sandbox) {
    write_executables(sandbox);
    let text = sandbox.expect_success("onemove stress --input example.in ./correct 'no such file'");
    assert_contains(&text, "\nCommand: ./correct 'no such file'\n");
    let report = run_stress(sandbox, "--input example.in -- ./correct ./wrong");
    assert_eq!(report["command"], json!(["./correct", "./wrong"]));
}

fn unsupported_file_in_list_is_an_error(sandbox: &Sandbox) {
    write_executables(sandbox);
    sandbox.expect_success("touch sol.c sol.rb");
    sandbox.expect_error("onemove stress sol.c sol.rb", "SOLVER 'sol.rb' must be a directory");
    sandbox.expect_error("onemove stress ./correct absent.c", "cannot read absent.c");
}

fn list_with_invalid_solver_is_not_a_command(sandbox: &Sandbox) {
    write_executables(sandbox);
    sandbox.expect_success("touch sol.js sol.rb");
    for (arguments, expected_error) in [
        ("./wrnog", "SOLVER './wrnog' does not exist"),
        ("bin/wrong", "SOLVER 'bin/wrong' does not exist"),
        ("./wrong wrnog", "SOLVER 'wrnog' does not exist"),
        ("sol.js ./sol.rb", "SOLVER './sol.rb' is not a directory, an executable file or"),
    ] {
        let command = format!("onemove stress ./correct {arguments}");
        let output = sandbox.expect_error(&command, expected_error);
        assert_contains(&output.stderr, "argument of ./correct, put the command after --");
    }
    for command in ["-- ./correct ./wrnog", "./correct fast", "/bin/sh sol.rb", "sh ./correct"] {
        sandbox.write_file("sol.rb", "exec onemove solve");
        assert_verdict(&run_stress(sandbox, &format!("--input example.in {command}")), "passed");
    }
}
