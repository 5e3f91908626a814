//! Single-threaded benchmarks of the library, on input that fits in the CPU cache.

use std::hint::black_box;
use std::io::sink;
use std::ops::RangeInclusive;

use criterion::{Criterion, Throughput};
use onemove::generate::{Generator, Recipe};
use onemove::{Board, Input, Options, VectorLevel};

fn create_generator(pieces: RangeInclusive<usize>) -> Generator {
    Generator::new(1, Recipe { pieces, ..Recipe::default() }).unwrap()
}

fn generate_input(generator: &Generator, case_count: u64) -> Vec<u8> {
    let mut text = Vec::new();
    generator.write(case_count, &mut text, None, &Options::default()).unwrap();
    text
}

fn bench_bulk_operations(criterion: &mut Criterion, pieces: RangeInclusive<usize>) {
    let mut group =
        criterion.benchmark_group(format!("{}-{} pieces", pieces.start(), pieces.end()));
    let generator = create_generator(pieces);
    let case_count = generator.cases_for_size(8_000_000);
    let (input, options) = (generate_input(&generator, case_count), Options::default().threads(1));
    let (lower_case, mut answers) = (input.to_ascii_lowercase(), Vec::new());
    onemove::solve(&input, &mut answers, &options).unwrap();

    group.throughput(Throughput::BytesDecimal(input.len() as u64));
    let mut add_benchmark = |name: &str, operation: &dyn Fn()| {
        group.bench_function(name, |bencher| bencher.iter(operation));
    };
    for level in VectorLevel::available() {
        let options = options.vector_level(level);
        add_benchmark(&format!("solve, {level}"), &|| {
            _ = onemove::solve(&input, sink(), &options).unwrap()
        });
    }
    add_benchmark("solve, lower case", &|| {
        _ = onemove::solve(&lower_case, sink(), &options).unwrap()
    });
    add_benchmark("solve, from a reader", &|| {
        _ = onemove::solve(Input::reader(&input[..]), sink(), &options).unwrap()
    });
    add_benchmark("check", &|| {
        assert!(onemove::check(&input, &answers, &options).unwrap().is_right())
    });
    add_benchmark("generate", &|| _ = generator.write(case_count, sink(), None, &options).unwrap());
    add_benchmark("cases", &|| {
        Input::from(&input).cases().unwrap().for_each(|case| _ = black_box(case))
    });
    add_benchmark("boards", &|| {
        Input::from(&input).boards().unwrap().for_each(|board| _ = black_box(board))
    });
}

fn bench_small_inputs(criterion: &mut Criterion) {
    let generator = create_generator(1..=64);
    let (input, board): (_, Board) = (generate_input(&generator, 100), generator.case(1).board());
    criterion.bench_function("solve 100 cases", |bencher| {
        bencher.iter(|| onemove::solve(&input, sink(), &Options::default()).unwrap());
    });
    criterion
        .bench_function("count one board", |bencher| bencher.iter(|| black_box(&board).count()));
    criterion.bench_function("assert_solver", |bencher| {
        bencher.iter(|| onemove::stress::assert_solver(Board::count));
    });
}

fn main() {
    let one_second = std::time::Duration::from_secs(1);
    let criterion = Criterion::default()
        .warm_up_time(one_second / 2)
        .measurement_time(one_second)
        .sample_size(10);
    let mut criterion = criterion.configure_from_args();
    [1..=64, 1..=10, 64..=64]
        .into_iter()
        .for_each(|pieces| bench_bulk_operations(&mut criterion, pieces));
    bench_small_inputs(&mut criterion);
}
