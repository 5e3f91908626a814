//! `onemove solve --out-dir --resume`

use crate::assertions::assert_ends_with;
use crate::sandbox::{EXAMPLE_ANSWERS, Sandbox};

crate::register_tests![
    keeps_only_correct_outputs,
    rewrites_output_with_other_text_or_compression,
    keeps_output_from_another_compressor,
    refusal_to_overwrite_mentions_resume,
    rewrites_output_of_replaced_input,
    rewrites_truncated_compressed_output,
    reports_invalid_input_and_continues,
    reads_fifo_only_once,
];

const RESUME_ARGUMENTS: &str = "solve c --out-dir a --resume";

fn keeps_only_correct_outputs() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("mkdir c a; cp example.in c/absent.in; cp example.in c/correct.in");
    let incorrect_outputs = [
        ("empty", String::new()),
        ("extra", format!("{EXAMPLE_ANSWERS}Case #4: 0\n")),
        ("truncated", "Case #1: 3\nCase #2: 1\n".to_owned()),
        ("wrong", EXAMPLE_ANSWERS.replace('8', "9")),
    ];
    for (name, text) in &incorrect_outputs {
        sandbox.write_file(&format!("c/{name}.in"), sandbox.read_file("example.in"));
        sandbox.write_file(&format!("a/{name}.ans"), text);
    }
    sandbox.write_file("a/correct.ans", EXAMPLE_ANSWERS);
    sandbox.expect_success("touch -t 202101010000 c/*; touch -t 202001010000 a/correct.ans");

    assert_eq!(sandbox.expect_exit_code(0, RESUME_ARGUMENTS), "Kept 1 file, wrote 5 files\n");
    assert_eq!(sandbox.expect_success("find a -type f ! -newer c/correct.in"), "a/correct.ans\n");
    for name in ["absent", "empty", "extra", "truncated", "wrong"] {
        assert_eq!(sandbox.read_file(&format!("a/{name}.ans")), EXAMPLE_ANSWERS, "{name}");
    }
    assert_eq!(sandbox.expect_exit_code(0, RESUME_ARGUMENTS), "Kept 6 files, wrote 0 files\n");
}

fn rewrites_output_with_other_text_or_compression() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("mkdir c a; cp example.in c/x.in");
    sandbox.write_file("plain", EXAMPLE_ANSWERS);
    sandbox.write_file("bom", format!("\u{feff}{EXAMPLE_ANSWERS}"));
    let code_units = "\u{feff}".encode_utf16().chain(EXAMPLE_ANSWERS.encode_utf16());
    sandbox.write_file("utf16", Vec::from_iter(code_units.flat_map(u16::to_le_bytes)));
    sandbox.write_file("crlf", EXAMPLE_ANSWERS.replace('\n', "\r\n"));
    sandbox.write_file("lowercase", EXAMPLE_ANSWERS.to_lowercase());
    sandbox.write_file("unterminated", EXAMPLE_ANSWERS.trim_end());
    let mut scenarios = vec![
        ("ans", "gzip < plain"),
        ("ans", "cat bom"),
        ("ans", "cat utf16"),
        ("ans", "cat crlf"),
        ("ans", "cat lowercase"),
        ("ans", "cat unterminated"),
        ("ans", "(cat plain; echo)"),
        ("ans.gz", "cat plain"),
        ("ans.gz", "gzip < bom"),
        ("ans.gz", "gzip < utf16"),
        ("ans.gz", "gzip < plain | gzip"),
        ("ans.gz", "(gzip < plain; echo trailing)"),
    ];
    if cfg!(feature = "zstd") {
        sandbox.expect_success("onemove solve example.in -o plain.zst");
        scenarios.extend([("ans.gz", "cat plain.zst"), ("ans.zst", "gzip < plain")]);
    }
    for (extension, command) in scenarios {
        sandbox.expect_success(&format!("{command} > a/x.{extension}"));
        let arguments = format!("{RESUME_ARGUMENTS} --extension {extension}");
        for summary in ["Kept 0 files, wrote 1 file\n", "Kept 1 file, wrote 0 files\n"] {
            assert_eq!(sandbox.expect_exit_code(0, &arguments), summary, "{command}");
        }
        sandbox.expect_success(&format!(
            "onemove solve example.in -o x.{extension}; cmp x.{extension} a/x.{extension}"
        ));
    }
}

fn keeps_output_from_another_compressor() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("mkdir c a");
    sandbox.write_large_input("c/x.in");
    sandbox.expect_success("onemove solve c/x.in | gzip -1 > a/x.ans.gz");
    let summary = sandbox.expect_exit_code(0, &format!("{RESUME_ARGUMENTS} --extension ans.gz"));
    assert_eq!(summary, "Kept 1 file, wrote 0 files\n");
}

fn refusal_to_overwrite_mentions_resume() {
    let script = "onemove solve example.in --out-dir a; onemove solve example.in --out-dir a";
    Sandbox::new().expect_error(script, "--force to replace it, or --resume to keep it");
}

fn rewrites_output_of_replaced_input() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("mkdir c; echo 3 0 0 0 > c/x.in; onemove solve c --out-dir a");
    sandbox.expect_success("touch -t 202001010000 example.in; mv example.in c/x.in");
    sandbox.expect_success(&format!("onemove {RESUME_ARGUMENTS} -q"));
    assert_eq!(sandbox.read_file("a/x.ans"), EXAMPLE_ANSWERS);
}

fn rewrites_truncated_compressed_output() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("mkdir c a; cp example.in c/x.in; cp example.in c/y.in");
    sandbox.expect_success(
        "onemove solve example.in -o a/x.ans.gz; head -c 30 a/x.ans.gz > a/y.ans.gz",
    );
    let summary = sandbox.expect_exit_code(0, &format!("{RESUME_ARGUMENTS} --extension ans.gz"));
    assert_eq!(summary, "Kept 1 file, wrote 1 file\n");
    assert_eq!(sandbox.expect_success("gzip -dc a/y.ans.gz"), EXAMPLE_ANSWERS);
}

fn reports_invalid_input_and_continues() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("mkdir c a; cp example.in c/valid.in; echo 1 1 Z9-K > c/invalid.in");
    sandbox.write_file("a/invalid.ans", "Case #1: 0\n");
    let output = sandbox.expect_error(&format!("onemove {RESUME_ARGUMENTS}"), "c/invalid.in:1:");
    assert_ends_with(&output.stderr, "Kept 0 files, wrote 1 file\n");
}

fn reads_fifo_only_once() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("mkdir a; echo old > a/x.ans; mkfifo x.in");
    sandbox.expect_success("cat example.in > x.in & onemove solve x.in --out-dir a --resume -q");
    assert_eq!(sandbox.read_file("a/x.ans"), EXAMPLE_ANSWERS);
}
