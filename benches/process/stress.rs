//! Benchmarks of `onemove stress`.

use std::fs;

use crate::group::BenchmarkGroup;

const CPP_SOLVER: &str = include_str!("baseline.cpp");

/// Prints the number of cases that the default search judges, with and without screening runs.
/// Requires `c++`, `javac`, `node`, `python3` and `jq`.
pub fn bench_search_depth(group: &BenchmarkGroup) {
    let java_solver = include_str!("OffByOne.java").replace("int[100]", "int[caseCount + 1]");
    let python_solver = include_str!("../../data/solver.py").replace("range(1, 7)", "range(1, 8)");
    for (name, source) in [
        ("OffByOne.java", &*java_solver),
        ("baseline.js", include_str!("baseline.js")),
        ("solver.py", &python_solver),
        ("baseline.cpp", CPP_SOLVER),
    ] {
        fs::write(group.resolve_path(name), source).unwrap();
        for options in ["--batch 100", ""] {
            group.run_command(&format!(
                "onemove stress --seed 1 --json {options} {name} | jq -c --arg options '{options}' \
                 '{{solver, $options, verdict, cases, pairs: .coverage.pairs.sent, seconds}}' >&2"
            ));
        }
    }
}

/// Compares `--keep-going` with one pass of the solver, and prints its peak memory. Requires `c++`
/// and GNU `time`.
pub fn bench_keep_going(group: &BenchmarkGroup) {
    fs::write(group.resolve_path("solver.cpp"), CPP_SOLVER).unwrap();
    group.run_command("c++ -O2 -DFOUR_BUGS solver.cpp -o solver");
    let stress_command =
        "onemove stress --keep-going --input corpus --save-wrong wrong.in -- ./solver";
    for millions in [1, 10] {
        group.run_command("rm -rf corpus; mkdir corpus");
        for (seed, percent, options) in [
            (1, 40, ""),
            (2, 20, "--shape edges"),
            (3, 15, "--shape lines"),
            (4, 23, "--pieces 3-11 --kinds KRN"),
            (5, 2, "--pieces 60-64 --kinds KQB"),
        ] {
            let case_count = millions * percent * 10_000;
            group.run_command(&format!(
                "onemove gen --seed {seed} --cases {case_count} {options} -o corpus/{seed}.in"
            ));
        }
        group.run_command("onemove extract corpus -o all.in");
        group.compare_commands(
            &format!("{millions} million cases, four bugs"),
            &["./solver < all.in", &format!("{stress_command} | grep 'in 4 groups'")],
        );
        group.run_command(&format!("! /usr/bin/time -qf 'peak memory: %M KB' {stress_command}"));
    }
}

pub fn bench_stress_search(group: &BenchmarkGroup) {
    for (batch_size, run_count) in [(100, 4000), (100_000, 20)] {
        let case_count = batch_size * run_count;
        group.run_command(&format!("onemove gen --seed 1 --cases {batch_size} -o in"));
        let half_of_runs =
            format!("for i in $(seq {}); do \"$BASELINE\" < in; done", run_count / 2);
        let options = format!("-j 2 --shape random --batch {batch_size} --cases {case_count}");
        let commands = [
            format!("{half_of_runs} & {half_of_runs}; wait"),
            format!("onemove stress {options} -- \"$BASELINE\""),
        ];
        group.compare_commands(
            &format!("{run_count} runs of {batch_size} cases"),
            &[&commands[0], &commands[1]],
        );
    }
}

/// Times the build, search and shrinking for bugs that need a large input. Requires `cc` and `javac`.
pub fn bench_shrinking(group: &BenchmarkGroup) {
    let make_buffered_solver = |max_bytes| {
        let read_input = format!(
            r#"char piece[5]; static char text[32000];
            stdin = fmemopen(text, fread(text, 1, {max_bytes}, stdin), "r");"#
        );
        include_str!("../../data/solver.c").replace("char piece[5];", &read_input)
    };
    let solvers = [
        ("OffByOne.java", include_str!("OffByOne.java").to_owned()),
        ("truncates.c", make_buffered_solver(32_000)),
        ("overflows.c", make_buffered_solver(1 << 20)),
    ];
    let commands = solvers.map(|(name, source)| {
        fs::write(group.resolve_path(name), source).unwrap();
        format!("onemove stress --seed 1 {name} | grep 'Minimal input'")
    });
    group.compare_commands("to a minimal input", &commands.each_ref().map(String::as_str));
}
