//! Runs the `console` examples in `docs/`, and compares their output and exit codes.
//!
//! The examples of a page run in order in one sandbox. In an expected output, `...` matches any
//! text. A command must exit with code 0, unless `$ echo $?` and another code follow it.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::assertions::assert_contains;
use crate::sandbox::Sandbox;
use crate::{create_test, has_tool};

const PROJECT_ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Example {
    command: String,
    /// The interleaved stdout and stderr.
    expected_output: String,
    expected_code: i32,
}

/// Returns one test for each page that has examples, and two tests of the pages' text.
pub fn list_tests() -> Vec<Trial> {
    let mut tests = Vec::new();
    let mut example_count = 0;
    for entry in fs::read_dir(Path::new(PROJECT_ROOT).join("docs")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "md") {
            continue;
        }
        let examples = parse_examples(&fs::read_to_string(&path).unwrap());
        if examples.is_empty() {
            continue;
        }
        example_count += examples.len();
        let needs_jq = examples.iter().any(|example| example.command.starts_with("jq "));
        let name = format!("docs::examples_match_in_{}", path.file_stem().unwrap().display());
        let test = create_test(&name, move || run_examples(&examples));
        tests.push(test.with_ignored_flag(needs_jq && !has_tool("jq --version")));
    }
    tests.push(create_test("docs::pages_contain_examples", move || {
        assert!(example_count > 10, "expected more than 10 examples, found {example_count}");
    }));
    tests.push(create_test("docs::guide_rust_example_is_a_library_test", || {
        for rest in include_str!("../../docs/guide.md").split("```rust\n").skip(1).take(2) {
            let (code, _) = rest.split_once("```").unwrap();
            assert_contains(include_str!("../library/guide.rs"), code);
        }
    }));
    tests
}

fn parse_examples(markdown: &str) -> Vec<Example> {
    let mut examples: Vec<Example> = Vec::new();
    for rest in markdown.split("```console").skip(1) {
        let (block, _) = rest.split_once("\n```").expect("unterminated `console` block");
        for entry in block.split("\n$ ").skip(1) {
            let (command, output) = entry.split_once('\n').unwrap_or((entry, ""));
            if command == "echo $?" {
                let previous = examples.last_mut().expect("`echo $?` must follow a command");
                previous.expected_code = output.parse().expect("`echo $?` must print an integer");
            } else {
                let (command, expected_output) = (command.into(), output.into());
                examples.push(Example { command, expected_output, expected_code: 0 });
            }
        }
    }
    examples
}

/// Runs all `examples`, and then reports every mismatch at once.
fn run_examples(examples: &[Example]) {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(Path::new(PROJECT_ROOT).join("data"), sandbox.resolve_path("data"))
        .unwrap();
    let mut mismatches = Vec::new();
    for Example { command, expected_output, expected_code } in examples {
        let output = sandbox.run_shell(&format!("exec 2>&1; {command}"));
        let actual_output = output.stdout.trim_end();
        if !matches_pattern(actual_output, expected_output) {
            mismatches.push(format!(
                "$ {command}\n--- expected output\n{expected_output}\n\
                --- actual output\n{actual_output}"
            ));
        }
        if output.exit_code != Some(*expected_code) {
            mismatches.push(format!(
                "$ {command}\nexpected exit code {expected_code}, got {:?}",
                output.exit_code
            ));
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n\n"));
}

/// Returns whether `text` matches `pattern`, in which `...` is a wildcard.
fn matches_pattern(text: &str, pattern: &str) -> bool {
    let Some((prefix, pattern_rest)) = pattern.split_once("...") else { return text == pattern };
    let Some(text_rest) = text.strip_prefix(prefix) else { return false };
    (0..=text_rest.len())
        .filter_map(|offset| text_rest.get(offset..))
        .any(|suffix| matches_pattern(suffix, pattern_rest))
}
