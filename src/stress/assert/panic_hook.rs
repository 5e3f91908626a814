//! A panic hook that captures a solver's panics instead of printing them.

use std::cell::RefCell;
use std::mem::{DropGuard, ManuallyDrop};
use std::panic::{self, PanicHookInfo};
use std::sync::Once;

/// The number of panics that are kept. A panic during unwinding calls the hook three times: for the
/// original panic, for the nested panic, and for the runtime's panic that aborts the process.
const MAX_PANIC_COUNT: usize = 3;

pub(super) struct CapturedPanic {
    /// The source location, as `file:line:column`.
    pub(super) location: String,
    /// Empty if the payload is not a string.
    pub(super) message: String,
}

thread_local! {
    /// The latest panics inside [`capture_panics`], or `None` outside it. It has no destructor, so
    /// reading it is async-signal-safe, and possible while the thread exits.
    static PANICS: ManuallyDrop<RefCell<Option<Vec<CapturedPanic>>>> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Installs the hook on the first call. It is never removed, because other threads may be using it,
/// and it forwards every panic that it does not capture to the previous hook.
pub(super) fn install_panic_hook() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let previous_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            PANICS.with(|panics| match &mut *panics.borrow_mut() {
                Some(panics) => record_panic(panics, info),
                None => previous_hook(info),
            });
        }));
    });
}

fn record_panic(panics: &mut Vec<CapturedPanic>, info: &PanicHookInfo) {
    if panics.len() == MAX_PANIC_COUNT {
        panics.remove(0);
    }
    panics.push(CapturedPanic {
        location: info.location().map(ToString::to_string).unwrap_or_default(),
        message: info.payload_as_str().unwrap_or_default().to_owned(),
    });
}

/// Calls `function`, and returns its result with the latest panics on this thread, oldest first.
pub(super) fn capture_panics<T>(function: impl FnOnce() -> T) -> (T, Vec<CapturedPanic>) {
    let replace_panics = |value| PANICS.with(|panics| panics.replace(value));
    let _restore = DropGuard::new(replace_panics(Some(Vec::new())), |outer| {
        replace_panics(outer);
    });
    (function(), replace_panics(None).unwrap_or_default())
}

/// Calls `visit` with each panic that this thread has captured so far. It is async-signal-safe.
pub(super) fn for_each_captured_panic(visit: impl FnMut(&CapturedPanic)) {
    PANICS.with(|panics| {
        // The borrow fails if a signal has interrupted the hook.
        if let Ok(panics) = panics.try_borrow() {
            panics.iter().flatten().for_each(visit);
        }
    });
}
