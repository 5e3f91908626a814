//! TypeScript that Node.js alone cannot run.

use super::{assert_compile_error, judge_one_case};
use crate::helpers::*;
use crate::requirements::{has_node, has_tsc, is_emulated};
use crate::sandbox::{Sandbox, get_emulator_command};

crate::register_tests![
    import_needs_no_extension if has_node(),
    module_has_commonjs_names_without_tsc if has_node(),
    second_file_ignores_package_type if has_node(),
    unstrippable_source_is_compiled_with_tsc if has_tsc(),
    unstrippable_source_without_tsc_is_a_compile_error if has_node() && !is_emulated(),
    crash_after_tsc_names_source_line if has_tsc(),
];

/// Declarations of `count` that need more than stripping the types.
const UNSTRIPPABLE_SOURCES: [&str; 7] = [
    "enum Kind { King } namespace Rules { export const count = Kind.King; } const count = Rules.count;",
    "class Board { constructor(public count: number) {} } const { count } = new Board(<number>0);",
    "import fs = require('fs'); const count = fs.constants.O_RDONLY;",
    "import { ReadLine } from 'readline'; let input: ReadLine; const count = 0;",
    "import { Board } from './types'; const count: Board = 0;",
    "import { Kind } from './kinds'; const count = Kind.King;",
    "import { Kind } from './kinds'; const count = await Kind.King;",
];

/// Returns a shell assignment that leaves only `node`, `onemove` and any emulator on `PATH`.
fn hide_tsc(sandbox: &Sandbox) -> &'static str {
    sandbox.expect_success(
        r#"mkdir bin; ln -s "$(node -p process.execPath)" "$(command -v onemove)" bin"#,
    );
    if let Some(emulator) = get_emulator_command().first() {
        sandbox.expect_success(&format!(r#"ln -s "$(command -v {emulator})" bin"#));
    }
    "PATH=$PWD/bin"
}

/// Writes `sol.ts`, which prints the `count` of `declarations`, and the modules that it may import.
fn write_solver(sandbox: &Sandbox, declarations: &str) {
    sandbox.write_file("types.ts", "export type Board = number;");
    sandbox.write_file("kinds.ts", "export enum Kind { King }");
    sandbox.write_file("sol.ts", format!("{declarations}\nconsole.log('Case #1:', count);"));
}

fn import_needs_no_extension(sandbox: &Sandbox) {
    sandbox.expect_success("mkdir rules");
    sandbox.write_file("rules/index.ts", "export { count } from './counts';");
    sandbox.write_file("rules/counts.ts", "export const count: number = 0;");
    for import in [
        "import { count } from './rules'",
        "import { count } from './rules/counts'",
        "import { count } from './rules/counts.js'",
        "const { count } = require('./rules/counts')",
    ] {
        sandbox.write_file("sol.ts", format!("{import}; console.log('Case #1:', count);"));
        assert_verdict(&judge_one_case(sandbox, "", "sol.ts"), "passed");
    }
}

fn module_has_commonjs_names_without_tsc(sandbox: &Sandbox) {
    let environment = hide_tsc(sandbox);
    sandbox.write_file("rules.ts", "export const zero = 0; if (require.main === module) throw 1;");
    for declarations in [
        "export const count: number = require('fs').constants.O_RDONLY;",
        "export const count = require(__dirname + '/rules').zero;",
        "import { zero } from './rules'; const count = require.main === module ? zero : 1;",
        "import { createRequire } from 'module'; const require = createRequire(__filename), count = 0;",
    ] {
        write_solver(sandbox, declarations);
        let report = judge_one_case(sandbox, environment, "sol.ts");
        assert_eq!(report["verdict"], "passed", "{declarations}: {report}");
    }
}

fn second_file_ignores_package_type(sandbox: &Sandbox) {
    let environment = hide_tsc(sandbox);
    write_solver(sandbox, "import { count } from './rules'; import './globals';");
    sandbox.write_file("globals.ts", "globalThis.side = 8 as number;");
    sandbox.write_file("rules.ts", "export const count: number = 0;");
    for package_type in ["commonjs", "module"] {
        sandbox.write_file("package.json", format!(r#"{{"type": "{package_type}"}}"#));
        assert_verdict(&judge_one_case(sandbox, environment, "sol.ts"), "passed");
    }
}

fn unstrippable_source_is_compiled_with_tsc(sandbox: &Sandbox) {
    sandbox.write_file("tsconfig.json", "not a project");
    sandbox.write_file("package.json", r#"{"type": "commonjs"}"#);
    for declarations in UNSTRIPPABLE_SOURCES {
        write_solver(sandbox, declarations);
        let report = judge_one_case(sandbox, "", "sol.ts");
        assert_eq!(report["verdict"], "passed", "{declarations}: {report}");
    }
    sandbox.write_file("package.json", r#"{"type": "module"}"#);
    sandbox.write_file(
        "sol.mts",
        "import { Kind } from './kinds'; console.log('Case #1:', Kind.King);",
    );
    assert_verdict(&judge_one_case(sandbox, "", "sol.mts"), "passed");
    assert_eq!(sandbox.expect_success("find . -name '*.js'"), "");
}

fn unstrippable_source_without_tsc_is_a_compile_error(sandbox: &Sandbox) {
    let environment = hide_tsc(sandbox);
    for declarations in UNSTRIPPABLE_SOURCES {
        write_solver(sandbox, declarations);
        let report = assert_compile_error(sandbox, environment, "sol.ts");
        assert_contains(get_string(&report, "reason"), "tsc is not on PATH");
    }
}

fn crash_after_tsc_names_source_line(sandbox: &Sandbox) {
    sandbox.write_file("sol.ts", "export enum Kind { King, Queen }\nthrow new Error('no board');");
    let report = judge_one_case(sandbox, "", "sol.ts");
    assert_eq!(report["reason"], "Error: no board");
    assert_contains(get_string(&report, "stderr"), "sol.ts:2");
}
