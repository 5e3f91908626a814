//! Formats a check report as text or JSON.

use indicatif::HumanCount;
use onemove::check::Report;
use onemove::render::{self, Colour};
use onemove::stress::Verdict;
use serde_json::Value;

use crate::status::Status;
use crate::terminal::json;
use crate::terminal::messages::format_count;

pub fn get_status(report: &Report) -> Status {
    if report.is_right() { Status::Success } else { Status::Failure }
}

fn format_verdict_line(report: &Report) -> String {
    let cases = format_count(report.cases, "case");
    if report.is_right() {
        return format!("Correct: {cases}");
    }
    let verdict = if report.is_malformed() { "Malformed output" } else { "Wrong answer" };
    let mut text = format!("{verdict}: {} of {cases} wrong", HumanCount(report.wrong_cases));
    if report.unanswered_cases > 0 {
        text += &format!(", {} unanswered", HumanCount(report.unanswered_cases));
    }
    text
}

pub fn format_summary_line(report: &Report) -> String {
    format!("{} ({})", format_verdict_line(report), report.summary().unwrap_or_default())
}

pub fn format_text(report: &Report) -> String {
    let mut text = format!("{}\n{report}", format_verdict_line(report));
    if let Some(wrong) = report.smallest_wrong() {
        text += &format!("\nCase #{}:\n{}", wrong.case, render::text(&wrong.board, Colour::Ansi));
    }
    text
}

pub fn format_json(report: &Report) -> Value {
    let verdict = if report.is_right() { "right" } else { Verdict::from(report).name() };
    let mut object = json::serialize_check_report(report);
    object["cases"] = report.cases.into();
    object["verdict"] = verdict.into();
    object
}
