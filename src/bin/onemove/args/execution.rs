//! The options that control how an operation executes. They never affect its result.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Mutex;

use anyhow::anyhow;
use onemove::render::printable;
use onemove::{LevelError, Options, Progress, VectorLevel};
use rayon::prelude::*;

use crate::files::inputs::get_file_len;
use crate::progress::files::FileProgress;
use crate::progress::{BarStyle, ProgressDisplay};
use crate::status::Status;
use crate::terminal::messages::{self, THREAD_LIMIT_HINT, format_count};
use onemove::__private::lock_mutex;

#[derive(clap::Args, Clone, Copy)]
pub struct ExecutionArgs {
    /// Maximum number of threads [default: number of cores]
    #[arg(short, long, value_name = "THREADS", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,

    /// Do not print progress or a summary
    #[arg(short, long)]
    pub quiet: bool,
}

impl ExecutionArgs {
    /// Starts the global thread pool, which includes the calling thread.
    pub fn init_thread_pool(self) -> anyhow::Result<()> {
        /// Limits the pool size, because idle threads in a very large pool spend seconds trying to
        /// steal work.
        const MAX_THREADS_PER_CORE: usize = 4;
        // 0 selects rayon's default size.
        let thread_count = self.jobs.map_or(0, |jobs| {
            let core_count = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
            usize::from(jobs).min(MAX_THREADS_PER_CORE * core_count)
        });
        rayon::ThreadPoolBuilder::new()
            .num_threads(thread_count)
            .use_current_thread()
            .build_global()
            .map_err(|cause| {
                anyhow!("cannot start the worker threads: {cause}; {THREAD_LIMIT_HINT}")
            })
    }

    /// Runs `operation` with a progress display in the given `style`. The final summary starts with
    /// `verb`. `byte_count` is the size of the cases that it reads or generates, if that is known.
    pub fn run_operation<T>(
        self,
        verb: &str,
        style: BarStyle,
        byte_count: Option<u64>,
        operation: impl FnOnce(&Options) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        /// Up to this size, starting the threads would take a large part of the run time. The library
        /// still starts the default pool if it needs it, as for a file that decompresses to more.
        const MAX_SINGLE_THREAD_BYTES: u64 = 1 << 20;
        if self.jobs.is_some() || byte_count.is_none_or(|count| count > MAX_SINGLE_THREAD_BYTES) {
            self.init_thread_pool()?;
        }
        let display = ProgressDisplay::new(style.hide_if(self.quiet));
        let latest = Mutex::new(Progress::default());
        let record_progress = |progress: Progress| {
            display.update_progress(progress.cases, progress.total_cases, || {
                display.format_throughput(progress)
            });
            *lock_mutex(&latest) = progress;
        };
        let options = Options::default().vector_level(get_simd_level()?);
        let result = operation(&options.progress(&record_progress))?;
        let final_progress = *lock_mutex(&latest);
        display.finish_with_summary(format_args!(
            "{verb} {}",
            display.format_throughput(final_progress)
        ));
        Ok(result)
    }

    /// Runs `operation` on each of `files` in parallel and passes the results to `report_file` in
    /// order. Prints each error and continues. Returns the most severe status.
    ///
    /// `verb` and `style` are as in [`run_operation`](Self::run_operation), which is used if there
    /// is only one file. `get_path` returns the input whose size measures the progress.
    pub fn run_on_files<F: Sync, T: Send>(
        self,
        verb: &str,
        style: BarStyle,
        files: &[F],
        get_path: fn(&F) -> &Path,
        operation: impl Fn(&F, &Options) -> anyhow::Result<T> + Sync,
        mut report_file: impl FnMut(&F, T) -> anyhow::Result<Status>,
    ) -> anyhow::Result<Status> {
        /// The maximum number of results that are held in memory before being reported.
        const MAX_BUFFERED_RESULTS: usize = 1024;
        let mut report_result = |file, result: anyhow::Result<T>| {
            result.and_then(|value| report_file(file, value)).unwrap_or_else(messages::report_error)
        };
        if let [file] = files {
            return Ok(report_result(
                file,
                self.run_operation(verb, style, get_file_len(get_path(file)), |options| {
                    operation(file, options)
                }),
            ));
        }

        // All files share one pool, so idle threads can steal work from a large file.
        self.init_thread_pool()?;
        let display = ProgressDisplay::new(style.hide_if(self.quiet));
        let options = Options::default().vector_level(get_simd_level()?);
        // Without a display, skip the system call that measures each file.
        let measure_file =
            |file| if display.is_hidden() { None } else { get_file_len(get_path(file)) };
        let file_progress =
            Mutex::new(FileProgress::new(files.iter().map(|file| measure_file(file).unwrap_or(0))));
        let update_progress = |update: &dyn Fn(&mut FileProgress)| {
            let mut progress = lock_mutex(&file_progress);
            update(&mut progress);
            display.update_progress(progress.completed_bytes, progress.total_bytes, || {
                progress.format_detail()
            });
        };
        let process_file = |index| {
            let record_progress =
                |progress| update_progress(&|all| all.record_progress(index, progress));
            let result = operation(&files[index], &options.progress(&record_progress));
            update_progress(&|all| all.complete_file(index));
            result
        };

        let mut worst_status = Status::Success;
        for start in (0..files.len()).step_by(MAX_BUFFERED_RESULTS) {
            let indices = start..files.len().min(start + MAX_BUFFERED_RESULTS);
            let results: Vec<_> = indices.into_par_iter().map(process_file).collect();
            display.suspend_bar(|| {
                for (file, result) in files[start..].iter().zip(results) {
                    worst_status = worst_status.max(report_result(file, result));
                }
            });
        }
        display.finish_with_summary(format_args!(
            "{verb} {}",
            format_count(files.len() as u64, "file")
        ));
        Ok(worst_status)
    }
}

/// Returns the SIMD level named by `ONEMOVE_SIMD`, or the fastest supported level if the variable
/// is unset or empty.
pub fn get_simd_level() -> anyhow::Result<VectorLevel> {
    let Some(name) = std::env::var_os("ONEMOVE_SIMD").filter(|name| !name.is_empty()) else {
        return Ok(VectorLevel::default());
    };
    name.to_string_lossy().parse().map_err(|error| {
        let name = printable(name.as_encoded_bytes());
        let reason = match error {
            LevelError::Unknown => format!("'{name}' is not a SIMD level"),
            LevelError::Unsupported => format!("this processor does not support {name}"),
        };
        let levels: Vec<String> = VectorLevel::available().map(|level| level.to_string()).collect();
        let levels = levels.join(", ");
        anyhow!("cannot use ONEMOVE_SIMD={name}: {reason}; expected a supported level: {levels}")
    })
}
