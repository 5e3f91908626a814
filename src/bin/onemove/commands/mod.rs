//! Parses the command line and dispatches to the module of each subcommand.

mod check;
mod extract;
mod generate;
mod manual;
mod show;
mod solve;
mod stats;
mod stress;
mod validate;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser};
use onemove::render::printable;

use crate::args::execution;
use crate::status::Status;
use crate::terminal::messages;
use crate::{platform, signals};

/// Solve, generate, check and stress-test the contest problem "Captures in One Move"
#[derive(Parser)]
#[command(name = "onemove", after_help = AFTER_HELP)]
enum Command {
    Solve(solve::Args),
    Gen(generate::Args),
    Check(check::Args),
    Validate(validate::Args),
    Extract(extract::Args),
    Show(show::Args),
    Stats(stats::Args),
    Stress(Box<stress::Args>),
    Completions(manual::Completions),
    Man(manual::Man),
}

const AFTER_HELP: &str = "\
Examples:
  onemove solve cases.in
  onemove gen --size 1GB -o big.in
  onemove stress sol.cpp

Exit codes:
  0  The command succeeded
  1  The input, output or solver under test is incorrect
  2  The command could not be completed, for example because of a usage or I/O error

ONEMOVE_SIMD=avx512|avx2|sse4.2|neon|baseline selects the SIMD level.";

pub fn run_cli() -> anyhow::Result<Status> {
    if std::process::id() == 1 {
        // PID 1, the init process of a container, receives only signals that it has handlers for.
        signals::install_handlers();
    }
    let build_cli = || Command::command().version(env!("CARGO_PKG_VERSION"));
    let matches = build_cli().try_get_matches_from(platform::get_arguments());
    match matches.and_then(|matches| Command::from_arg_matches(&matches)) {
        Ok(Command::Solve(args)) => args.run_command(),
        Ok(Command::Gen(args)) => args.run_command(),
        Ok(Command::Check(args)) => args.run_command(),
        Ok(Command::Validate(args)) => args.run_command(),
        Ok(Command::Extract(args)) => args.run_command(),
        Ok(Command::Show(args)) => args.run_command(),
        Ok(Command::Stats(args)) => args.run_command(),
        Ok(Command::Stress(args)) => args.run_command(),
        Ok(Command::Completions(args)) => args.run_command(build_cli()),
        Ok(Command::Man(args)) => args.run_command(build_cli()),
        Err(version) if version.kind() == ErrorKind::DisplayVersion => {
            let version = version.to_string();
            messages::print_report(format_args!(
                "{} ({})\n",
                version.trim_end(),
                execution::get_simd_level()?
            ))
            .map(|()| Status::Success)
        }
        Err(help) if !help.use_stderr() => {
            messages::print_report(help.render().ansi()).map(|()| Status::Success)
        }
        Err(usage_error) => {
            // Escape control characters, because the message quotes the arguments.
            for line in usage_error.render().to_string().lines() {
                messages::print_note(printable(line.as_bytes()));
            }
            if usage_error.kind() == ErrorKind::UnknownArgument
                && usage_error.to_string().contains("onemove stress")
            {
                messages::print_note("To pass options to the solver, put its command after --.");
            }
            Ok(Status::Error)
        }
    }
}
