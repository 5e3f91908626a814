//! Formats the `--json` line for one solver.

use std::path::Path;

use onemove::stress::{Build, CheckedBuild, FailureGroup, Finding, Share};
use serde_json::{Value, json};

use super::record::{CompletedTest, SavedFailure, SolverRecord, SolverResult};
use super::text::format_stop_reason;
use crate::terminal::json::serialize_check_report;
use crate::terminal::messages::format_error;

/// The maximum number of bytes of a solver's output in a group's `got`.
const MAX_OUTPUT_LEN: usize = 4096;

pub fn format_record(record: &SolverRecord) -> String {
    let mut object = match &record.result {
        SolverResult::Completed(test) => serialize_test(test),
        SolverResult::Error(error) => json!({"error": format_error(error)}),
        SolverResult::Skipped { .. } => json!({}),
    };
    object["solver"] = json!(record.solver.to_string_lossy());
    let command = record.command.as_ref();
    object["command"] = command
        .map(|words| words.iter().map(|word| word.to_string_lossy()).collect::<Value>())
        .into();
    object["seed"] = json!(record.seed);
    object["verdict"] = json!(record.get_verdict_name());
    object["reason"] = json!(record.format_reason());
    format!("{object}\n")
}

fn serialize_test(test: &CompletedTest) -> Value {
    let CompletedTest { outcome, elapsed, .. } = test;
    let serialize_share = |Share { sent, of }| json!({"sent": sent, "of": of});
    let mut object = test
        .get_failure()
        .map_or(json!({}), |failure| serialize_failure(failure, test.saved.first()));
    if let Some(failures) = &outcome.failures {
        let groups = failures.groups.iter().enumerate();
        object["groups"] =
            groups.map(|(index, group)| serialize_group(test, index, group)).collect();
        object["failed_cases"] = json!(failures.case_count);
        object["ungrouped_cases"] = json!(failures.count_ungrouped_cases());
        object["not_judged_cases"] = json!(test.count_unjudged_cases());
        object["stopped"] = json!(format_stop_reason(test));
        object["saved_wrong"] = json!(test.wrong_cases_path.as_deref().map(Path::to_string_lossy));
    }
    object["cases"] = json!(outcome.cases);
    object["corpus_cases"] = json!(outcome.corpus_cases);
    object["resume"] = json!(test.resume);
    object["runs"] = json!(outcome.runs);
    object["standard"] = json!(outcome.standard);
    object["seconds"] = json!(elapsed.as_secs_f64());
    object["slowest_run_seconds"] = json!(outcome.slowest_run.as_secs_f64());
    object["slowest_run_cpu_seconds"] =
        json!(outcome.slowest_run_cpu.map(|time| time.as_secs_f64()));
    object["peak_memory_bytes"] = json!(outcome.peak_memory.map(|peak| peak.bytes));
    object["peak_memory_is_bound"] = json!(outcome.peak_memory.map(|peak| peak.is_upper_bound));
    object["coverage"] = json!({
        "directed": serialize_share(outcome.coverage.directed),
        "pairs": serialize_share(outcome.coverage.pairs),
        "swarm_files": outcome.coverage.swarm_files,
        "every_t_up_to": outcome.coverage.every_total_up_to,
        "checked_cases": outcome.coverage.checked_cases,
        "checked_build": match outcome.coverage.checked_build {
            CheckedBuild::None => "none",
            CheckedBuild::Used => "used",
            CheckedBuild::Unavailable(_) => "unavailable",
        },
    });
    object
}

fn serialize_group(test: &CompletedTest, index: usize, group: &FailureGroup) -> Value {
    let FailureGroup { case_count, first_case, finding, .. } = group;
    let output = &finding.minimal.stdout;
    let mut object = serialize_failure(finding, test.saved.get(index));
    object["verdict"] = json!(finding.minimal.verdict.name());
    object["reason"] = json!(finding.reason());
    object["cases"] = json!(case_count);
    object["got"] = json!(String::from_utf8_lossy(&output[..output.len().min(MAX_OUTPUT_LEN)]));
    object["file"] = json!(test.get_input(first_case.input_index).map(Path::to_string_lossy));
    object["case"] = json!(first_case.number);
    object["needs_earlier_case"] = json!(finding.passes_alone.is_some());
    object
}

fn serialize_failure(failure: &Finding, saved: Option<&SavedFailure>) -> Value {
    let minimal = &failure.minimal;
    json!({
        "ending": minimal.ending,
        "build": if minimal.build == Build::Checked { "checked" } else { "optimised" },
        "case": failure.case(),
        "needs_blank_lines": failure.needs_blank_lines(),
        "ignores_input": minimal.ignored_input,
        "made_files": minimal.made_files.iter().map(|name| name.to_string_lossy()).collect::<Value>(),
        "shrinking": failure.shrinking.name(),
        "minimal_input": minimal.batch.input(),
        "expected": minimal.batch.answers(),
        "findings": minimal.report.as_ref().map(serialize_check_report),
        "stderr": failure.stderr_excerpt(),
        "saved": saved.map(|saved| saved.directory.to_string_lossy()),
        "replay": saved.map(|saved| &saved.replay),
    })
}
