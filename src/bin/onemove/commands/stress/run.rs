//! Runs the stress test on one solver and saves its failure.

use std::io::ErrorKind;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail};
use onemove::__private::{self, Destination, escape_path};
use onemove::stress::{BuildError, Finding, Hunt, HuntError, Outcome, Program};

use super::args::Args;
use super::artifacts;
use super::discovery::solvers;
use super::progress::StressProgress;
use super::report::record::{CompletedTest, SavedFailure, SolverRecord, SolverResult};
use super::report::text;
use super::shell_commands::{
    format_replay_command, format_resume_command, format_solver_arguments,
};
use crate::files::inputs::{self, AccessMode};
use crate::files::paths::is_standard_stream;
use crate::signals;
use crate::terminal::messages::{self, THREAD_LIMIT_HINT};

const DEFAULT_SEARCH_TIME: Duration = Duration::from_secs(10);

/// Stress-tests `program` with `args` and `seed`. `title` labels the progress display.
pub fn test_solver(args: &Args, mut program: Program, seed: u64, title: &str) -> SolverRecord {
    args.configure_program(&mut program);
    let make_record = |result| SolverRecord {
        solver: program.path.clone().into(),
        command: program.language().is_none().then(|| program.words().cloned().collect()),
        seed,
        result,
    };

    let start_time = Instant::now();
    let outcome = match run_stress_test(args, &program, seed, title) {
        Ok(outcome) => outcome,
        Err(error) => return make_record(SolverResult::Error(error)),
    };
    let mut test = CompletedTest {
        outcome,
        program: program.clone(),
        elapsed: start_time.elapsed(),
        inputs: args.input.clone(),
        saved: Vec::new(),
        replay_all: None,
        skip_count: args.skip,
        resume: None,
        wrong_cases_path: None,
    };
    // Without `--keep-going`, a failure is the end of the search.
    if test.format_partial_coverage().is_some() && (args.keep_going || test.get_failure().is_none())
    {
        test.resume = Some(format_resume_command(&program, args, args.skip + test.outcome.cases));
    }
    make_record(SolverResult::Completed(test.into()))
}

/// Saves any failure of `record` below `--save-dir`.
pub fn save_record(args: &Args, record: &mut SolverRecord) {
    // After an error, continue to the verdict: the printed report also contains the minimal input.
    if let SolverResult::Completed(test) = &mut record.result
        && let Err(error) = save_failures(test, record.seed, &args.save_dir)
    {
        messages::report_error(error);
    }
}

fn run_stress_test(
    args: &Args,
    program: &Program,
    seed: u64,
    title: &str,
) -> anyhow::Result<Outcome> {
    solvers::validate_program(program)?;
    let case_counts: Vec<Option<u64>> =
        args.input.iter().map(|path| read_case_count(path)).collect();
    let corpus_cases = case_counts.iter().flatten().copied().reduce(u64::saturating_add);
    let progress = StressProgress::new(args, title, seed, corpus_cases);
    let is_bounded = args.cases.is_some() || !args.input.is_empty();
    let stress_test = Hunt {
        seed,
        recipe: args.recipe.to_recipe(),
        mixed: args.recipe.shape.is_none(),
        cases: args.cases,
        skip: args.skip,
        time: if is_bounded { args.time } else { args.time.or(Some(DEFAULT_SEARCH_TIME)) },
        batch: args.batch.unwrap_or(Hunt::BATCH),
        screening: args.batch.is_none(),
        jobs: NonZeroUsize::new(rayon::current_num_threads())
            .expect("a thread pool has at least one thread"),
        final_blank_lines: !args.no_blank_lines,
        keep_going: args.keep_going,
        shrink_time: args.shrink_time,
        vector_level: args.vector_level,
        interrupt: Some(signals::enable_graceful_interrupt()?),
        progress: &|stage| progress.show_stage(stage),
    };
    let mut opened_count = 0;
    let outcome = if args.input.is_empty() {
        stress_test.program(program, None)
    } else {
        let paths = args.input.iter().inspect(|_| opened_count += 1);
        stress_test
            .program_on(program, paths.map(|path| inputs::open_input(path, AccessMode::Stream)))
    };

    let mut outcome = outcome.map_err(|error| add_error_context(error, args, program))?;
    // The library counts only the inputs that it has opened.
    for count in case_counts[opened_count..].iter().flatten() {
        outcome.corpus_cases = Some(count.saturating_add(outcome.corpus_cases.unwrap_or(0)));
    }
    let is_fully_read = outcome.coverage.whole_inputs == args.input.len() as u64;
    match outcome.corpus_cases {
        _ if outcome.cases > 0 || outcome.finding.is_some() || outcome.was_interrupted => {
            Ok(outcome)
        }
        Some(0) => bail!("--input contains no cases"),
        Some(case_count) if is_fully_read => {
            bail!("--skip {} leaves no cases: --input contains {case_count}", args.skip)
        }
        _ => bail!("--time expired before any case was read from --input"),
    }
}

/// Adds the solver's name, a hint or the relevant option to `error`.
fn add_error_context(error: HuntError, args: &Args, program: &Program) -> anyhow::Error {
    const SANITIZER_HINT: &str = "or omit that build with --no-sanitizer";
    let solver_name = escape_path(&program.path);
    match error {
        HuntError::Solver(cause) => {
            let hint = match cause.kind() {
                ErrorKind::WouldBlock => format!("; {THREAD_LIMIT_HINT}"),
                _ => solvers::format_spawn_hint(program),
            };
            anyhow!("cannot run {solver_name}: {cause}{hint}")
        }
        HuntError::Build(BuildError::NoCompiler { name, source })
            if source.kind() == ErrorKind::WouldBlock =>
        {
            anyhow!("cannot run {name}: {source}; {THREAD_LIMIT_HINT}")
        }
        HuntError::SanitizerTimeout(_) => anyhow!("{error}; increase --timeout, {SANITIZER_HINT}"),
        HuntError::Build(BuildError::SanitizerTimedOut(_)) => {
            anyhow!("{error}; increase --build-timeout, {SANITIZER_HINT}")
        }
        HuntError::Build(error) => anyhow!(error).context(format!("cannot build {solver_name}")),
        HuntError::Recipe(error) => args.recipe.add_error_context(error),
        // `format_error` adds the input excerpt to a parse error only if it is not wrapped.
        HuntError::Job(error) => error.into(),
        error => error.into(),
    }
}

/// Returns T from the header of `path`, if that is a regular file, which can be read again. The
/// search reports any error when it reaches the file.
fn read_case_count(path: &Path) -> Option<u64> {
    if is_standard_stream(path) || !path.is_file() {
        return None;
    }
    __private::read_case_count(inputs::open_input(path, AccessMode::Stream).ok()?).ok()
}

/// Saves the failure of `test`, or one for each of its groups, below `save_dir`.
fn save_failures(test: &mut CompletedTest, seed: u64, save_dir: &Path) -> anyhow::Result<()> {
    let failures: Vec<Finding> = match &test.outcome.failures {
        Some(failures) if !failures.groups.is_empty() => {
            failures.groups.iter().map(|group| group.finding.clone()).collect()
        }
        _ => test.get_failure().into_iter().cloned().collect(),
    };
    for failure in &failures {
        let saved = save_artifacts(test, failure, seed, save_dir)?;
        test.saved.push(saved);
    }
    if let Some(failure) = failures.first() {
        test.replay_all = Some(format_replay_command(&test.program, failure, save_dir, save_dir));
    }
    Ok(())
}

/// Saves `failure` below `save_dir`, unless it is already saved there.
fn save_artifacts(
    test: &CompletedTest,
    failure: &Finding,
    seed: u64,
    save_dir: &Path,
) -> anyhow::Result<SavedFailure> {
    let program = &test.program;
    let make_saved_failure = |directory: &Path| {
        let input = directory.join(artifacts::MINIMAL_INPUT_FILE);
        let replay = format_replay_command(program, failure, &input, save_dir);
        SavedFailure { directory: directory.to_owned(), replay }
    };
    let first_line =
        format!("Solver: {}\n", format_solver_arguments(program).trim_start_matches("-- "));
    if let Some(input) = test.get_input(failure.input_index())
        && let Some(directory) =
            artifacts::find_saved_failure(failure, input, save_dir, &first_line)
    {
        return Ok(make_saved_failure(&directory));
    }
    let format_report = |directory: &Path| {
        let saved = make_saved_failure(directory);
        first_line.clone()
            + &text::format_failure_report(test, failure, Some(&saved), seed, Destination::File)
    };
    let directory = artifacts::save_failure(failure, seed, save_dir, format_report)
        .with_context(|| format!("cannot save the failure in {}", escape_path(save_dir)))?;
    Ok(make_saved_failure(&directory))
}
