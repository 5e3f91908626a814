//! `onemove check` on a directory of inputs and a directory of outputs.

use std::path::{Path, PathBuf};

use indicatif::HumanCount;
use onemove::__private::{OutputFinder, Spool, escape_path, judge_output};
use onemove::Options;
use onemove::check::Report;
use onemove::folder::{self, FolderError, Pair};
use serde_json::{Value, json};

use super::{Args, report, warn_if_unanswered};
use crate::files::inputs::{self, AccessMode, Inputs};
use crate::files::output::OutputFile;
use crate::files::paths::find_path_collision;
use crate::progress::BarStyle;
use crate::status::Status;
use crate::terminal::messages::{self, format_count, format_error};

/// The result of checking one input against its output.
enum PairResult {
    /// The report and, with `--save-wrong`, the wrongly answered cases.
    Checked(Report, Option<Spool>),
    MissingOutput,
    Failed(anyhow::Error),
}

/// The accumulated results for all inputs.
#[derive(Default)]
struct Totals {
    correct_files: u64,
    wrong_files: u64,
    missing_files: u64,
    unanswered_cases: u64,
    /// `None` without `--save-wrong`.
    wrong_cases: Option<Spool>,
}

impl Args {
    pub(super) fn check_directories(&self) -> anyhow::Result<Status> {
        let input_files = folder::inputs(&self.input);
        let extension = self.select_extension(input_files.iter().flatten());
        let mut finder = OutputFinder::new(&self.input, &self.output, extension);
        let found: Vec<_> = input_files.into_iter().map(|input| finder.find_pair(input?)).collect();
        let is_input =
            |pair: &&Result<_, _>| matches!(pair, Ok(_) | Err(FolderError::Ambiguous(..)));
        let file_count = found.iter().filter(is_input).count() as u64;
        if self.json {
            for error in found.iter().filter_map(|pair| pair.as_ref().err()) {
                let object = json!({"verdict": "error", "error": error.to_string()});
                messages::print_report(format_args!("{object}\n"))?;
            }
        }
        let (pairs, search_status) = messages::filter_and_report_errors(found);
        let inputs =
            Inputs::new(pairs.iter().flat_map(|pair| pair.output.iter().chain([&pair.input])))?;
        let saved = OutputFile::open_for_wrong_cases(self.save_wrong.as_deref(), &inputs)?;

        let spool = saved.is_some().then(Spool::new).transpose()?;
        let create_spool = || spool.as_ref().map(Spool::create_sibling);
        let mut totals = Totals { wrong_cases: create_spool(), ..Totals::default() };
        let check = |pair: &Pair, options: &Options| {
            Ok(check_pair(pair, create_spool(), options).unwrap_or_else(PairResult::Failed))
        };
        let report = |pair: &Pair, result| self.report_pair(pair, extension, result, &mut totals);
        let status = self
            .execution_args
            .run_on_files("Checked", BarStyle::Bar, &pairs, |pair| &pair.input, check, report)?
            .max(search_status);
        if !self.json && file_count > 0 {
            messages::print_report(totals.format_summary(file_count, extension))?;
        }
        match saved.zip(totals.wrong_cases) {
            Some(_) if status == Status::Error => messages::print_note(
                "note: the --save-wrong file was not written, because an error occurred",
            ),
            Some((mut saved, wrong_cases)) => {
                let written = wrong_cases.write_input(&mut saved.as_output(), &Options::default());
                saved.commit_output(written)?;
                warn_if_unanswered(totals.unanswered_cases + totals.missing_files);
            }
            None => {}
        }
        Ok(status)
    }

    /// Returns the extension of all outputs in this run. If it were chosen for each input, stored
    /// answers would be checked in place of the outputs that a solver failed to write.
    fn select_extension<'a>(&self, mut input_files: impl Iterator<Item = &'a PathBuf>) -> &str {
        if let Some(extension) = &self.extension {
            return extension;
        }
        let is_same_directory = find_path_collision([&*self.input, &self.output]).is_some();
        let mut finder = OutputFinder::new(&self.input, &self.output, "out");
        let has_out_file = |input: &PathBuf| {
            matches!(
                finder.find_pair(input.clone()),
                Ok(Pair { output: Some(_), .. }) | Err(FolderError::Ambiguous(..))
            )
        };
        if is_same_directory || input_files.any(has_out_file) { "out" } else { "ans" }
    }

    fn report_pair(
        &self,
        pair: &Pair,
        extension: &str,
        result: PairResult,
        totals: &mut Totals,
    ) -> anyhow::Result<Status> {
        if self.json {
            messages::print_report(format_args!("{}\n", format_pair_json(pair, &result)))?;
        }
        let (file, message) = match result {
            PairResult::Failed(error) => return Err(error),
            PairResult::Checked(report, _) if report.is_right() => {
                totals.correct_files += 1;
                return Ok(Status::Success);
            }
            PairResult::Checked(report, wrong_cases) => {
                totals.wrong_files += 1;
                totals.unanswered_cases += report.unanswered_cases;
                if let Some((all_cases, cases)) = totals.wrong_cases.as_mut().zip(wrong_cases) {
                    all_cases.append_sibling(cases);
                }
                (pair.output.as_ref().unwrap_or(&pair.input), report::format_summary_line(&report))
            }
            PairResult::MissingOutput => {
                totals.missing_files += 1;
                (&pair.input, format!("no .{} file", escape_path(extension)))
            }
        };
        if !self.json {
            messages::print_report(format_args!("{}: {message}\n", escape_path(file)))?;
        }
        Ok(Status::Failure)
    }
}

impl Totals {
    fn format_summary(&self, file_count: u64, extension: &str) -> String {
        let mut text = format!(
            "{} of {} correct",
            HumanCount(self.correct_files),
            format_count(file_count, "file")
        );
        let unchecked_count =
            file_count - self.correct_files - self.wrong_files - self.missing_files;
        for (count, label) in [
            (self.wrong_files, "wrong"),
            (self.missing_files, "missing"),
            (unchecked_count, "not checked"),
        ] {
            if count > 0 {
                text += &format!(", {} {label}", HumanCount(count));
            }
        }
        format!("{text} (extension .{})\n", escape_path(extension))
    }
}

/// Checks the output of `pair`, and adds the wrongly answered cases to the empty `spool`.
fn check_pair(
    pair: &Pair,
    mut spool: Option<Spool>,
    options: &Options,
) -> anyhow::Result<PairResult> {
    let Some(output) = &pair.output else { return Ok(PairResult::MissingOutput) };
    let input = inputs::open_input(&pair.input, AccessMode::Stream)?;
    let output = inputs::open_input(output, AccessMode::Stream)?;
    let report = judge_output(input, output, None, spool.as_mut(), options)?;
    Ok(PairResult::Checked(report, spool))
}

fn format_pair_json(pair: &Pair, result: &PairResult) -> Value {
    let mut object = match result {
        PairResult::Checked(report, _) => report::format_json(report),
        PairResult::MissingOutput => json!({"verdict": "missing"}),
        PairResult::Failed(error) => json!({"verdict": "error", "error": format_error(error)}),
    };
    object["input"] = json!(pair.input.to_string_lossy());
    object["output"] = json!(pair.output.as_deref().map(Path::to_string_lossy));
    object
}
