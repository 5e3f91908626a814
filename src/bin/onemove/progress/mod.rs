//! The progress bar and the final summary of a long operation.

pub mod files;

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, Once};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{DecimalBytes, HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use onemove::Progress;

use crate::signals;
use crate::terminal::messages::{format_count, print_note};
use onemove::__private::lock_mutex;

/// How long an operation must run before its progress is displayed.
const DISPLAY_DELAY: Duration = Duration::from_millis(500);

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

/// The most recently displayed bar, which the signal handler clears.
static VISIBLE_BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// The kind of progress indicator to display.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BarStyle {
    Hidden,
    /// A bar with an estimate of the remaining time.
    Bar,
    /// A spinner, for work of unpredictable duration, such as reading a pipe.
    Spinner,
}

impl BarStyle {
    pub fn hide_if(self, condition: bool) -> Self {
        if condition { Self::Hidden } else { self }
    }

    /// Returns the indicatif template, or `None` for [`Self::Hidden`].
    ///
    /// Each template starts with a carriage return, so that two commands in a shell pipeline
    /// overwrite each other's line. Otherwise each command would scroll the other command's line up
    /// and leave it on the screen.
    fn get_template(self) -> Option<&'static str> {
        match self {
            Self::Hidden => None,
            Self::Bar => Some("\r{wide_bar} {percent:>3}% {msg}"),
            Self::Spinner => Some("\r{spinner} {msg}"),
        }
    }
}

/// A progress indicator on standard error. It appears after [`DISPLAY_DELAY`], and only if standard
/// error is a terminal.
pub struct ProgressDisplay {
    style: BarStyle,
    start_time: Instant,
    /// Hidden until [`DISPLAY_DELAY`] has elapsed.
    bar: ProgressBar,
    /// Dropping this sender stops the timer thread that shows and redraws the bar.
    _cancel_sender: Sender<()>,
}

impl ProgressDisplay {
    pub fn new(style: BarStyle) -> Self {
        let style = style.hide_if(!io::stderr().is_terminal());
        let bar = ProgressBar::hidden();
        let (_cancel_sender, cancel_receiver) = mpsc::channel();
        if let Some(template) = style.get_template() {
            bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
            bar.set_length(1);
            // Use a timer, so that the bar also appears while blocked on a pipe or a solver.
            let bar = bar.clone();
            let _ = thread::Builder::new().spawn(move || {
                let wait_for = |duration| {
                    cancel_receiver.recv_timeout(duration) == Err(RecvTimeoutError::Timeout)
                };
                if wait_for(DISPLAY_DELAY) {
                    show_bar(&bar);
                    // `enable_steady_tick` would panic if it could not create its own thread.
                    while !bar.is_finished() {
                        bar.tick();
                        if !wait_for(REDRAW_INTERVAL) {
                            break;
                        }
                    }
                }
            });
        }
        Self { style, start_time: Instant::now(), bar, _cancel_sender }
    }

    /// Returns whether nothing will be displayed.
    pub fn is_hidden(&self) -> bool {
        self.style == BarStyle::Hidden
    }

    /// Sets the position to `completed` out of `total` and the message to the result of
    /// `format_detail`, which is not called if the style is hidden.
    pub fn update_progress(
        &self,
        completed: u64,
        total: u64,
        format_detail: impl FnOnce() -> String,
    ) {
        let remaining_seconds =
            self.start_time.elapsed().as_secs_f64() * (total - completed) as f64 / completed as f64;
        self.bar.set_message(match (self.style, Duration::try_from_secs_f64(remaining_seconds)) {
            (BarStyle::Hidden, _) => return,
            (BarStyle::Bar, Ok(remaining)) => {
                format!("{}, {:#} left", format_detail(), HumanDuration(remaining))
            }
            _ => format_detail(),
        });
        self.bar.set_length(total);
        self.bar.set_position(completed);
    }

    /// Sets the message to the result of `format_message`, and keeps the position.
    pub fn update_message(&self, format_message: impl FnOnce() -> String) {
        if !self.is_hidden() {
            self.bar.set_message(format_message());
        }
    }

    /// Clears the bar, calls `write_output`, and redraws the bar.
    pub fn suspend_bar<T>(&self, write_output: impl FnOnce() -> T) -> T {
        self.bar.suspend(write_output)
    }

    /// Replaces the bar with `summary` and the elapsed time. Does nothing if the bar is hidden.
    pub fn finish_with_summary(&self, summary: impl Display) {
        if !self.bar.is_hidden() {
            // Start with a carriage return, as the bar does, to overwrite another command's bar.
            let template = ProgressStyle::with_template("\r{msg}").expect("the template is valid");
            self.bar.set_style(template);
            self.bar.finish_with_message(format!(
                "{summary}, in {:.1} s",
                self.start_time.elapsed().as_secs_f64()
            ));
            print_note("");
        }
    }

    pub fn format_throughput(&self, Progress { bytes, cases, .. }: Progress) -> String {
        let rate = DecimalBytes((bytes as f64 / self.start_time.elapsed().as_secs_f64()) as u64);
        format!("{}, {} at {rate}/s", format_count(cases, "case"), DecimalBytes(bytes))
    }
}

/// Displays `bar`, unless the signal handlers that would clear it cannot be installed.
fn show_bar(bar: &ProgressBar) {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        signals::register_cleanup(|| {
            if let Some(bar) = lock_mutex(&VISIBLE_BAR).take() {
                bar.finish_and_clear();
            }
        });
    });
    if signals::try_install_handlers().is_ok() {
        *lock_mutex(&VISIBLE_BAR) = Some(bar.clone());
        bar.set_draw_target(ProgressDrawTarget::stderr());
    }
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
