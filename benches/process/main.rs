//! End-to-end benchmarks that compare `onemove` with `wc -l` and a baseline solver. Linux only.
//!
//! `cargo bench --bench process` runs the first group; `-- NAME...` or `-- all` selects others.

mod baseline;
mod builds;
mod downstream;
mod group;
mod stress;

use group::BenchmarkGroup;

type Benchmark = fn(&BenchmarkGroup);

const GROUPS: [(&str, Benchmark); 17] = [
    ("headline", bench_main_workloads),
    ("shapes", bench_shapes),
    ("formatting", bench_formatting),
    ("io", bench_io),
    ("small", bench_small_inputs),
    ("commands", bench_subcommands),
    ("outputs", bench_check_outputs),
    ("gen", bench_generator),
    ("compression", bench_compression),
    ("threads", bench_thread_counts),
    ("stress", stress::bench_stress_search),
    ("depth", stress::bench_search_depth),
    ("keep-going", stress::bench_keep_going),
    ("shrinking", stress::bench_shrinking),
    ("builds", builds::bench_source_to_minimal_input),
    ("user", downstream::bench_downstream_crate),
    ("huge", bench_huge_input),
];

const GEN: &str = "onemove gen --seed 1 --size 1GB";
const SOLVE: &str = "onemove solve in";

fn main() {
    if std::env::var_os("RUN_AS_BASELINE").is_some() {
        return baseline::main().unwrap();
    }
    let names: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (index, (name, benchmark)) in GROUPS.into_iter().enumerate() {
        if names.iter().any(|selected| selected == name || selected == "all")
            || names.is_empty() && index == 0
        {
            benchmark(&BenchmarkGroup::new());
        }
    }
}

fn bench_main_workloads(group: &BenchmarkGroup) {
    group.run_command(&format!("{GEN} -o in --answers ans; \"$BASELINE\" < in | cmp - ans"));
    group.compare_commands("1 GB of 1-64 pieces", &["wc -l in", SOLVE, "\"$BASELINE\" < in"]);
}

fn bench_shapes(group: &BenchmarkGroup) {
    let sizes = ["1-64", "1-10", "64", "20-40", "1"].map(|pieces| format!("--pieces {pieces}"));
    let other_options = ["--sorted", "--kinds N", "--shape lines"];
    for options in sizes.iter().map(String::as_str).chain(other_options) {
        group.run_command(&format!("rm -f in; {GEN} {options} -o in"));
        let lower_simd_levels = onemove::VectorLevel::available()
            .skip(1)
            .map(|level| format!("ONEMOVE_SIMD={level} {SOLVE}"));
        let lower_simd_levels: Vec<_> = lower_simd_levels.collect();
        let commands = ["wc -l in", SOLVE, "onemove solve in -j 1"]
            .into_iter()
            .chain(lower_simd_levels.iter().map(String::as_str));
        group.compare_commands(options, &commands.collect::<Vec<_>>());
    }
}

fn bench_formatting(group: &BenchmarkGroup) {
    group.run_command(&format!("{GEN} -o in"));
    for (name, reformat) in [
        ("CRLF", r"sed 's/$/\r/' in"),
        ("blank lines", &format!("{GEN} --blank-lines")),
        ("an irregular line every four cases", "sed '0~134s/$/ /' in"),
        ("an irregular line every 100 cases", "sed '0~3350s/$/ /' in"),
        ("a trailing space", "sed 's/$/ /' in"),
        ("leading zeros", "sed 's/^[0-9]/0&/' in"),
        ("lower case", "tr A-Z a-z < in"),
        ("one line", r"tr '\n' ' ' < in"),
        ("UTF-16", "iconv -f ASCII -t UTF-16 in"),
    ] {
        // Uses large blocks, as for `in`, so that both files have the same page size in the page cache.
        group.run_command(&format!(
            "rm -f other; {reformat} | dd of=other bs=2M iflag=fullblock status=none"
        ));
        group.compare_commands(name, &[SOLVE, "onemove solve other"]);
    }
}

fn bench_io(group: &BenchmarkGroup) {
    group.run_command(&format!("{GEN} -o in --answers ans"));
    group.compare_commands("in", &[SOLVE, "onemove solve < in", "onemove solve --no-mmap in"]);
    group.compare_commands("through a pipe", &["cat in | wc -l", "cat in | onemove solve"]);
    group.compare_commands_with_setup(
        "out",
        "rm -f new",
        &[SOLVE, "cat ans > new", "onemove solve in -o new"],
    );
    let evict_cache = "dd if=in iflag=nocache count=0 status=none";
    group.compare_commands_with_setup(
        "not cached",
        evict_cache,
        &["cat in", SOLVE, "onemove solve --no-mmap in"],
    );
}

fn bench_small_inputs(group: &BenchmarkGroup) {
    group.run_command("onemove gen --seed 1 -o in --answers ans");
    let subcommands = [
        "solve in",
        "solve in -o out",
        "gen --seed 1",
        "check in ans",
        "validate in",
        "extract in",
        "show in",
    ];
    let commands = subcommands.map(|subcommand| format!("onemove {subcommand}"));
    let commands = ["\"$BASELINE\" < in"].into_iter().chain(commands.iter().map(String::as_str));
    let loops: Vec<_> =
        commands.map(|command| format!("for i in $(seq 1000); do {command}; done")).collect();
    group.compare_commands(
        "100 cases, 1,000 times",
        &loops.iter().map(String::as_str).collect::<Vec<_>>(),
    );

    group.run_command("onemove gen --seed 1 --cases 1000000 | onemove extract --out-dir many");
    let baseline_loop = "for f in many/*.in; do \"$BASELINE\" < $f > answers/${f#many/}; done";
    let setup = "rm -rf answers; mkdir answers";
    group.compare_commands_with_setup(
        "10,000 files",
        setup,
        &[baseline_loop, "onemove solve many --out-dir answers"],
    );
}

fn bench_subcommands(group: &BenchmarkGroup) {
    for pieces in ["1-64", "1-10"] {
        let gen_command = format!("{GEN} --pieces {pieces}");
        group.run_command(&format!("rm -f *; {gen_command} -o in --answers ans"));
        let commands = [
            SOLVE,
            "onemove stats in",
            "onemove check in ans",
            "onemove validate in --max-cases 99999999",
            "read last < in; onemove show in --case $last",
            "read last < in; onemove extract in --case $last",
            "onemove extract in",
        ];
        group.compare_commands(&format!("1 GB of {pieces} pieces"), &commands);
    }
}

fn bench_check_outputs(group: &BenchmarkGroup) {
    for pieces in ["1-64", "1-10"] {
        group.run_command(&format!("rm -f *; {GEN} --pieces {pieces} -o in --answers ans"));
        for (name, script) in [
            ("crlf", r"s/$/\r/"),
            ("lower-case", "s/C/c/"),
            ("wide", "s/ /  /g; s/$/ /"),
            ("irregular", "0~3s/C/c/; 0~5s/ /  /; 0~7s/$/ /"),
            ("wrong", "s/$/1/"),
        ] {
            group.run_command(&format!("sed '{script}' ans > {name}"));
        }
        let commands = [
            "onemove check in ans",
            "onemove check in crlf",
            "onemove check in lower-case",
            "onemove check in wide",
            "onemove check in irregular",
            "! onemove check in wrong",
            "! onemove check in wrong --save-wrong /dev/null",
            "! onemove check in wrong --save-wrong saved",
        ];
        group.compare_commands_with_setup(
            &format!("outputs for {pieces} pieces"),
            "rm -f saved",
            &commands,
        );
    }
}

fn bench_generator(group: &BenchmarkGroup) {
    let options = ["", "--sorted", "--pieces 1-10", "--shape lines", "--shape edges"];
    let commands = options.map(|options| format!("{GEN} {options}"));
    group.compare_commands("1 GB", &commands.each_ref().map(String::as_str));
}

/// Requires zstd, pzstd, pigz and bgzip. The gzip input is smaller because `pigz` is slow on it.
fn bench_compression(group: &BenchmarkGroup) {
    for (extension, size, tool, compressor, multi_frame_compressor) in [
        ("zst", "1GB", "zstd", "zstd -T2", "pzstd -qp2"),
        ("gz", "100MB", "gzip", "pigz -p2", "bgzip -@2"),
    ] {
        let gen_command = format!("onemove gen --seed 1 --size {size}");
        let [external, builtin] = [
            format!("{gen_command} | {compressor} > single-frame"),
            format!("{gen_command} -o builtin.{extension}"),
        ];
        group.compare_commands(&format!("writing {size} of {tool}"), &[&external, &builtin]);
        group.run_command(&format!("{gen_command} | {multi_frame_compressor} > multi-frame"));
        group.run_command(&format!("wc -c single-frame multi-frame builtin.{extension} >&2"));
        for file in [&format!("builtin.{extension}"), "multi-frame", "single-frame"] {
            let solve = format!("onemove solve {file}");
            group.compare_commands(
                &format!("reading {tool}"),
                &[&format!("{tool} -dc < {file}"), &solve, &format!("{solve} -j 1")],
            );
        }
    }
}

fn bench_thread_counts(group: &BenchmarkGroup) {
    group.run_command(&format!("{GEN} -o in"));
    let commands = [2, 64, 1024].map(|jobs| format!("{SOLVE} -j {jobs}"));
    group.compare_commands("more threads than cores", &commands.each_ref().map(String::as_str));
    group.run_command(
        "onemove gen --seed 1 --cases 3000 | onemove extract --per-file 1 --out-dir many",
    );
    group.compare_commands(
        "3,000 tiny files",
        &["onemove stats many", "onemove stats many -j 1024"],
    );
}

fn bench_huge_input(group: &BenchmarkGroup) {
    group.run_command(&format!("{GEN} -o in; onemove gen --seed 1 --size 10GB -o huge"));
    group.compare_commands("10 GB", &[SOLVE, "onemove solve huge", "wc -l huge"]);
}
