//! Resource limits as on a contest judge: a large stack and no core dumps.
//!
//! Children inherit the limits from this process. Setting them in each child would require `fork`
//! instead of `posix_spawn`, which slows down every run.

use std::sync::Mutex;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::sys::lock_mutex;

const RESOURCES: [Resource; 2] = [Resource::Stack, Resource::Core];

/// The limit that disables core dumps. If `core_pattern` is a pipe, Linux ignores every limit but 1,
/// which is also too small for a core file.
const CORE_LIMIT: u64 = if cfg!(target_os = "linux") { 1 } else { 0 };

/// The number of live [`InheritedLimits`] guards, and the original limits to restore.
static SAVED_LIMITS: Mutex<Option<(usize, [Rlimit; 2])>> = Mutex::new(None);

/// A guard that keeps this process's limits changed. Dropping the last guard restores them.
pub(super) struct InheritedLimits(());

impl InheritedLimits {
    /// Sets the stack limit to `stack_bytes`, as far as the system allows, and disables core
    /// dumps.
    pub(super) fn new(stack_bytes: u64) -> Self {
        let mut saved = lock_mutex(&SAVED_LIMITS);
        let [stack, core] = RESOURCES.map(getrlimit);
        let (guard_count, _) = saved.get_or_insert((0, [stack, core]));
        *guard_count += 1;

        // Each thread of a solver also reserves this size, which fails if it exceeds physical
        // memory.
        let requested =
            stack_bytes.min(get_physical_memory() / 2).min(stack.maximum.unwrap_or(u64::MAX));
        // Concurrent stress tests share the largest of their limits.
        let current = match guard_count {
            1 => Some(requested),
            _ => stack.current.map(|current| current.max(requested)),
        };
        let _ = setrlimit(Resource::Stack, Rlimit { current, ..stack });
        // This fails only if the hard limit is 0, which cannot be raised.
        let current = Some(CORE_LIMIT);
        let _ = setrlimit(Resource::Core, Rlimit { current, ..core });
        Self(())
    }
}

impl Drop for InheritedLimits {
    fn drop(&mut self) {
        let is_last = |(guard_count, _): &mut (usize, _)| {
            *guard_count -= 1;
            *guard_count == 0
        };
        let mut saved = lock_mutex(&SAVED_LIMITS);
        if let Some((_, limits)) = saved.take_if(is_last) {
            for (resource, limit) in RESOURCES.into_iter().zip(limits) {
                let _ = setrlimit(resource, limit);
            }
        }
    }
}

fn get_physical_memory() -> u64 {
    // SAFETY: `sysconf` accepts any name, and returns -1 for an unknown one.
    let page_count = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) };
    u64::try_from(page_count)
        .map_or(u64::MAX, |page_count| page_count * rustix::param::page_size() as u64)
}
