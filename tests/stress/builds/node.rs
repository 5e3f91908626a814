//! JavaScript and TypeScript sources.

use super::{assert_compile_error, install_shim, judge_one_case};
use crate::helpers::*;
use crate::requirements::{has_node, has_tsc, is_emulated};
use crate::sandbox::Sandbox;

crate::register_tests![
    syntax_overrides_module_type_in_package_json if has_node(),
    imports_resolve_from_source_directory if has_node(),
    files_next_to_script_are_not_overwritten if has_node(),
    syntax_error_is_a_compile_error if has_tsc(),
    reason_names_uncaught_exception if has_node(),
    reason_names_caught_exception_or_last_message if has_node(),
    worker_or_child_process_runs_second_file if has_node(),
    helper_can_import_main_file if has_node(),
    exit_does_not_drop_large_output if has_node(),
    display_and_tuning_variables_do_not_change_verdict if has_node(),
    shim_is_resolved_once if has_node(),
    deep_recursion_passes if has_node() && !is_emulated(),
    node_command_is_still_a_solver if has_node(),
];

const COMMONJS_SOLVER: &str = "const fs = require('fs');
if (require.main === module) console.log(`Case #${parseInt(fs.readFileSync(0))}: 0`);";

const ES_MODULE_SOLVER: &str = "import fs from 'node:fs';
if (import.meta.main) console.log(`Case #${parseInt(await fs.readFileSync(0))}: 0`);";

fn syntax_overrides_module_type_in_package_json(sandbox: &Sandbox) {
    for package_type in [None, Some("commonjs"), Some("module")] {
        if let Some(package_type) = package_type {
            sandbox.write_file("package.json", format!(r#"{{"type": "{package_type}"}}"#));
        }
        for source in [COMMONJS_SOLVER, ES_MODULE_SOLVER] {
            sandbox.write_file("sol.js", source);
            assert_verdict(&judge_one_case(sandbox, "", "sol.js"), "passed");
        }
    }
    for (name, source) in [
        ("sol.cjs", COMMONJS_SOLVER.to_owned()),
        ("sol.mjs", ES_MODULE_SOLVER.to_owned()),
        ("-my sol.ts", format!("let unused: number[];\n{COMMONJS_SOLVER}")),
        ("sol.cts", format!("let unused: number[];\n{COMMONJS_SOLVER}")),
        ("sol.mts", format!("let unused: number[];\n{ES_MODULE_SOLVER}")),
        ("SOL.TS", format!("interface Board {{}}\n{ES_MODULE_SOLVER}")),
    ] {
        sandbox.write_file(name, source);
        assert_verdict(&judge_one_case(sandbox, "", &format!("'./{name}'")), "passed");
    }
}

fn imports_resolve_from_source_directory(sandbox: &Sandbox) {
    sandbox.expect_success("mkdir -p 'a b/src' 'a b/node_modules/zero'");
    for name in ["a b/src/sibling.js", "a b/outer.js", "a b/node_modules/zero/index.js"] {
        sandbox.write_file(name, "exports.count = 0;");
    }
    sandbox.write_file("a b/src/typed.ts", "export const count: number = 0;");
    for (name, modules) in [
        ("sol.js", "['./sibling', '../outer', 'zero', __dirname + '/sibling'].map(require)"),
        (
            "sol.ts",
            "await Promise.all(['./typed.ts', 'zero', new URL('../outer.js', import.meta.url)].map(name => import(name)))",
        ),
    ] {
        let source = format!(
            "const modules = {modules};\nconsole.log('Case #1:', Math.max(...modules.map(module => module.count)));"
        );
        sandbox.write_file(&format!("a b/src/{name}"), source);
        assert_verdict(&judge_one_case(sandbox, "", &format!("'a b/src/{name}'")), "passed");
    }
}

fn files_next_to_script_are_not_overwritten(sandbox: &Sandbox) {
    let source = "require('fs').writeFileSync(__dirname + '/out', 'Case #1: 0\\n');";
    sandbox.write_file("sol.js", source);
    sandbox.write_file("out", "original");
    assert_verdict(&judge_one_case(sandbox, "", "--writes out sol.js"), "passed");
    assert_eq!(sandbox.read_file("out"), "original");
}

fn syntax_error_is_a_compile_error(sandbox: &Sandbox) {
    for (name, source) in [
        ("sol.js", "\nlet count = ;"),
        ("module.js", "import fs from 'fs';\nlet count = ;"),
        ("sol.ts", "\nlet count: number = ;"),
        ("sol.mts", "\nlet count: number = ;"),
        ("duplicate.ts", "let count: number;\nlet count;"),
    ] {
        sandbox.write_file(name, source);
        let report = assert_compile_error(sandbox, "", name);
        assert_starts_with(get_string(&report, "reason"), "SyntaxError");
        assert_contains(get_string(&report, "error"), &format!("\n{name}:2\n"));
    }
}

fn reason_names_uncaught_exception(sandbox: &Sandbox) {
    for (name, source, expected_reason) in [
        ("sol.ts", "throw new TypeError('no board' as string);", "TypeError: no board"),
        ("sol.mjs", "await Promise.reject(new Error('no board'));", "Error: no board"),
        ("sol.js", "throw 'no board';", "no board"),
        ("sol.js", "(function f() { f(); })();", "RangeError: Maximum call stack size exceeded"),
    ] {
        sandbox.write_file(name, source);
        let report = judge_one_case(sandbox, "", name);
        assert_verdict(&report, "crash");
        assert_eq!(report["reason"], expected_reason);
    }
}

fn deep_recursion_passes(sandbox: &Sandbox) {
    let source = "const recurse = depth => depth && recurse(depth - 1) * 2;
console.log('Case #1:', recurse(200000));";
    sandbox.write_file("sol.js", source);
    assert_verdict(&judge_one_case(sandbox, "", "sol.js"), "passed");
}

fn node_command_is_still_a_solver(sandbox: &Sandbox) {
    sandbox.write_file("sol.js", COMMONJS_SOLVER);
    assert_verdict(&judge_one_case(sandbox, "", "-- node sol.js"), "passed");
}

fn reason_names_caught_exception_or_last_message(sandbox: &Sandbox) {
    let throw = "throw new Error('no board');";
    for (source, expected_reason) in [
        (format!("(async () => {{ {throw} }})().catch(console.error);"), "Error: no board"),
        (
            format!("try {{ {throw} }} catch (e) {{ console.error(e); process.exit(1); }}"),
            "Error: no board",
        ),
        // Node.js prints no carets below a long line.
        (format!("{}{throw}", "0;".repeat(2000)), "Error: no board"),
        (
            "console.error('debug\\nno board'); process.exit(3);".into(),
            "exit status: 3; standard error: no board",
        ),
        (
            "await new Promise(() => {});".into(),
            "exit status: 13; standard error: Warning: Detected unsettled top-level await at sol.js:1",
        ),
        ("import 'node:fs'; process.exit(3);".into(), "exit status: 3"),
    ] {
        sandbox.write_file("sol.js", source);
        assert_eq!(judge_one_case(sandbox, "", "sol.js")["reason"], expected_reason);
    }
}

fn worker_or_child_process_runs_second_file(sandbox: &Sandbox) {
    let files = [
        ("count.js", "exports.count = 0;"),
        ("jobs/job.js", "console.log('Case #1:', require('../count').count);"),
        ("jobs/job.mjs", "console.log('Case #1:', await 0);"),
    ];
    write_files(sandbox, "project", &files);
    for statement in [
        "new Worker(__dirname + '/jobs/job.js')",
        "new Worker('./jobs/job.mjs')",
        "fork(__dirname + '/jobs/job')",
        "fork('jobs/job.mjs')",
        "fork(require.resolve('./jobs/job'), { execArgv: [] })",
        "process.argv[2] ? require('./jobs/job') : fork(__filename, ['child'], { cwd: '/' })",
        "spawn(process.execPath, [__dirname + '/jobs/job.js'], { stdio: 'inherit' })",
    ] {
        let imports = "const { Worker } = require('worker_threads'), { fork, spawn } = require('child_process');";
        sandbox.write_file("project/sol.js", format!("{imports}\n{statement};"));
        let report = judge_one_case(sandbox, "", "project/sol.js");
        assert_eq!(report["verdict"], "passed", "{statement}: {report}");
    }
}

fn helper_can_import_main_file(sandbox: &Sandbox) {
    let files = [
        ("sol.js", "exports.zero = 0; console.log('Case #1:', require('./rules').count);"),
        ("rules.js", "exports.count = require('./sol').zero;"),
        (
            "sol.mjs",
            "import { count } from './rules.mjs'; export const zero = 0; console.log('Case #1:', count());",
        ),
        ("rules.mjs", "import { zero } from './sol.mjs'; export const count = () => zero;"),
    ];
    write_files(sandbox, "project", &files);
    for path in ["project/sol.js", "project/sol.mjs"] {
        assert_verdict(&judge_one_case(sandbox, "", path), "passed");
    }
}

fn exit_does_not_drop_large_output(sandbox: &Sandbox) {
    sandbox.write_file("sol.js", "console.log('Case #1:' + ' '.repeat(5e5) + 0); process.exit();");
    assert_verdict(&judge_one_case(sandbox, "", "sol.js"), "passed");
}

fn display_and_tuning_variables_do_not_change_verdict(sandbox: &Sandbox) {
    sandbox.write_file("sol.js", "console.log('Case #1:', eval('0'));");
    let environment =
        "unset NO_COLOR; FORCE_COLOR=1 NODE_OPTIONS=--disallow-code-generation-from-strings";
    assert_verdict(&judge_one_case(sandbox, environment, "sol.js"), "passed");
    let report = judge_one_case(sandbox, "unset NO_COLOR; FORCE_COLOR=1", "-- node sol.js");
    assert_verdict(&report, "passed");
}

fn shim_is_resolved_once(sandbox: &Sandbox) {
    sandbox.write_file("sol.js", COMMONJS_SOLVER);
    let environment = install_shim(sandbox, "node");
    assert_verdict(&judge_one_case(sandbox, environment, "sol.js"), "passed");
}
