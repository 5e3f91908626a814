//! Signal handling: runs the cleanup callbacks and then terminates the process.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, Once, OnceLock};
use std::time::{Duration, Instant};
use std::{io, mem, process, thread};

use anyhow::anyhow;

use crate::platform::{self, Signal};
use crate::terminal::messages::{self, THREAD_LIMIT_HINT};
use onemove::__private::lock_mutex;

/// How long a command that called [`enable_graceful_interrupt`] has to exit after an interrupt.
const INTERRUPT_GRACE_PERIOD: Duration = Duration::from_secs(5);

/// Interrupts within this interval count as one, because `timeout(1)` sends each signal twice.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(100);

static CLEANUP_CALLBACKS: Mutex<Vec<fn()>> = Mutex::new(Vec::new());

/// The display name of the memory-mapped input. Only one input is mapped at a time.
static MAPPED_INPUT_NAME: Mutex<String> = Mutex::new(String::new());

static INTERRUPT_FLAG: OnceLock<AtomicBool> = OnceLock::new();

/// Locked while [`extend_grace_period`] runs, which blocks the grace period's timer thread.
static GRACE_PERIOD_LOCK: Mutex<()> = Mutex::new(());

/// Installs the signal handlers on the first call. Callers defer this until the handlers are
/// needed, to keep start-up fast.
pub fn try_install_handlers() -> io::Result<()> {
    static INSTALL_RESULT: OnceLock<io::Result<()>> = OnceLock::new();
    match INSTALL_RESULT.get_or_init(|| platform::install_signal_handler(handle_signal)) {
        Ok(()) => Ok(()),
        Err(error) => Err(io::Error::other(format!("cannot install signal handlers: {error}"))),
    }
}

/// Installs the signal handlers, or prints a warning once. A failure is not an error, because the
/// handlers need a thread, and a command must still run with `-j 1` if no thread can be created.
pub fn install_handlers() {
    static WARNING: Once = Once::new();
    if let Err(error) = try_install_handlers() {
        WARNING.call_once(|| {
            messages::print_note(format_args!(
                "warning: {error}; a signal may leave temporary files"
            ))
        });
    }
}

/// Registers `callback` to run before a signal terminates the process. This takes effect only after
/// [`install_handlers`].
pub fn register_cleanup(callback: fn()) {
    lock_mutex(&CLEANUP_CALLBACKS).push(callback);
}

/// Installs the signal handlers and records `name` for the error message that is printed if the
/// memory-mapped input is truncated.
pub fn register_mapped_input(name: &str) {
    name.clone_into(&mut lock_mutex(&MAPPED_INPUT_NAME));
    install_handlers();
}

/// Returns a flag that the first interrupt sets instead of terminating the process. The process
/// still terminates on a second interrupt, or after [`INTERRUPT_GRACE_PERIOD`].
pub fn enable_graceful_interrupt() -> io::Result<&'static AtomicBool> {
    try_install_handlers()
        .map_err(|error| io::Error::other(format!("{error}; {THREAD_LIMIT_HINT}")))?;
    Ok(INTERRUPT_FLAG.get_or_init(AtomicBool::default))
}

/// Calls `save_results`, which may take longer than [`INTERRUPT_GRACE_PERIOD`]. A second interrupt
/// still terminates the process.
pub fn extend_grace_period<T>(save_results: impl FnOnce() -> T) -> T {
    let _guard = lock_mutex(&GRACE_PERIOD_LOCK);
    save_results()
}

/// Dispatches `signal`. Work that may block runs on a new thread, so that the next signal is still
/// received.
fn handle_signal(signal: Signal) {
    static FIRST_INTERRUPT: OnceLock<Instant> = OnceLock::new();
    match (signal, INTERRUPT_FLAG.get()) {
        (Signal::Truncation, _) => {
            if thread::Builder::new().spawn(exit_on_truncation).is_err() {
                exit_on_truncation();
            }
        }
        (Signal::Interrupt(number), Some(flag))
            if FIRST_INTERRUPT.get_or_init(Instant::now).elapsed() < DEBOUNCE_INTERVAL =>
        {
            flag.store(true, Ordering::Relaxed);
            // Ignore a failure to spawn the grace period's timer thread, because a second interrupt
            // still terminates the process.
            let _ = thread::Builder::new().spawn(move || {
                thread::sleep(INTERRUPT_GRACE_PERIOD);
                let _guard = lock_mutex(&GRACE_PERIOD_LOCK);
                exit_on_interrupt(number)
            });
        }
        (Signal::Interrupt(number), _) => exit_on_interrupt(number),
    }
}

fn exit_on_interrupt(number: i32) -> ! {
    run_cleanups();
    platform::reraise_signal(number)
}

fn exit_on_truncation() -> ! {
    run_cleanups();
    // Several workers may receive SIGBUS. The first thread to get here holds this lock until exit,
    // so that the error is printed once.
    let name = lock_mutex(&MAPPED_INPUT_NAME);
    let status = messages::report_error(anyhow!(
        "{name} was truncated, or its disk failed, while it was being read"
    ));
    // Wait for a write in progress, so that standard output ends with a complete line.
    let _stdout_lock = io::stdout().lock();
    process::exit(status as i32)
}

fn run_cleanups() {
    static CLEANUP: Once = Once::new();
    CLEANUP.call_once(|| {
        let callbacks = lock_mutex(&CLEANUP_CALLBACKS);
        for callback in callbacks.iter() {
            callback();
        }
        // Leak the guard, so that no operation that needs a new cleanup callback can start.
        mem::forget(callbacks);
    });
}
