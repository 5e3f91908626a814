//! Formats and prints reports, notes and errors.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Context;
use clap::builder::styling::AnsiColor;
use onemove::__private::{format_error_chain, pluralize};
use onemove::{Error, Fault};

use crate::status::Status;

/// The advice for an error in creating a thread or a process.
pub const THREAD_LIMIT_HINT: &str =
    "use fewer threads with -j, such as -j 1, or raise the process limit";

/// Prints `line` to standard error. Ignores write errors, which could not be reported anywhere.
pub fn print_note(line: impl Display) {
    let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Prints `error` to standard error and returns [`Status::Error`].
pub fn report_error(error: anyhow::Error) -> Status {
    print_error(&format_error(&error));
    Status::Error
}

/// Prints `message` to standard error with an `error:` prefix.
pub fn print_error(message: &str) {
    let style = AnsiColor::Red.on_default().bold();
    print_note(format_args!("{style}error:{style:#} {message}"));
}

/// Prints each error in `results`. Returns the `Ok` values, with [`Status::Error`] if there was an
/// error.
pub fn filter_and_report_errors<T>(
    results: Vec<Result<T, impl Into<anyhow::Error>>>,
) -> (Vec<T>, Status) {
    let mut values = Vec::new();
    let mut status = Status::Success;
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(cause) => status = report_error(cause.into()),
        }
    }
    (values, status)
}

/// Prints `report` to standard output. Ignores a broken pipe, so that the exit code still reflects
/// the verdict.
pub fn print_report(report: impl Display) -> anyhow::Result<()> {
    let mut stdout = anstream::stdout();
    match stdout.write_all(report.to_string().as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write standard output"),
    }
}

pub fn format_error(error: &anyhow::Error) -> String {
    match error.downcast_ref() {
        Some(Error::Fault(fault)) => format_parse_error(fault),
        _ => format_error_chain(error.as_ref()),
    }
}

/// Formats the parse error `fault`, followed by its input excerpt with the invalid token
/// underlined.
pub fn format_parse_error(fault: &Fault) -> String {
    let Fault { line, excerpt, highlight, .. } = fault;
    if excerpt.is_empty() {
        return fault.to_string();
    }
    let margin = " ".repeat(line.to_string().len());
    let marker = " ".repeat(highlight.start) + &"^".repeat(highlight.len());
    format!("{fault}\n  {line} | {excerpt}\n  {margin} | {marker}")
}

/// Formats `number` with the singular or plural of `noun`, as in `1 case` or `1,000 cases`.
pub fn format_count(number: u64, noun: &str) -> String {
    format!("{} {}", indicatif::HumanCount(number), pluralize(number, noun))
}
