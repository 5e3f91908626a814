//! Formats the text report for a single solver.

use std::path::PathBuf;
use std::time::Duration;

use indicatif::HumanCount;
use onemove::__private::{Destination, escape_path};
use onemove::render::Colour;
use onemove::stress::{CheckedBuild, ClosingRun, Coverage, EarlyStop, Finding, Share, Verdict};

use super::groups::format_groups;
use super::record::{CompletedTest, SavedFailure};
use crate::commands::stress::artifacts::MINIMAL_INPUT_FILE;
use crate::commands::stress::shell_commands::format_command;
use crate::files::inputs::format_input_name;
use crate::terminal::messages::format_count;

pub fn format_report(test: &CompletedTest, seed: u64) -> String {
    let outcome = &test.outcome;
    let totals = format_totals(test, seed);
    let text = match (test.get_failure(), &outcome.failures) {
        (Some(failure), Some(failures)) if !failures.groups.is_empty() => {
            let groups = format_groups(test, failures);
            let mut text = format!("Verdict: {}\n{groups}\n", failure.minimal.verdict);
            text += &format!("Tried:  {totals}\n");
            if test.inputs.is_empty() {
                text += "        and the cases of the boundary tests and swarm files\n";
            }
            text.extend(test.replay_all.iter().map(|replay| format!("Replay: {replay}\n")));
            text + &format_footer(test)
        }
        (Some(failure), _) => {
            let saved = test.saved.first();
            let destination = if saved.is_some() { Destination::Screen } else { Destination::File };
            format_failure_report(test, failure, saved, seed, destination)
        }
        (None, _) if outcome.was_interrupted => {
            format!("Interrupted: {totals}\n{}", format_footer(test))
        }
        (None, _) => {
            format!("No failure found: {totals}\n{}{}", format_coverage(test), format_footer(test))
        }
    };
    text + &format_continuation(test)
}

/// Formats the full report on `failure`, which has been `saved` if that is not `None`.
pub fn format_failure_report(
    test: &CompletedTest,
    failure: &Finding,
    saved: Option<&SavedFailure>,
    seed: u64,
    destination: Destination,
) -> String {
    let colour = if destination == Destination::Screen { Colour::Ansi } else { Colour::Off };
    format!(
        "{}\nTried:  {}\n{}{}",
        failure.format_report(colour, destination),
        format_totals(test, seed),
        format_failure_location(test, failure, saved),
        format_footer(test),
    )
}

fn format_totals(test: &CompletedTest, seed: u64) -> String {
    let CompletedTest { outcome, elapsed, .. } = test;
    let cases = match outcome.corpus_cases {
        Some(corpus_cases) if corpus_cases > outcome.cases => {
            format!("{} of {}", HumanCount(outcome.cases), format_count(corpus_cases, "case"))
        }
        _ => format_count(outcome.cases, "case"),
    };
    let runs = format_count(outcome.runs, "run");
    let text = format!("{cases} in {runs}, {:.2} s", elapsed.as_secs_f64());
    match test.skip_count {
        0 if test.inputs.is_empty() => format!("{text}, seed {seed}"),
        0 => text,
        count => format!("{text}, after skipping {}", HumanCount(count)),
    }
}

/// Returns why the search stopped before the end of its inputs or its budget, if it did.
pub fn format_stop_reason(test: &CompletedTest) -> Option<String> {
    match test.outcome.failures.as_ref().and_then(|failures| failures.early_stop.as_ref()) {
        Some(EarlyStop::Error(message)) => Some(message.clone()),
        Some(_) => Some("too many runs crashed, exceeded a limit or had malformed output".into()),
        None if test.outcome.was_interrupted => test.format_interruption(),
        None => None,
    }
}

/// Formats why the search ended early, where its failing cases are, and how to continue it.
fn format_continuation(test: &CompletedTest) -> String {
    let mut text = match (format_stop_reason(test), test.count_unjudged_cases()) {
        (None, _) => String::new(),
        (Some(reason), 0) => format!("Ended:  {reason}\n"),
        (Some(reason), count) => {
            format!("Ended:  {reason}; {} not judged\n", format_count(count, "case"))
        }
    };
    if let Some(path) = test.wrong_cases_path.as_ref().filter(|_| !test.is_search_complete()) {
        text += &format!("Wrong:  the failing cases of this part are in {}\n", escape_path(path));
    }
    text.extend(test.resume.iter().map(|command| format!("Resume: {command}\n")));
    text
}

fn format_footer(test: &CompletedTest) -> String {
    let outcome = &test.outcome;
    let mut text = String::new();
    if let Some(sanitizer_count) = outcome.coverage.checked_cases {
        let cases = format_count(outcome.cases, "case");
        text += &format!(
            "Builds: optimised on {cases}, sanitizer on {}\n",
            HumanCount(sanitizer_count)
        );
    }
    text.extend(outcome.standard.iter().map(|name| format!("Standard: {name}\n")));
    // Show how the command line was split into arguments, unless another command already shows it.
    if test.program.language().is_none() && test.get_failure().is_none() && test.resume.is_none() {
        text += &format!("Command: {}\n", format_command(&test.program));
    }
    if let Some(run) = outcome.unexplained_run
        && test.get_failure().is_none()
        && !outcome.was_interrupted
    {
        text += &format!(
            "Note: {run}.\n      That is correct only if the solver relies on T being at most 100.\n"
        );
    }
    for note in collect_notes(test) {
        text += &format!("{note}\n");
    }
    text
}

/// Returns the hints and warnings for `test`, which name the relevant options.
pub fn collect_notes(test: &CompletedTest) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(failure) = test.get_failure() {
        notes.extend(format_file_io_hint(test, failure));
    }
    if let CheckedBuild::Unavailable(reason) = &test.outcome.coverage.checked_build {
        notes.push(format!("Cases were judged without the sanitizer build: {reason}"));
    }
    notes
}

/// Returns a hint about `--reads` and `--writes` if `failure` suggests that the solver uses
/// different files for its input or output.
fn format_file_io_hint(test: &CompletedTest, failure: &Finding) -> Option<String> {
    let run = &failure.minimal;
    let format_source =
        |name: &Option<PathBuf>, stream: &str| name.as_ref().map_or(stream.to_owned(), escape_path);
    if run.ignored_input {
        Some("The solver did not read standard input. If it opens files other than /dev/stdin, specify them with --reads and --writes.".into())
    } else if run.verdict != Verdict::MalformedOutput || !run.stdout.is_empty() {
        None
    } else if test.program.reads.is_none() && test.program.writes.is_none() {
        Some(
            "The solver printed no output. If it writes its answers to a file, specify that file with --writes."
                .into(),
        )
    } else {
        let reads = format_source(&test.program.reads, "standard input");
        let writes = format_source(&test.program.writes, "standard output");
        Some(format!("The solver was expected to read {reads} and write {writes}."))
    }
}

/// Formats where `failure` was found, where it is saved, and its replay command.
fn format_failure_location(
    test: &CompletedTest,
    failure: &Finding,
    saved: Option<&SavedFailure>,
) -> String {
    let mut text = String::new();
    if let Some(input) = test.get_input(failure.input_index()).map(format_input_name) {
        let (first, last) = failure.case_range().into_inner();
        let case = failure.case().map(|case| format!("case {case}, in ")).unwrap_or_default();
        text += &format!("Found:  {case}the run of cases {first}-{last} of {input}\n");
    } else if failure.closing_run().is_some() || failure.is_from_swarm_file() {
        text += &format!("Found:  in {}\n", failure.original.batch.describe_source());
    }
    if let Some(SavedFailure { directory, replay }) = saved {
        text += &format!("Saved:  {}\n", escape_path(directory));
        if !failure.stderr().is_empty() {
            text += &format!(
                "Stderr: {}\n",
                escape_path(directory.join(MINIMAL_INPUT_FILE).with_extension("err"))
            );
        }
        text += &format!("Replay: {replay}\n");
    }
    text
}

fn format_coverage(test: &CompletedTest) -> String {
    let outcome = &test.outcome;
    let memory =
        outcome.peak_memory.map(|peak| format!("; peak memory: {peak}")).unwrap_or_default();
    let covered = if test.inputs.is_empty() {
        format_generated_coverage(&outcome.coverage)
    } else {
        test.format_partial_coverage().unwrap_or("the cases of --input".into())
    };
    let mut slowest =
        format!("{} of CPU time", format_milliseconds(outcome.slowest_run_cpu.unwrap_or_default()));
    if let Some(batch) = &outcome.slowest_batch {
        slowest += &format!(", on {}", batch.describe_source());
        if let Some(input) = test.get_input(batch.input_index()) {
            slowest += &format!(" of {}", format_input_name(input));
        }
    }
    format!("Covered: {covered}\nSlowest run: {slowest}{memory}\n")
}

fn format_generated_coverage(coverage: &Coverage) -> String {
    // The largest file contributes one more value of T.
    let distinct_t_count =
        1 + coverage.closing_runs.iter().filter(|run| matches!(run, ClosingRun::Total(_))).count();
    let case_count_coverage = match coverage.every_total_up_to {
        Some(max) => format!("every T up to {max}"),
        None => format!("{} of T", format_count(distinct_t_count as u64, "value")),
    };
    let has_blank_lines = coverage.closing_runs.contains(&ClosingRun::BlankLines);
    format!(
        "{}, {}, {case_count_coverage},\n         the boundary tests{}, and {} with varied distributions",
        format_sent_count(coverage.directed, "edge case"),
        format_sent_count(coverage.pairs, "two-piece board"),
        if has_blank_lines { " including blank lines" } else { "" },
        format_count(coverage.swarm_files, "swarm file"),
    )
}

fn format_sent_count(Share { sent, of }: Share, noun: &str) -> String {
    if of == 0 {
        format!("no {noun}s")
    } else if sent == of {
        format!("all {}", format_count(of, noun))
    } else {
        format!("{} of {}", HumanCount(sent), format_count(of, noun))
    }
}

pub fn format_milliseconds(time: Duration) -> String {
    format!("{} ms", HumanCount(time.as_micros().div_ceil(1000) as u64))
}
