//! `onemove gen`

use std::path::PathBuf;

use anyhow::{bail, ensure};
use onemove::AsOutput;
use onemove::generate::Generator;

use crate::args::execution::ExecutionArgs;
use crate::args::recipe::RecipeArgs;
use crate::args::values::{self, MAX_CONTEST_CASES};
use crate::files::inputs::Inputs;
use crate::files::output::OutputFile;
use crate::files::target::{OverwritePolicy, Target};
use crate::progress::BarStyle;
use crate::status::Status;
use crate::terminal::messages;

const CASES_HEADING: &str = "Case options";
const OUTPUT_HEADING: &str = "Output options";

/// The size of a case with 64 pieces.
const MAX_CASE_BYTES: u64 = ("64\n".len() + 64 * "A1-K\n".len()) as u64;

/// Generate an input, by default 100 random cases
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  onemove gen --seed 1 --pieces 1-10 --kinds KP
  onemove gen --size 10GB -o huge.in.zst --answers huge.ans")]
pub struct Args {
    /// Number of cases [default: 100, or all cases of --shape pairs]
    #[arg(long, help_heading = CASES_HEADING, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,

    /// Approximate size of the uncompressed output, such as 10GB
    #[arg(long, help_heading = CASES_HEADING, conflicts_with = "cases", value_parser = values::parse_byte_size)]
    size: Option<u64>,

    #[command(flatten, next_help_heading = CASES_HEADING)]
    recipe: RecipeArgs,

    /// Write to FILE, which is created or replaced only on success
    #[arg(short, long, help_heading = OUTPUT_HEADING, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Also write the answers to FILE
    #[arg(long, help_heading = OUTPUT_HEADING, value_name = "FILE")]
    answers: Option<PathBuf>,

    #[command(flatten, next_help_heading = None)]
    execution_args: ExecutionArgs,
}

impl Args {
    pub fn run_command(self) -> anyhow::Result<Status> {
        let seed = self.recipe.get_or_generate_seed();
        let generator = Generator::new(seed, self.recipe.to_recipe())
            .map_err(|error| self.recipe.add_error_context(error))?;
        let case_count = self.resolve_case_count(&generator)?;
        let (mut output, mut answers) = self.open_outputs()?;
        if self.recipe.seed.is_none() {
            messages::print_note(format_args!("seed: {seed}"));
        }

        let has_terminal = answers.iter().chain([&output]).any(|output| output.is_terminal);
        self.execution_args.run_operation(
            "Generated",
            BarStyle::Bar.hide_if(has_terminal),
            case_count.checked_mul(MAX_CASE_BYTES),
            |options| {
                let mut writer = answers.as_mut().map(OutputFile::as_output);
                let writer = writer.as_mut().map(|writer| writer as &mut dyn AsOutput);
                let written = generator.write(case_count, output.as_output(), writer, options);
                OutputFile::commit_outputs(answers.into_iter().chain([output]).collect(), written)
            },
        )?;
        Ok(Status::Success)
    }

    fn resolve_case_count(&self, generator: &Generator) -> anyhow::Result<u64> {
        Ok(match (self.cases, self.size, generator.total()) {
            (_, Some(_), Some(max_cases)) => bail!(
                "--size cannot be used with this --shape, which has a fixed size of {max_cases} cases; use --cases to generate fewer"
            ),
            (Some(cases), _, Some(max_cases)) if cases > max_cases => {
                bail!("--cases {cases} exceeds the {max_cases} cases that this --shape has")
            }
            (_, Some(bytes), None) => generator.cases_for_size(bytes),
            (cases, None, max_cases) => cases.or(max_cases).unwrap_or(MAX_CONTEST_CASES),
        })
    }

    fn open_outputs(&self) -> anyhow::Result<(OutputFile, Option<OutputFile>)> {
        let open_output = |target| OutputFile::from_target(target, OverwritePolicy::Replace);
        let cases = Target::new(self.output.as_deref(), &Inputs::default())?;
        let Some(path) = &self.answers else { return Ok((open_output(cases)?, None)) };
        let answers = Target::new(Some(path), &Inputs::default())?;
        ensure!(
            !answers.is_same_file(&cases),
            "cannot write both cases and answers to {}",
            answers.name
        );
        Ok((open_output(cases)?, Some(open_output(answers)?)))
    }
}
