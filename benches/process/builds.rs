//! Compares the time from a source file to its minimal input with the bare build of that source.

use std::fs;

use crate::group::BenchmarkGroup;

/// Requires gcc's `cc` and `c++`, `go`, `javac`, `node`, `python3` and `tsc`.
pub fn bench_source_to_minimal_input(group: &BenchmarkGroup) {
    // Every solver gives a wrong answer for a board of two pieces.
    let c = include_str!("../../data/solver.c").replace("row_step == 1", "row_step == -1");
    let cpp =
        format!("#include <bits/stdc++.h>\n#define FOUR_BUGS\n{}", include_str!("baseline.cpp"));
    let rust = include_str!("baseline.rs").replace("[..4], 7", "[..4], 6");
    let javascript = include_str!("baseline.js").replace("[DIAGONAL, 7]", "[DIAGONAL, 6]");
    let typescript = javascript.replace("let offset =", "let offset: number =");
    let java = include_str!("OffByOne.java")
        .replace("int[100]", "int[caseCount + 1]")
        .replace("1 : 7", "1 : 6");

    for (name, source, bare_build) in [
        ("sol.c", &*c, "cc -O2 sol.c -o sol"),
        ("sol.cpp", &cpp, "c++ -O2 sol.cpp -o sol"),
        ("sol.rs", &rust, "rustc -O sol.rs -o sol"),
        ("sol.go", include_str!("wrong.go"), "go build -o sol sol.go"),
        ("OffByOne.java", &java, "javac OffByOne.java"),
        ("sol.py", include_str!("../../data/solver.py"), "python3 -m py_compile sol.py"),
        ("sol.js", &javascript, "node --check sol.js"),
        ("sol.ts", &typescript, "tsc --noCheck --outDir out sol.ts"),
    ] {
        fs::write(group.resolve_path(name), source).unwrap();
        let format_stress = |cache| {
            format!(
                "ONEMOVE_CACHE_DIR={cache} onemove stress --seed 1 {name} | grep 'Minimal input'"
            )
        };
        let [warm, cold, uncached] = ["warm", "cold", "off"].map(format_stress);
        let mut commands = vec![bare_build, &warm];
        if name == "sol.cpp" {
            commands.extend([&*cold, &uncached]);
        }
        group.run_command(&warm);
        // Each sample follows an edit, so that Go cannot reuse its previous build.
        let setup = format!("rm -rf cold sol; echo >> {name}");
        group.compare_commands_with_setup(name, &setup, &commands);
    }
}
