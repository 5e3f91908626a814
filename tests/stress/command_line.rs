//! How the solver is specified on the command line, and the errors if it cannot be started.

use crate::fixtures::sources::make_c_solver;
use crate::helpers::*;
use crate::requirements::is_emulated;
use crate::sandbox::Sandbox;

crate::register_tests![
    missing_executable_exits_with_code_2 if !is_emulated(),
    unsupported_language_suggests_interpreter if !is_emulated(),
    error_is_reported_as_json if !is_emulated(),
    memory_limit_without_unit_is_a_usage_error,
    special_characters_are_preserved_in_replay,
    options_before_double_dash_belong_to_onemove,
];

fn missing_executable_exits_with_code_2(sandbox: &Sandbox) {
    sandbox.expect_error("onemove stress -- ./missing", "cannot run ./missing");
    sandbox.expect_error("cp example.in sol; chmod +x sol; onemove stress sol", "use ./sol");
    sandbox.expect_error("onemove stress -- 'python3 x.py'", "not run by a shell");
}

fn unsupported_language_suggests_interpreter(sandbox: &Sandbox) {
    sandbox.write_file("sol.rb", "");
    for (arguments, path) in
        [("sol.rb", "sol.rb"), ("./sol.rb", "./sol.rb"), ("-- sol.rb", "sol.rb")]
    {
        let command = format!("onemove stress {arguments}");
        let output = sandbox.expect_error(&command, "is not a source file in C, C++");
        assert_contains(&output.stderr, &format!("stress -- ruby {path}`"));
    }
    sandbox.expect_error("chmod +x sol.rb; onemove stress sol.rb", "-- ruby sol.rb");
    sandbox.expect_error("touch sol.kt; onemove stress sol.kt", "`onemove stress ./EXECUTABLE`");
    for arguments in ["sol.c sol.kt", "--json . >&2"] {
        let command = format!("touch sol.c; onemove stress {arguments}");
        sandbox.expect_error(&command, "pass its compiled executable, or its command after --");
    }
}

fn error_is_reported_as_json(sandbox: &Sandbox) {
    sandbox.expect_success("touch sol.rb; echo 0 > empty.in");
    for (arguments, expected) in [
        ("-- ./absent", "cannot run ./absent"),
        ("absent.c", "cannot read absent.c"),
        ("sol.rb", "sol.rb is not a source file"),
        ("--input empty.in -- onemove solve", "--input contains no cases"),
    ] {
        let output = sandbox.run_shell(&format!("onemove stress --json {arguments}"));
        let report = parse_stdout(&output);
        assert_verdict(&report, "error");
        assert_starts_with(get_string(&report, "error"), expected);
        assert_exit_code(&output, 2);
    }
}

fn memory_limit_without_unit_is_a_usage_error(sandbox: &Sandbox) {
    sandbox
        .expect_error("onemove stress --memory-limit 512 -- true", "expected a unit, as in 512MB");
    sandbox
        .expect_error("onemove stress --memory-limit 0 -- true", "expected a size greater than 0");
    // A plausible number of bytes needs no unit.
    let report = run_stress(sandbox, "--input example.in --memory-limit 512000000 -- true");
    assert_contains(get_string(&report, "replay"), " --memory-limit=512000000B ");
    assert_exit_code(&run_replay(sandbox, &report), 1);
}

fn special_characters_are_preserved_in_replay(sandbox: &Sandbox) {
    sandbox.write_file("source", "#!/bin/sh\nprintf '%s|' \"$@\" > args\n");
    sandbox.expect_success("cp source 'my solver'; chmod +x 'my solver'");
    let arguments = r#"--save-dir "it's here" -- './my solver' '$(touch x)' '' "a'b" '*'"#;
    let report = run_stress(sandbox, arguments);
    sandbox.expect_success("rm args");
    assert_exit_code(&run_replay(sandbox, &report), 1);
    assert_eq!(sandbox.read_file("args"), "$(touch x)||a'b|*|");
}

fn options_before_double_dash_belong_to_onemove(sandbox: &Sandbox) {
    sandbox.write_file("script", "#!/bin/sh\nexec onemove solve \"$@\"\n");
    assert_eq!(run_stress(sandbox, "sh script --cases 7")["cases"], 7);
    sandbox.expect_success("mkdir onemove; onemove stress onemove solve --seed 1 --cases 300");
    sandbox.expect_error("onemove stress sh -e script", "put its command after --");
    sandbox.expect_error("onemove stress sh -- script", "either before -- or after it");

    sandbox.expect_success("cp script sol.py; chmod +x sol.py");
    sandbox.expect_success("onemove stress --seed 1 --cases 300 -- ./sol.py -j 1");
    sandbox.expect_success("onemove stress --seed 1 --cases 300 -- ./sol.py");
    sandbox.write_file("sol.c", make_c_solver(&[]));
    sandbox.expect_success("chmod +x sol.c; cp example.in b.in");
    for solver in ["sol.c", "./sol.c", "-- ./sol.c", "-- sh script"] {
        let report = run_stress(sandbox, &format!("--input example.in b.in {solver}"));
        assert_eq!(report["cases"], 6, "{report}");
    }
}
