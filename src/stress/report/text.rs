//! Formats a failure as a human-readable report.

use std::fmt;

use super::crash;
use super::finding::{Finding, Shrinking};
use super::run::{Build, Run, Verdict};
use crate::check::Report;
use crate::chess::{Kind, Piece};
use crate::render::{self, Colour, escape_path};

/// The maximum number of lines shown from the minimal input.
const MAX_INPUT_LINES: usize = 20;

/// The largest board that a command's report shows in full. A larger one would push the verdict off
/// the screen.
const MAX_SCREEN_PIECES: usize = 8;

/// Where a report goes. It determines the level of detail, and how options are named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// The caller of the library.
    Library,
    /// The output of the command, if the full report has been saved.
    Screen,
    /// The saved report of the command.
    File,
}

impl Finding {
    /// Returns a report with the verdict, the minimal input, and the expected and actual output.
    ///
    /// Where it helps, the report also draws the board with its captures, using `colour`. Text from
    /// the solver is escaped and truncated.
    pub fn describe(&self, colour: Colour) -> String {
        self.format_report(colour, Destination::Library)
    }

    /// Returns the [report](Self::describe) for `destination`.
    #[doc(hidden)]
    pub fn format_report(&self, colour: Colour, destination: Destination) -> String {
        let Run { batch, stdout, report, made_files, .. } = &self.minimal;
        let drawn_label = self.select_case_to_draw();
        let is_truncated = destination == Destination::Screen
            && drawn_label.is_some()
            && batch.cases.len() == 1
            && batch.pieces() > MAX_SCREEN_PIECES;
        let mut text = self.format_verdict_line();
        for hint in self.collect_hints().into_iter().chain(self.format_advice(destination)) {
            text += &format!("{hint}\n");
        }
        let title = if self.shrinking == Shrinking::Complete { "Minimal input" } else { "Input" };
        text += &format_section(
            &format!("{title} ({})", batch.format_size()),
            batch.input().as_bytes(),
            if is_truncated { 2 } else { MAX_INPUT_LINES },
        );

        if self.minimal.verdict != Verdict::WrongAnswer && !self.minimal.has_right_answers {
            text += &format_section("Expected", batch.answers().as_bytes(), 5);
            text += &format_section("Got", stdout, 5);
        }
        if let Some(report) = report {
            text += &format!("\n{report}");
        }
        text.extend(self.format_failing_kinds().map(|line| line + "\n"));
        let diagnostic_run = self.get_diagnostic_run();
        let excerpt = crash::extract_excerpt(&diagnostic_run.stderr);
        if !excerpt.is_empty() {
            text += match diagnostic_run.build {
                Build::Checked => "\nStandard error of the sanitizer build:\n",
                Build::Optimised => "\nStandard error:\n",
            };
            text.extend(excerpt.iter().map(|line| indent_line(line)));
        }
        if !made_files.is_empty() {
            let names: Vec<String> = made_files.iter().take(5).map(escape_path).collect();
            text += &format!("\nFiles created: {}\n", names.join(", "));
        }
        if let Some(label) = drawn_label {
            let board = batch.get_case_by_label(label).1.board();
            let render_board = if is_truncated { render::format_grid } else { render::text };
            text += &format!("\nCase #{label}:\n{}", render_board(&board, colour));
        }
        text
    }

    /// Says which pieces of a small minimal board matter, for example as `A8 must be a bishop; H1
    /// can be any kind`.
    #[doc(hidden)]
    pub fn format_failing_kinds(&self) -> Option<String> {
        let pieces = self.minimal.batch.cases().next()?.pieces();
        let format_piece = |(piece, kinds): (&Piece, &Option<Vec<Kind>>)| {
            let names = Vec::from_iter(kinds.iter().flatten().map(|kind| kind.name()));
            match &names[..] {
                [] => format!("{} can be any kind", piece.square),
                [name] => format!("{} must be a {name}", piece.square),
                [first @ .., last] => {
                    format!("{} must be a {} or {last}", piece.square, first.join(", "))
                }
            }
        };
        Some(
            Vec::from_iter(pieces.iter().zip(self.failing_kinds.as_ref()?).map(format_piece))
                .join("; "),
        )
    }

    /// Returns why shrinking stopped early and what to do about it, or `None` if it completed.
    pub(crate) fn format_advice(&self, destination: Destination) -> Option<String> {
        let [shrink_time, timeout, one_job] = match destination {
            Destination::Library => {
                ["`Hunt::shrink_time`", "`Program::timeout`", "`Hunt::jobs` = 1"]
            }
            Destination::Screen | Destination::File => ["--shrink-time", "--timeout", "-j 1"],
        };
        let advice = match self.shrinking {
            Shrinking::Complete => return None,
            Shrinking::OutOfTime => {
                let mut advice = format!("Shrinking ran out of time, so a smaller input may also fail. Increase {shrink_time}");
                if self.minimal.verdict == Verdict::TimeLimit {
                    advice += &format!(", or decrease {timeout}");
                }
                advice + "."
            }
            Shrinking::Interrupted => "Shrinking was interrupted, so a smaller input may also fail.".into(),
            Shrinking::SolverLost => {
                "The solver changed or could no longer be started, so a smaller input may also fail.".into()
            }
            Shrinking::NeedsSpelling => {
                let features = self.needed_formatting.features.iter().map(ToString::to_string);
                let features = features.reduce(|list, feature| format!("{list} and {feature}"));
                format!(
                    "The failure needs the file's {}, so the input was not shrunk.",
                    features.as_deref().unwrap_or("formatting")
                )
            }
            Shrinking::Unsteady => format!(
                "The failure is flaky: it did not recur on the same input, so the input was not shrunk. Look for uninitialised memory, randomness, or a file that concurrent runs share ({one_job} rules that out)."
            ),
        };
        Some(advice)
    }

    /// Returns a one-line summary: the first output format error or wrong answer, the exception, or
    /// the termination status with the last line of standard error.
    pub fn reason(&self) -> String {
        let Run { verdict, report, ending: termination, build, .. } = &self.minimal;
        let summary = report.as_ref().and_then(Report::summary);
        let describe_cause = || {
            crash::extract_cause_line(self.stderr()).unwrap_or_else(|| {
                let termination = termination.clone().unwrap_or_default();
                match crash::extract_last_message(self.stderr()) {
                    Some(message) if *verdict == Verdict::Crash => {
                        format!("{termination}; standard error: {message}")
                    }
                    _ => termination,
                }
            })
        };
        let reason = match (summary, termination) {
            // An uncaught exception in a thread truncates the output, but leaves the exit code 0.
            (Some(summary), None) if *verdict == Verdict::MalformedOutput => {
                crash::extract_cause_line(self.stderr()).unwrap_or(summary)
            }
            (Some(summary), None) => summary,
            (Some(summary), Some(_)) => format!("{summary}; then {}", describe_cause()),
            (None, Some(termination)) if self.has_only_wrong_exit_status() => {
                format!("correct answers, but {termination}")
            }
            (None, _) => describe_cause(),
        };
        if *build == Build::Checked { format!("sanitizer build: {reason}") } else { reason }
    }

    fn format_verdict_line(&self) -> String {
        let Run { verdict, ending: termination, build, .. } = &self.minimal;
        let mut text = format!("Verdict: {verdict}");
        if let Some(termination) = termination {
            text += &format!(" ({termination})");
        }
        if *build == Build::Checked {
            text += ", in the sanitizer build";
        }
        let blank_lines = match self.needed_formatting.blank_line_count {
            0 => return text + "\n",
            1 => "blank lines".to_owned(),
            count => format!("{count} consecutive blank lines"),
        };
        text += &format!(", only with {blank_lines} between cases, which the statement allows");
        text + "\n"
    }

    /// Returns the diagnostic hints that follow the verdict line.
    fn collect_hints(&self) -> Vec<String> {
        let mut hints = Vec::new();
        if self.has_only_wrong_exit_status() {
            hints.push("The answers are correct, but the exit status is not 0.".into());
        }
        if self.is_only_checked {
            hints.push(
                "The optimised build passes on this input. Only the sanitizer build fails.".into(),
            );
        }
        if self.minimal.build == Build::Checked && self.minimal.report.is_some() {
            hints.push(
                "Look for an uninitialised variable: the sanitizer build fills those with a pattern."
                    .into(),
            );
        }
        if let Some(label) = self.passes_alone {
            hints.push(format!(
                "Case #{label} passes alone: look for state that is not reset between cases, or an array that is too small."
            ));
        }
        hints
    }

    fn has_only_wrong_exit_status(&self) -> bool {
        let Run { verdict, has_right_answers, .. } = self.minimal;
        verdict == Verdict::Crash && has_right_answers && !crash::has_crash_report(self.stderr())
    }

    /// Returns the label of the case whose board explains the failure, if any.
    ///
    /// This is a case with a wrong count, or the only case of a run that read it but did not
    /// answer. A board does not explain an output format error, or a failure that needs a long
    /// input.
    fn select_case_to_draw(&self) -> Option<u64> {
        let Run { batch, verdict, ignored_input, .. } = &self.minimal;
        let case_count = batch.cases.len();
        match verdict {
            Verdict::WrongAnswer
                if case_count == 1 || case_count + batch.pieces() < MAX_INPUT_LINES =>
            {
                self.minimal.find_first_wrong_label()
            }
            Verdict::WrongAnswer => None,
            Verdict::MalformedOutput if !crash::has_crash_report(self.stderr()) => None,
            _ if case_count > 1 || *ignored_input || self.has_only_wrong_exit_status() => None,
            _ => Some(1),
        }
    }
}

impl fmt::Display for Finding {
    /// Formats the [report](Self::describe) without colour.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(Colour::Off))
    }
}

/// Formats the first `max_lines` lines of `bytes` under `title`.
fn format_section(title: &str, bytes: &[u8], max_lines: usize) -> String {
    if bytes.is_empty() {
        return format!("\n{title}: (empty)\n");
    }
    let lines = || bytes.strip_suffix(b"\n").unwrap_or(bytes).split(|&byte| byte == b'\n');
    let visible_lines: String =
        lines().take(max_lines).map(|line| indent_line(&crash::escape_text(line))).collect();
    match lines().count().saturating_sub(max_lines) {
        0 => format!("\n{title}:\n{visible_lines}"),
        omitted_count => {
            format!("\n{title}:\n{visible_lines}  ... and {omitted_count} more lines\n")
        }
    }
}

/// Indents `line`. A long line is truncated in the middle, because a stack frame ends with its
/// source location.
fn indent_line(line: &str) -> String {
    const HALF_WIDTH: usize = 100;
    let line = match line.len() {
        len if len <= 2 * HALF_WIDTH + 3 => format!("  {line}"),
        len => {
            let [head, tail] =
                [HALF_WIDTH, len - HALF_WIDTH].map(|offset| line.floor_char_boundary(offset));
            format!("  {}...{}", &line[..head], &line[tail..])
        }
    };
    format!("{}\n", line.trim_end())
}

/// Returns the command's advice on why the shrinking of `finding` stopped early, if it did.
pub fn get_shrinking_advice(finding: &Finding) -> Option<String> {
    finding.format_advice(Destination::Screen)
}
