//! The `onemove` command.

// Each group of modules imports only from the groups below it.
mod commands;

mod args;

mod files;

mod progress;

mod signals;

mod terminal;

mod platform;
mod status;

use std::process::ExitCode;

use files::output::ClosedOutput;
use status::Status;
use terminal::messages;

fn main() -> ExitCode {
    let status = match commands::run_cli() {
        Ok(status) => status,
        // This cannot hide a verdict: `messages::print_report` ignores a closed pipe.
        Err(error) if error.is::<ClosedOutput>() => Status::Success,
        Err(error) => messages::report_error(error),
    };
    files::staging::remove_staged_paths();
    ExitCode::from(status as u8)
}
