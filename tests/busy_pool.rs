//! Operations complete even if every thread of the global rayon pool is blocked on them. This is a
//! separate test binary because it configures that pool.

use std::io::{self, Write};
use std::sync::{Arc, Barrier, mpsc};

use onemove::generate::{Generator, Recipe};
use onemove::{Input, Options};

#[test]
fn generator_completes_while_all_pool_threads_block_on_its_output() {
    /// Spans several chunks, so that each operation requests helper threads.
    const CASE_COUNT: u64 = 50_000;
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global().unwrap();
    let start_barrier = Arc::new(Barrier::new(3));
    let (sender, receiver) = mpsc::channel();
    let pipes = [(); 2].map(|()| {
        let (reader, writer) = io::pipe().unwrap();
        let (start_barrier, sender) = (Arc::clone(&start_barrier), sender.clone());
        rayon::spawn(move || {
            start_barrier.wait();
            let result = onemove::solve(Input::reader(reader), io::sink(), &Options::default());
            sender.send(result.unwrap().cases).unwrap();
        });
        writer
    });
    start_barrier.wait();

    // Neither pipe is closed until both are written, so both pool threads stay blocked.
    let generator = Generator::new(1, Recipe::default()).unwrap();
    for mut pipe in &pipes {
        generator.write(CASE_COUNT, &mut pipe, None, &Options::default()).unwrap();
        pipe.flush().unwrap();
    }
    drop((pipes, sender));
    assert_eq!(receiver.iter().collect::<Vec<_>>(), [CASE_COUNT; 2]);
}
