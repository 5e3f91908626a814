//! The invariants of a stress test, as properties of simulated solvers on a simulated clock.

use std::alloc::{GlobalAlloc, Layout, System};
use std::assert_matches;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::solver::{InputText, RunLimits, ScreenableSolver};
use super::*;
use crate::chess::{Case, Kind, Piece};
use crate::generate::{Generator, Recipe};
use crate::options::Options;

const TIMEOUT: Duration = Duration::from_secs(10);
const TIME_PER_CASE: Duration = Duration::from_micros(100);
const PIECE_KINDS: [Kind; 2] = [Kind::King, Kind::Pawn];

/// The condition under which a bug takes effect on a case.
#[derive(Clone, Debug)]
enum Trigger {
    /// The board has all these pieces.
    Pieces(Vec<Piece>),
    /// The board has the second piece, and an earlier board of the run had the first.
    Sequence(Piece, Piece),
    /// The board has these pieces, on every fourth such board of the stress test.
    Flaky(Vec<Piece>),
    /// The board has these pieces, for the first time in the stress test.
    Once(Vec<Piece>),
    /// The case follows this many others. It is never a bug for 100 or more.
    CaseLimit(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    WrongAnswer,
    /// A panic on this line.
    Crash(u8),
    MalformedOutput,
    OutputLimit,
    MemoryLimit,
    Hang,
}

#[derive(Clone, Debug)]
struct Bug {
    trigger: Trigger,
    effect: Effect,
    /// The only build that has the bug, if they differ.
    build: Option<Build>,
}

#[derive(Clone, Debug, Default)]
struct Model {
    bugs: Vec<Bug>,
    has_sanitizer: bool,
    start_time: Duration,
    /// The number of bytes that each run prints on standard error.
    debug_output_len: usize,
    /// The number of runs after which the solver can no longer be started.
    max_run_count: Option<usize>,
    /// The number of runs after which the stress test is interrupted.
    interrupt_run_count: Option<usize>,
}

/// What the simulation has observed of one completed run.
struct RunRecord {
    case_count: usize,
    effect: Option<Effect>,
    start_time: Duration,
    time: Duration,
    was_exclusive: bool,
}

#[derive(Default)]
struct Simulation {
    model: Model,
    nanoseconds: AtomicU64,
    /// The number of boards so far on which a nondeterministic trigger could have fired.
    draw_count: AtomicUsize,
    started_count: AtomicUsize,
    active_count: AtomicUsize,
    is_interrupted: AtomicBool,
    records: Mutex<Vec<RunRecord>>,
}

struct SimulatedSolver<'a>(&'a Simulation, Build);

impl Clock for Simulation {
    fn get_time(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds.load(SeqCst))
    }
}

impl Simulation {
    fn new(model: &Model) -> Self {
        Self { model: model.clone(), ..Self::default() }
    }

    /// Stress-tests the solver on the inputs `corpus`, or on generated cases if there are none.
    fn run_stress_test(&self, config: &Hunt, corpus: &[String]) -> Result<Outcome, HuntError> {
        let config = Hunt { interrupt: Some(&self.is_interrupted), ..config.clone() };
        let solvers = [Build::Optimised, Build::Checked].map(|build| SimulatedSolver(self, build));
        let mut builds = Builds::<&dyn Solver>::from_optimised(&solvers[0]);
        builds.sanitizer = self.model.has_sanitizer.then_some(Ok(&solvers[1]));
        let sequence = CaseSequence::new(config.seed, &config.recipe, config.mixed)?;
        let inputs: Inputs = Box::new(corpus.iter().map(|text| Ok(Input::from(text))));
        config.search_and_shrink(&sequence, (!corpus.is_empty()).then_some(inputs), &builds, self)
    }

    /// Returns the effect of the first bug of `build` that fires on the last of `cases`.
    /// `seen_pieces` are those of the other cases.
    fn find_effect(
        &self,
        build: Build,
        cases: &[Case],
        seen_pieces: &BTreeSet<Piece>,
    ) -> Option<Effect> {
        let has_pieces = |pieces: &[Piece]| {
            pieces.iter().all(|piece| cases[cases.len() - 1].pieces().contains(piece))
        };
        let draw_number = || self.draw_count.fetch_add(1, SeqCst);
        let is_triggered = |bug: &&Bug| match &bug.trigger {
            _ if bug.build.is_some_and(|only_build| only_build != build) => false,
            Trigger::Pieces(pieces) => has_pieces(pieces),
            Trigger::Sequence(first, second) => {
                has_pieces(&[*second]) && seen_pieces.contains(first)
            }
            Trigger::Flaky(pieces) => has_pieces(pieces) && draw_number() % 4 == 0,
            Trigger::Once(pieces) => has_pieces(pieces) && draw_number() == 0,
            Trigger::CaseLimit(limit) => cases.len() > *limit,
        };
        self.model.bugs.iter().find(is_triggered).map(|bug| bug.effect)
    }

    /// Returns the run on `cases` if it had no timeout, and the last effect that it had.
    fn solve_cases(&self, build: Build, cases: &[Case]) -> (Run, Option<Effect>) {
        let mut run = Run::default();
        (run.build, run.time) = (build, self.model.start_time);
        run.stderr = vec![b'.'; self.model.debug_output_len];
        let mut seen_pieces = BTreeSet::new();
        let mut last_effect = None;
        for (index, case) in cases.iter().enumerate() {
            run.time += TIME_PER_CASE;
            let effect = self.find_effect(build, &cases[..=index], &seen_pieces);
            last_effect = effect.or(last_effect);
            seen_pieces.extend(case.pieces());
            match effect {
                None | Some(Effect::WrongAnswer) => {}
                Some(Effect::MalformedOutput) => run.stdout.extend(b"debug\n"),
                Some(Effect::Crash(line)) => {
                    run.stderr =
                        format!("thread 'main' panicked at sol.rs:{line}:1:\nbug\n").into();
                    run.ending = Some(Run::PANIC_STATUS.into());
                    run.verdict = Verdict::Crash;
                }
                Some(Effect::OutputLimit) => {
                    run.stdout = vec![b'.'; 1 << 20];
                    run.verdict = Verdict::OutputLimit;
                }
                Some(Effect::MemoryLimit) => {
                    run.ending = Some("over the memory limit".into());
                    run.verdict = Verdict::MemoryLimit;
                }
                Some(Effect::Hang) => run.time = Duration::MAX,
            }
            if !run.has_passed() || run.time == Duration::MAX {
                break;
            }
            let answer = case.board().count() + u32::from(effect == Some(Effect::WrongAnswer));
            run.stdout.extend(format!("Case #{}: {answer}\n", index + 1).bytes());
        }
        (run, last_effect)
    }

    /// Advances the clock by `time`. Returns `false` if the run is cancelled before that.
    fn wait_for_run(&self, mut time: Duration, limits: RunLimits) -> bool {
        while !time.is_zero() && !(limits.is_cancelled)() {
            let step = time.min(Duration::from_millis(100));
            self.nanoseconds.fetch_add(step.as_nanos() as u64, SeqCst);
            time -= step;
            std::thread::yield_now();
        }
        time.is_zero()
    }

    fn run_solver(
        &self,
        build: Build,
        cases: &[Case],
        limits: RunLimits,
    ) -> io::Result<Option<Run>> {
        let index = self.started_count.fetch_add(1, SeqCst);
        if self.model.max_run_count.is_some_and(|count| index >= count) {
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.is_interrupted.fetch_or(self.model.interrupt_run_count == Some(index), SeqCst);
        let was_exclusive = self.active_count.fetch_add(1, SeqCst) == 0;
        let start_time = self.get_time();
        let (mut run, mut effect) = self.solve_cases(build, cases);
        if run.time > limits.timeout {
            (run.verdict, run.time, effect) =
                (Verdict::TimeLimit, limits.timeout, Some(Effect::Hang));
            run.ending = Some("over the time limit".into());
        }
        let has_ended = self.wait_for_run(run.time, limits);
        let was_exclusive = was_exclusive && self.started_count.load(SeqCst) == index + 1;
        self.active_count.fetch_sub(1, SeqCst);
        if has_ended {
            let (case_count, time) = (cases.len(), run.time);
            let record = RunRecord { case_count, effect, start_time, time, was_exclusive };
            lock_mutex(&self.records).push(record);
        }
        Ok(has_ended.then_some(run))
    }

    /// Returns whether a run of at most `max_case_count` cases had a wrong output or crashed.
    fn has_seen_failure(&self, max_case_count: usize) -> bool {
        lock_mutex(&self.records).iter().any(|record| {
            record.case_count <= max_case_count
                && !matches!(record.effect, None | Some(Effect::Hang | Effect::MemoryLimit))
        })
    }
}

impl Solver for SimulatedSolver<'_> {
    fn get_timeout(&self) -> Duration {
        TIMEOUT
    }

    fn run_batch(&self, batch: &Batch, limits: RunLimits) -> io::Result<Option<Run>> {
        self.0.run_solver(self.1, &Vec::from_iter(batch.cases().cloned()), limits)
    }

    fn as_screenable(&self) -> Option<&dyn ScreenableSolver> {
        Some(self)
    }
}

impl ScreenableSolver for SimulatedSolver<'_> {
    fn run_text(&self, input: InputText, limits: RunLimits) -> io::Result<Option<Run>> {
        self.0.run_solver(self.1, &parse_cases(input.text), limits)
    }
}

fn parse_cases(text: &[u8]) -> Vec<Case> {
    Input::from(text).cases().unwrap().map(Result::unwrap).collect()
}

fn format_input(cases: &[Case]) -> String {
    Batch::default().with_cases(cases.iter().map(|case| (0, case.clone()))).input()
}

fn create_recipe() -> Recipe {
    Recipe { pieces: 1..=8, kinds: PIECE_KINDS.into(), ..Recipe::default() }
}

/// The cases of [`CORPUS`]. About 300 have a given piece, and about 10 have a given pair.
static CORPUS_CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let generator = Generator::new(1, create_recipe()).unwrap();
    (1..=8000).map(|number| generator.case(number)).collect()
});

/// Three inputs, of which the second has screening runs of several sizes.
static CORPUS: LazyLock<[String; 3]> =
    LazyLock::new(|| [0..40, 40..7000, 7000..8000].map(|range| format_input(&CORPUS_CASES[range])));

fn select_corpus(has_corpus: bool) -> &'static [String] {
    if has_corpus { &*CORPUS } else { &[] }
}

/// Returns a configuration with a budget of `milliseconds`, and unlimited time for shrinking.
fn create_config(seed: u64, milliseconds: Option<u64>, keep_going: bool) -> Hunt<'static> {
    let time = milliseconds.map(Duration::from_millis);
    let shrink_time = Duration::from_hours(1000);
    Hunt {
        seed,
        recipe: create_recipe(),
        cases: None,
        time,
        keep_going,
        shrink_time,
        ..Hunt::default()
    }
}

fn list_failing_cases(outcome: &Outcome) -> Vec<Case> {
    let mut text = Vec::new();
    outcome.failures.as_ref().unwrap().write_cases(&mut text, &Options::default()).unwrap();
    parse_cases(&text)
}

fn list_findings(outcome: &Outcome) -> Vec<&Finding> {
    let groups = outcome.failures.iter().flat_map(|failures| &failures.groups);
    outcome.finding.iter().chain(groups.map(|group| &group.finding)).collect()
}

/// Up to three pieces of one case of the corpus. More pieces make a bug rarer.
fn arbitrary_pieces(min_count: usize) -> impl Strategy<Value = Vec<Piece>> {
    (0..CORPUS_CASES.len(), min_count..=3).prop_map(|(start, count)| {
        let mut cases = CORPUS_CASES.iter().cycle().skip(start);
        cases.find_map(|case| case.pieces().get(..count)).unwrap().to_vec()
    })
}

fn arbitrary_stateless_trigger() -> BoxedStrategy<Trigger> {
    arbitrary_pieces(2).prop_map(Trigger::Pieces).boxed()
}

fn arbitrary_case_limit() -> BoxedStrategy<Trigger> {
    select(&[100, 101, 150, 1000, 5000]).prop_map(Trigger::CaseLimit).boxed()
}

fn arbitrary_deterministic_trigger() -> BoxedStrategy<Trigger> {
    prop_oneof![
        3 => arbitrary_stateless_trigger(),
        1 => arbitrary_pieces(2).prop_map(|pieces| Trigger::Sequence(pieces[0], pieces[1])),
        1 => arbitrary_case_limit(),
        1 => (1..20_usize).prop_map(Trigger::CaseLimit),
    ]
    .boxed()
}

fn arbitrary_trigger() -> BoxedStrategy<Trigger> {
    let flaky = arbitrary_pieces(2).prop_map(Trigger::Flaky);
    let once = arbitrary_pieces(2).prop_map(Trigger::Once);
    prop_oneof![arbitrary_deterministic_trigger(), flaky, once].boxed()
}

const CRASHES: &[Effect] = &[Effect::Crash(1), Effect::Crash(2), Effect::Crash(3)];

/// The effects that are failures in both builds.
const FAILURES: &[Effect] = &[
    Effect::WrongAnswer,
    Effect::WrongAnswer,
    Effect::Crash(1),
    Effect::Crash(2),
    Effect::MalformedOutput,
    Effect::OutputLimit,
];

const ALL_EFFECTS: &[Effect] = &[
    Effect::WrongAnswer,
    Effect::WrongAnswer,
    Effect::Crash(1),
    Effect::MalformedOutput,
    Effect::OutputLimit,
    Effect::MemoryLimit,
    Effect::Hang,
];

/// A solver with one to three bugs, each with one of `effects`.
fn arbitrary_model(
    trigger: BoxedStrategy<Trigger>,
    effects: &'static [Effect],
) -> impl Strategy<Value = Model> {
    let build = select(&[None, None, Some(Build::Optimised), Some(Build::Checked)]);
    let bug = (trigger, select(effects), build).prop_map(|(trigger, effect, build)| {
        // A hang of the sanitizer build alone is an error instead of a verdict.
        let build = if effect == Effect::Hang { Some(Build::Optimised) } else { build };
        Bug { trigger, effect, build }
    });
    (vec(bug, 1..=3), any::<bool>(), 10..100_u64).prop_map(|(bugs, has_sanitizer, milliseconds)| {
        Model {
            bugs,
            has_sanitizer,
            start_time: Duration::from_millis(milliseconds),
            ..Model::default()
        }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, max_shrink_iters: 0, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn solver_that_is_correct_on_valid_files_passes(
        model in arbitrary_model(arbitrary_case_limit(), ALL_EFFECTS),
        (seed, has_corpus, keep_going) in any::<(u64, bool, bool)>(),
    ) {
        let config = create_config(seed, (!has_corpus).then_some(3000), keep_going);
        let outcome = Simulation::new(&model).run_stress_test(&config, select_corpus(has_corpus))?;
        prop_assert!(outcome.finding.is_none(), "{}", outcome.finding.unwrap());
        if has_corpus {
            prop_assert_eq!(outcome.cases, 8000);
            prop_assert_eq!(outcome.coverage.checked_cases, model.has_sanitizer.then_some(8000));
        }
    }

    #[test]
    fn wrong_output_or_crash_is_never_dropped(
        model in arbitrary_model(arbitrary_trigger(), ALL_EFFECTS),
        (seed, has_corpus, keep_going) in any::<(u64, bool, bool)>(),
        (milliseconds, job_count) in (1..6000_u64, 1..=3_usize),
    ) {
        let mut config = create_config(seed, Some(milliseconds), keep_going);
        (config.jobs, config.shrink_time) = (job_count.try_into()?, Duration::ZERO);
        let simulation = Simulation::new(&model);
        let outcome = simulation.run_stress_test(&config, select_corpus(has_corpus))?;
        if outcome.finding.is_none() {
            prop_assert!(!simulation.has_seen_failure(100));
            prop_assert_eq!(outcome.unexplained_run.is_some(), simulation.has_seen_failure(usize::MAX));
        }
    }

    #[test]
    fn flaky_answer_in_screening_run_is_confirmed(index in 2000..8000_usize, keep_going: bool) {
        let pieces = CORPUS_CASES[index..].iter().find_map(|case| case.pieces().get(..5));
        let trigger = Trigger::Flaky(pieces.unwrap_or_default().to_vec());
        let bugs = vec![Bug { trigger, effect: Effect::WrongAnswer, build: None }];
        let simulation = Simulation::new(&Model { bugs, ..Model::default() });
        let outcome = simulation.run_stress_test(&create_config(0, None, keep_going), &*CORPUS)?;
        prop_assert!(outcome.finding.is_some_and(|finding| finding.original.batch.cases().len() <= 100));
    }

    #[test]
    fn collision_between_files_is_reduced_to_valid_file(
        (first_index, distance, keep_going) in (3100..5000_usize, 101..2000_usize, any::<bool>()),
    ) {
        let pieces: [Piece; 2] = ["A1-Q", "B2-R"].map(|text| text.parse().unwrap());
        let mut cases = CORPUS_CASES.clone();
        cases[first_index] = Case::from_pieces([pieces[0]]);
        cases[first_index + distance] = Case::from_pieces([pieces[1]]);
        let trigger = Trigger::Sequence(pieces[0], pieces[1]);
        let bugs = vec![Bug { trigger, effect: Effect::WrongAnswer, build: None }];
        let simulation = Simulation::new(&Model { bugs, ..Model::default() });
        let config = create_config(0, None, keep_going);
        let finding = simulation.run_stress_test(&config, &[format_input(&cases)])?.finding.unwrap();
        prop_assert_eq!(finding.minimal.batch.input(), "2\n1\nA1-Q\n1\nB2-R\n");
        prop_assert_eq!(finding.case(), Some((first_index + distance + 1) as u64));
    }

    #[test]
    fn budget_starts_after_fixed_files_and_half_is_for_valid_files(
        (seed, start_milliseconds) in (any::<u64>(), 50..90_u64),
        seconds in prop_oneof![7 => 8..=10_u64, 1 => 11..25_u64],
    ) {
        let model = Model { start_time: Duration::from_millis(start_milliseconds), ..Model::default() };
        let run_for = |milliseconds| {
            let simulation = Simulation::new(&model);
            let outcome = simulation.run_stress_test(&create_config(seed, Some(milliseconds), false), &[]);
            (outcome.unwrap(), simulation)
        };
        let fixed_time = run_for(0).1.get_time();
        let (outcome, simulation) = run_for(1000 * seconds);
        let budget = Duration::from_secs(seconds);
        let used_share = (simulation.get_time() - fixed_time).div_duration_f64(budget);
        prop_assert!((1.0..1.1).contains(&used_share), "{used_share}");
        prop_assert_eq!(outcome.coverage.pairs.sent, outcome.coverage.pairs.of);

        let mut records = lock_mutex(&simulation.records);
        records.retain(|record| record.start_time >= fixed_time && record.case_count <= 100);
        let valid_share = records.iter().map(|record| record.time).sum::<Duration>().div_duration_f64(budget);
        prop_assert!((0.3..0.7).contains(&valid_share), "{valid_share}");
    }

    /// Each search ends at its budget or an interrupt, and the next skips the judged cases.
    #[test]
    fn continued_searches_judge_each_case_once_in_both_builds(
        mut model in arbitrary_model(arbitrary_stateless_trigger(), FAILURES),
        (milliseconds, interrupt_run_count) in (500..8000_u64, proptest::option::of(0..150_usize)),
        job_count in 1..=3_usize,
    ) {
        (model.has_sanitizer, model.interrupt_run_count) = (true, interrupt_run_count);
        let mut config = create_config(0, Some(milliseconds), true);
        (config.jobs, config.shrink_time) = (job_count.try_into()?, Duration::ZERO);
        let mut failing_cases = Vec::new();
        for part in 0..3 {
            let outcome = Simulation::new(&model).run_stress_test(&config, &*CORPUS)?;
            prop_assert_eq!(outcome.coverage.checked_cases, Some(outcome.cases));
            failing_cases.extend(list_failing_cases(&outcome));
            config.skip += outcome.cases;
            prop_assert_eq!(outcome.coverage.whole_inputs == 3, config.skip == 8000);
            if part == 1 {
                (config.time, model.interrupt_run_count) = (None, None);
            }
        }
        let simulation = Simulation::new(&model);
        let mut expected = CORPUS_CASES.clone();
        expected.retain(|case| [Build::Optimised, Build::Checked].into_iter().any(|build| {
            simulation.solve_cases(build, std::slice::from_ref(case)).1.is_some()
        }));
        prop_assert_eq!(config.skip, 8000);
        prop_assert_eq!(failing_cases, expected);
    }

    #[test]
    fn complete_input_has_no_removable_case_or_piece(
        model in arbitrary_model(arbitrary_deterministic_trigger(), FAILURES),
        (seed, has_corpus) in any::<(u64, bool)>(),
    ) {
        let simulation = Simulation::new(&model);
        let config = create_config(seed, Some(3000), false);
        let outcome = simulation.run_stress_test(&config, select_corpus(has_corpus))?;
        outcome.finding.iter().try_for_each(|finding| check_minimality(&simulation, finding))?;
    }

    /// The cases have one piece each and repeat, so many candidates are permutations of each other.
    #[test]
    fn complete_input_of_repeated_cases_has_no_removable_case(indices in vec(0..3_usize, 2..9)) {
        let pieces: [Piece; 3] = ["A1-K", "A1-Q", "A1-R"].map(|text| text.parse().unwrap());
        let trigger = Trigger::Sequence(pieces[0], pieces[1]);
        let bugs = vec![Bug { trigger, effect: Effect::Crash(1), build: None }];
        let simulation = Simulation::new(&Model { bugs, ..Model::default() });
        let indices = indices.into_iter().chain([0, 1]);
        let cases = Vec::from_iter(indices.map(|index| Case::from_pieces([pieces[index]])));
        let outcome = simulation.run_stress_test(&create_config(0, None, false), &[format_input(&cases)])?;
        check_minimality(&simulation, &outcome.finding.unwrap())?;
    }

    #[test]
    fn shrinking_and_grouping_keep_crash_location(
        model in arbitrary_model(arbitrary_stateless_trigger(), CRASHES),
    ) {
        let simulation = Simulation::new(&Model { has_sanitizer: true, ..model });
        let outcome = simulation.run_stress_test(&create_config(0, None, true), &*CORPUS)?;
        let mut causes = Vec::from_iter(list_failing_cases(&outcome).into_iter().map(|case| {
            let runs = [Build::Optimised, Build::Checked].map(|build| simulation.solve_cases(build, std::slice::from_ref(&case)).0);
            runs.into_iter().find(|run| !run.has_passed()).map(|run| (run.build, run.stderr))
        }));
        for group in &outcome.failures.unwrap().groups {
            let Finding { original, minimal, .. } = &group.finding;
            prop_assert_eq!(&minimal.stderr, &original.stderr);
            let cause = Some((minimal.build, minimal.stderr.clone()));
            prop_assert_eq!(causes.extract_if(.., |other_cause| *other_cause == cause).count() as u64, group.case_count);
        }
        prop_assert_eq!(causes, []);
    }

    #[test]
    fn saved_board_is_subset_of_corpus_case(
        mut model in arbitrary_model(arbitrary_deterministic_trigger(), FAILURES),
        keep_going: bool,
    ) {
        // The corpus has no queens, so only a substitution can trigger these bugs.
        for square in crate::chess::Square::all() {
            let trigger = Trigger::Pieces(vec![Piece { square, kind: Kind::Queen }]);
            model.bugs.push(Bug { trigger, effect: Effect::WrongAnswer, build: None });
        }
        let config = Hunt { recipe: Recipe::default(), cases: Some(2000), ..create_config(0, None, keep_going) };
        let outcome = Simulation::new(&model).run_stress_test(&config, &*CORPUS)?;
        for case in list_findings(&outcome).iter().flat_map(|finding| finding.minimal.batch.cases()) {
            let is_superset = |real: &Case| case.pieces().iter().all(|piece| real.pieces().contains(piece));
            prop_assert!(CORPUS_CASES.iter().any(is_superset), "{case}");
        }
    }

    #[test]
    fn failure_is_reported_despite_later_error(
        model in arbitrary_model(arbitrary_trigger(), FAILURES),
        (seed, has_corpus, keep_going) in any::<(u64, bool, bool)>(),
        (max_run_count, job_count) in (1..100_usize, 1..=3_usize),
    ) {
        let simulation = Simulation::new(&Model { max_run_count: Some(max_run_count), ..model });
        let config = Hunt { jobs: job_count.try_into()?, ..create_config(seed, Some(3000), keep_going) };
        let mut corpus = select_corpus(has_corpus).to_vec();
        corpus.extend(has_corpus.then(|| "1\n1\nZ9-K\n".to_owned()));
        let result = simulation.run_stress_test(&config, &corpus);
        let has_failure = result.is_ok_and(|outcome| outcome.finding.is_some());
        prop_assert_eq!(has_failure, simulation.has_seen_failure(100));
    }

    #[test]
    fn timeout_is_confirmed_alone_after_few_starts(
        (seed, job_count, pieces) in (any::<u64>(), 1..=4_usize, prop_oneof![Just(vec![]), arbitrary_pieces(1)]),
    ) {
        let bugs = vec![Bug { trigger: Trigger::Pieces(pieces.clone()), effect: Effect::Hang, build: None }];
        let simulation = Simulation::new(&Model { bugs, ..Model::default() });
        let config = Hunt { jobs: job_count.try_into()?, ..create_config(seed, None, false) };
        let finding = simulation.run_stress_test(&config, &*CORPUS)?.finding.unwrap();
        prop_assert_eq!(finding.minimal.verdict, Verdict::TimeLimit);
        prop_assert_eq!(finding.minimal.batch.pieces(), pieces.len().max(1));
        prop_assert_eq!([finding.original.time, finding.minimal.time], [TIMEOUT; 2]);
        let records = lock_mutex(&simulation.records);
        let is_confirmation = |record: &&RunRecord| record.time == TIMEOUT && record.was_exclusive;
        prop_assert!(records.iter().filter(is_confirmation).count() >= 2);
        if pieces.is_empty() {
            prop_assert!(simulation.started_count.load(SeqCst) <= 20 + 8 * job_count);
        }
    }

    /// A run that only exceeded a short timeout would pass when it is replayed.
    #[test]
    fn interrupted_shrinking_reports_only_confirmed_timeout(
        (pieces, interrupt_run_count) in (arbitrary_pieces(1), 2..20_usize),
    ) {
        let bugs = vec![Bug { trigger: Trigger::Pieces(pieces), effect: Effect::Hang, build: None }];
        let model = Model { bugs, interrupt_run_count: Some(interrupt_run_count), ..Model::default() };
        let outcome = Simulation::new(&model).run_stress_test(&create_config(0, None, false), &*CORPUS)?;
        prop_assert!(outcome.finding.is_none_or(|finding| finding.minimal.time == TIMEOUT));
    }

    #[test]
    fn sanitizer_memory_limit_does_not_hide_crash_in_later_input(job_count in 1..=4_usize, keep_going: bool) {
        let pieces: [Piece; 2] = ["A1-Q", "B2-R"].map(|text| text.parse().unwrap());
        let bugs = [(pieces[0], Effect::MemoryLimit), (pieces[1], Effect::Crash(1))].map(|(piece, effect)| {
            Bug { trigger: Trigger::Pieces(vec![piece]), effect, build: Some(Build::Checked) }
        });
        let simulation = Simulation::new(&Model { bugs: bugs.into(), has_sanitizer: true, ..Model::default() });
        let [first, last] = pieces.map(|piece| format_input(&[Case::from_pieces([piece])]));
        let config = Hunt { jobs: job_count.try_into()?, ..create_config(0, None, keep_going) };
        let outcome = simulation.run_stress_test(&config, &[first, CORPUS[2].clone(), last])?;
        prop_assert!(matches!(outcome.coverage.checked_build, CheckedBuild::Unavailable(_)));
        prop_assert_eq!(outcome.finding.map(|finding| finding.minimal.verdict), Some(Verdict::Crash));
    }

    #[test]
    fn hang_of_sanitizer_build_is_error((pieces, keep_going) in (arbitrary_pieces(1), any::<bool>())) {
        let bugs = vec![Bug { trigger: Trigger::Pieces(pieces), effect: Effect::Hang, build: Some(Build::Checked) }];
        let simulation = Simulation::new(&Model { bugs, has_sanitizer: true, ..Model::default() });
        let result = simulation.run_stress_test(&create_config(0, None, keep_going), &*CORPUS);
        prop_assert!(matches!(result, Err(HuntError::SanitizerTimeout(_))));
    }

    #[test]
    fn result_is_independent_of_job_count(
        model in arbitrary_model(arbitrary_deterministic_trigger(), FAILURES),
        (seed, has_corpus, keep_going) in any::<(u64, bool, bool)>(),
    ) {
        // Runs take almost no time, so that concurrent runs cannot make one seem to hang.
        let model = Model { start_time: Duration::ZERO, ..model };
        let summarize_outcome = |job_count: usize| {
            let mut config = create_config(seed, None, keep_going);
            (config.jobs, config.cases) = (job_count.try_into().unwrap(), Some(5000));
            let outcome = Simulation::new(&model).run_stress_test(&config, select_corpus(has_corpus)).unwrap();
            let reports = list_findings(&outcome).into_iter().map(|finding| (finding.case(), finding.to_string()));
            let failing_cases = keep_going.then(|| list_failing_cases(&outcome));
            (outcome.cases, outcome.coverage.checked_cases, Vec::from_iter(reports), failing_cases)
        };
        prop_assert_eq!(summarize_outcome(4), summarize_outcome(1));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, max_shrink_iters: 0, failure_persistence: None, ..ProptestConfig::default() })]

    /// Keeping the output of each of the 80 or more failing runs would take at least 20 MB.
    #[test]
    fn memory_does_not_grow_with_failures(
        pieces in arbitrary_pieces(1),
        effect in select(&[Effect::WrongAnswer, Effect::OutputLimit]),
    ) {
        let bugs = vec![Bug { trigger: Trigger::Pieces(pieces[..1].to_vec()), effect, build: None }];
        let simulation = Simulation::new(&Model { bugs, debug_output_len: 256 << 10, ..Model::default() });
        let config = Hunt { screening: effect != Effect::WrongAnswer, ..create_config(0, None, true) };
        ALLOCATED_BYTES.set((0, 0));
        let outcome = simulation.run_stress_test(&config, &*CORPUS)?;
        prop_assert!(outcome.failures.unwrap().case_count > 100);
        let (_, peak_bytes) = ALLOCATED_BYTES.get();
        prop_assert!(peak_bytes < 16 << 20, "{peak_bytes}");
    }
}

/// The sanitizer build is several times slower, so further cases would use up the budget.
#[test]
fn sanitizer_build_runs_only_initial_cases() {
    let start_time = Duration::from_millis(100);
    let model = Model { has_sanitizer: true, start_time, ..Model::default() };
    let config = create_config(0, Some(90_000), false);
    let outcome = Simulation::new(&model).run_stress_test(&config, &[]).unwrap();
    assert_matches!(outcome.cases, 150_000..);
    assert_matches!(outcome.coverage.checked_cases, Some(100_000..100_100));
}

fn check_minimality(simulation: &Simulation, finding: &Finding) -> Result<(), TestCaseError> {
    prop_assert_eq!(finding.shrinking, Shrinking::Complete);
    let minimal = &finding.minimal;
    let cases = Vec::from_iter(minimal.batch.cases().cloned());
    let mut candidates = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        candidates.push([&cases[..index], &cases[index + 1..]].concat());
        for piece_index in (0..case.pieces().len()).filter(|_| case.pieces().len() > 1) {
            let mut candidate = cases.clone();
            candidate[index].pieces_mut().remove(piece_index);
            candidates.push(candidate);
        }
    }
    for candidate in candidates {
        let batch = minimal.batch.with_cases(candidate.iter().map(|case| (0, case.clone())));
        let run = simulation.solve_cases(minimal.build, &candidate).0.into_judged(batch)?;
        prop_assert!(
            !run.is_same_failure(minimal),
            "{finding}\nalso fails on\n{}",
            run.batch.input()
        );
    }
    Ok(())
}

thread_local! {
    /// The bytes that this thread has allocated and not freed, and their peak.
    static ALLOCATED_BYTES: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn count_bytes(change: isize) {
    ALLOCATED_BYTES
        .with(|bytes| bytes.update(|(now, peak)| (now + change, peak.max(now + change))));
}

// SAFETY: both methods forward their arguments to the system allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count_bytes(layout.size() as isize);
        // SAFETY: the caller upholds the contract of `alloc`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count_bytes(-(layout.size() as isize));
        // SAFETY: the caller upholds the contract of `dealloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}
