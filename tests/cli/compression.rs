//! Compressed inputs and outputs, and their interoperability with the standard tools.

use std::fs;

use crate::assertions::{assert_not_contains, assert_text_eq};
use crate::has_tool;
use crate::sandbox::{EXAMPLE_ANSWERS, Sandbox};

crate::register_tests![
    gzip_output_is_valid_and_independent_of_thread_count,
    zstd_output_is_valid_and_independent_of_thread_count if has_zstd(),
    reads_bgzip_output if has_tool("echo | bgzip > empty"),
    reads_pzstd_output if cfg!(feature = "zstd") && has_tool("echo | pzstd -q -1 > empty"),
    reads_zstd_output_with_and_without_checksum if has_zstd(),
    parse_error_leaves_gzip_stream_unterminated,
    parse_error_leaves_zstd_stream_unterminated if has_zstd(),
    selecting_cases_ignores_later_gzip_members,
    selecting_cases_ignores_later_zstd_frames if cfg!(feature = "zstd"),
    last_case_of_member_does_not_read_next_member,
    zero_padding_after_gzip_stream_is_accepted,
    unsupported_input_format_error_suggests_command,
    unsupported_output_extension_error_suggests_command,
    unsupported_zstd_option_is_named_in_error if has_zstd(),
    zstd_output_has_checksum if cfg!(feature = "zstd"),
    false_zstd_content_size_is_rejected_without_allocating if cfg!(feature = "zstd"),
];

/// Generates an input that spans several compressed frames.
const GEN_COMMAND: &str = "onemove gen --seed 1 --size 9MB";

/// Returns whether both the `zstd` feature and the `zstd` tool are available.
fn has_zstd() -> bool {
    cfg!(feature = "zstd") && has_tool("zstd -V")
}

fn gzip_output_is_valid_and_independent_of_thread_count() {
    assert_output_is_valid_and_deterministic("gz", "gzip");
}

fn zstd_output_is_valid_and_independent_of_thread_count() {
    assert_output_is_valid_and_deterministic("zst", "zstd");
}

/// Asserts that outputs with `extension` are identical for any `-j`, and that `tool` decompresses
/// them.
fn assert_output_is_valid_and_deterministic(extension: &str, tool: &str) {
    let sandbox = Sandbox::new();
    sandbox.expect_success(&format!("{GEN_COMMAND} -o in --answers ans"));
    for (command, expected_file) in
        [(GEN_COMMAND, "in"), ("onemove extract in", "in"), ("onemove solve in", "ans")]
    {
        sandbox.expect_success(&format!("{command} -j 1 -o 1.{extension}"));
        sandbox.expect_success(&format!("{command} -j 5 -o 5.{extension}"));
        sandbox.expect_success(&format!("cmp 1.{extension} 5.{extension}"));
        sandbox.expect_success(&format!("{tool} -qt 1.{extension}"));
        sandbox.expect_success(&format!("{tool} -dc 1.{extension} | cmp - {expected_file}"));
    }
    sandbox.expect_success(&format!("echo 0 | onemove solve -o empty.{extension}"));
    assert_eq!(sandbox.expect_success(&format!("{tool} -dc empty.{extension}")), "");
}

fn reads_bgzip_output() {
    assert_reads_output_of("bgzip");
}

fn reads_pzstd_output() {
    assert_reads_output_of("pzstd -q -1");
}

fn reads_zstd_output_with_and_without_checksum() {
    assert_reads_output_of("zstd -q -1");
    assert_reads_output_of("zstd -q -1 --no-check");
}

fn assert_reads_output_of(compressor: &str) {
    let sandbox = Sandbox::new();
    sandbox.expect_success(&format!("{GEN_COMMAND} -o in --answers ans"));
    sandbox
        .expect_success(&format!("{compressor} < in > compressed; {compressor} < ans > answers"));
    sandbox.expect_success("onemove solve -j 3 compressed | cmp - ans");
    sandbox.expect_success("cat compressed | onemove check - answers");
}

fn parse_error_leaves_gzip_stream_unterminated() {
    assert_parse_error_leaves_stream_unterminated("gz", "gzip");
}

fn parse_error_leaves_zstd_stream_unterminated() {
    assert_parse_error_leaves_stream_unterminated("zst", "zstd");
}

/// Asserts that `tool` and `onemove` both reject the partial stream that a failed command has
/// written to stdout.
fn assert_parse_error_leaves_stream_unterminated(extension: &str, tool: &str) {
    let sandbox = Sandbox::new();
    sandbox.expect_success(&format!(
        "{GEN_COMMAND} | sed '$s/-/+/' > bad; ln -s /dev/stdout out.{extension}"
    ));
    for subcommand in ["solve", "extract"] {
        let script = format!("onemove {subcommand} bad -o out.{extension} > partial.{extension}");
        sandbox.expect_error(&script, "bad separator");
        let output = sandbox.run_shell(&format!("{tool} -dc partial.{extension} > text"));
        assert_eq!(output.exit_code, Some(1), "{output:?}");
        assert_ne!(sandbox.read_file("text"), "", "{output:?}");
    }
    sandbox.expect_error(&format!("onemove solve partial.{extension}"), "truncated or corrupt");
}

fn selecting_cases_ignores_later_gzip_members() {
    assert_later_frames_are_ignored("gz");
}

fn selecting_cases_ignores_later_zstd_frames() {
    assert_later_frames_are_ignored("zst");
}

/// Asserts that `extract` and `show` accept a file that is truncated after the selected cases.
fn assert_later_frames_are_ignored(extension: &str) {
    let sandbox = Sandbox::new();
    let expected =
        sandbox.expect_success(&format!("{GEN_COMMAND} | onemove extract --case 1-3000"));
    sandbox.expect_success(&format!("{GEN_COMMAND} -o all.{extension}"));
    sandbox.expect_success(&format!("head -c 500000 all.{extension} > truncated"));
    assert_text_eq(
        sandbox.expect_success("onemove extract truncated --case 1-3000"),
        expected,
        extension,
    );
    sandbox.expect_success("onemove show truncated --case 3000");
    sandbox.expect_error("onemove show truncated --case 20000", "truncated or corrupt");
}

fn last_case_of_member_does_not_read_next_member() {
    let sandbox = Sandbox::new();
    sandbox.expect_success(
        r"(printf '3\n0\n1\nA1-K\n' | gzip; echo 0 | gzip | head -c 20) > truncated",
    );
    sandbox.expect_success("onemove show truncated --case 2");
}

fn zero_padding_after_gzip_stream_is_accepted() {
    Sandbox::new().expect_success("(gzip < example.in; head -c 70000 /dev/zero) | onemove solve");
}

fn unsupported_input_format_error_suggests_command() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("tar -cf t example.in; gzip < t > tz");
    sandbox.write_file("x", b"\xfd7zXZ\0\0\x04");
    sandbox.write_file("b", "BZh91AY&SY\x01");
    sandbox.write_file("z", "PK\x03\x04\n\0");
    for (file, suggestion) in [
        ("x", "xz -dc"),
        ("b", "bzip2 -dc"),
        ("z", "unzip -p"),
        ("t", "tar -xOf"),
        ("tz", "tar -xOf"),
    ] {
        let message = format!("use `{suggestion} FILE | onemove");
        sandbox.expect_error(&format!("onemove solve {file}"), &message);
        sandbox.expect_error(&format!("onemove check example.in {file}"), suggestion);
    }
}

fn unsupported_output_extension_error_suggests_command() {
    let sandbox = Sandbox::new();
    for (extension, suggestion) in [
        ("xz", "| xz >"),
        ("BZ2", "| bzip2 >"),
        ("zip", "| zip "),
        ("tgz", "tar -cf"),
        ("tar.gz", "tar -cf"),
    ] {
        sandbox.expect_error(&format!("onemove solve example.in -o out.{extension}"), suggestion);
        assert_eq!(sandbox.list_directory("."), ["example.in"]);
    }
}

fn unsupported_zstd_option_is_named_in_error() {
    let sandbox = Sandbox::new();
    let script = "cat example.in | zstd --long=30 | onemove solve";
    let output = sandbox.expect_error(script, "window size exceeds the limit of 128 MiB");
    assert_not_contains(&output.stderr, "corrupt");

    sandbox.expect_success(
        "onemove gen --seed 1 --cases 3000 | onemove extract --per-file 10 --out-dir set",
    );
    sandbox.expect_success("zstd -q --train set/* -o dict 2> /dev/null");
    sandbox.expect_error("zstd -D dict < example.in | onemove solve", "requires a dictionary");
}

fn zstd_output_has_checksum() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("onemove extract example.in -o example.zst");
    assert_eq!(sandbox.expect_success("onemove solve < example.zst"), EXAMPLE_ANSWERS);
    let mut bytes = fs::read(sandbox.resolve_path("example.zst")).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    sandbox.write_file("example.zst", bytes);
    sandbox.expect_error("onemove solve example.zst", "checksum");
}

fn false_zstd_content_size_is_rejected_without_allocating() {
    let sandbox = Sandbox::new();
    for content_size in [1, 1 << 24, 1 << 40, u64::MAX - 1] {
        let header = [&b"\x28\xb5\x2f\xfd\xc0\x00"[..], &content_size.to_le_bytes()].concat();
        sandbox.write_file("frame", [&header[..], b"\x21\0\0", b"1\n0\n"].concat());
        sandbox.expect_error("ulimit -d 200000; onemove solve -j 2 frame", "truncated or corrupt");
    }
}
