//! Thread pools, progress callbacks, and writers that block or fail.

use std::assert_matches;
use std::io::{self, Read, Write};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use onemove::{Error, Input, Options};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const CASE_COUNT: usize = 600_000;

/// Returns an input that spans several chunks.
fn create_large_input() -> String {
    format!("{CASE_COUNT}\n{}", "2\nA1-R\nA8-K\n".repeat(CASE_COUNT))
}

/// Returns a pool of `thread_count` threads. An operation uses at most as many threads as its pool
/// has, and the global pool has only one on a single core.
fn create_pool(thread_count: usize) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap()
}

/// A writer that discards its bytes and invokes a callback on each write.
struct CallbackWriter<F>(F);

impl<F: FnMut() -> io::Result<()>> Write for CallbackWriter<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0().map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn solve_runs_inside_parallel_iterator() {
    let input = create_large_input();
    let solve_input = |index: usize| {
        // The writer uses the pool too.
        let writer = CallbackWriter(|| (0..1000).into_par_iter().try_for_each(|_| Ok(())));
        onemove::solve(&input, writer, &Options::default().threads(index % 3)).unwrap().cases
    };
    for pool in [1, 2, 4].map(create_pool) {
        let solved_count: u64 = pool.install(|| (0..9).into_par_iter().map(solve_input).sum());
        assert_eq!(solved_count, 9 * CASE_COUNT as u64);
    }
}

#[test]
fn progress_increases_up_to_final_totals() {
    let input = create_large_input();
    let updates = Mutex::new(Vec::new());
    let record_update = |progress| updates.lock().unwrap().push(progress);
    let totals =
        onemove::solve(&input, io::sink(), &Options::default().progress(&record_update)).unwrap();
    assert_eq!(totals.bytes, input.len() as u64);
    assert_eq!(totals.cases, CASE_COUNT as u64);
    let updates = updates.into_inner().unwrap();
    assert_matches!(updates.len(), 3..);
    assert!(updates.is_sorted_by(|a, b| a.cases < b.cases), "cases must increase: {updates:?}");
    assert!(updates.is_sorted_by(|a, b| a.bytes < b.bytes), "bytes must increase: {updates:?}");
    assert_eq!(updates.last(), Some(&totals));
}

#[test]
fn write_error_stops_all_workers() {
    let mut write_count = 0;
    let writer = CallbackWriter(|| {
        write_count += 1;
        Err(io::ErrorKind::StorageFull.into())
    });
    let result = create_pool(3)
        .install(|| onemove::solve(&create_large_input(), writer, &Options::default().threads(3)));
    assert_matches!(result, Err(Error::Write(_)));
    assert_eq!(write_count, 1);
}

#[test]
#[should_panic(expected = "writer panicked")]
fn writer_panic_propagates_without_deadlock() {
    let writer = CallbackWriter(|| panic!("writer panicked"));
    let _ = create_pool(3)
        .install(|| onemove::solve(&create_large_input(), writer, &Options::default().threads(3)));
}

/// While one worker blocks on writing the first chunk, the other reads all remaining chunks.
#[test]
fn blocked_write_does_not_block_reading() {
    /// Turns a deadlock into a failure. It is far longer than the wait in a passing test.
    const HANG_TIMEOUT: Duration = Duration::from_mins(10);

    /// A reader that drops `sender` once all of `bytes` have been read.
    struct NotifyingReader<'a> {
        bytes: &'a [u8],
        sender: Option<mpsc::Sender<()>>,
    }
    impl Read for NotifyingReader<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let len = self.bytes.read(buffer)?;
            self.sender.take_if(|_| self.bytes.is_empty());
            Ok(len)
        }
    }

    let input = create_large_input();
    let (sender, receiver) = mpsc::channel();
    let reader = NotifyingReader { bytes: input.as_bytes(), sender: Some(sender) };
    let writer = CallbackWriter(move || {
        assert_eq!(receiver.recv_timeout(HANG_TIMEOUT), Err(mpsc::RecvTimeoutError::Disconnected));
        Ok(())
    });
    create_pool(2)
        .install(|| onemove::solve(Input::reader(reader), writer, &Options::default().threads(2)))
        .unwrap();
}
