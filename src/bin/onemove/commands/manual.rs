//! `onemove completions` and `onemove man`

use anyhow::Context;
use clap_complete::Shell;
use onemove::render::printable;

use crate::status::Status;
use crate::terminal::messages;

/// Print a shell completion script
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mkdir -p ~/.local/share/bash-completion/completions
  onemove completions bash > ~/.local/share/bash-completion/completions/onemove")]
pub struct Completions {
    /// Shell to generate the script for
    shell: Shell,
}

impl Completions {
    pub fn run_command(self, mut cli: clap::Command) -> anyhow::Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, "onemove", &mut script);
        messages::print_report(String::from_utf8(script)?).map(|()| Status::Success)
    }
}

/// Print a manual page
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mkdir -p ~/.local/share/man/man1
  onemove man > ~/.local/share/man/man1/onemove.1
  onemove man stress | man -l -")]
pub struct Man {
    /// Command whose page to print [default: the overview]
    #[arg(value_name = "COMMAND")]
    topic: Option<String>,
}

impl Man {
    pub fn run_command(self, cli: clap::Command) -> anyhow::Result<Status> {
        let mut cli = cli.disable_help_subcommand(true);
        cli.build();
        let command = match &self.topic {
            Some(name) => cli.find_subcommand(name).with_context(|| {
                format!("unknown COMMAND '{}'; see `onemove --help`", printable(name.as_bytes()))
            })?,
            None => &cli,
        };
        let mut page = Vec::new();
        clap_mangen::Man::new(command.clone()).render(&mut page)?;
        messages::print_report(String::from_utf8(page)?).map(|()| Status::Success)
    }
}
