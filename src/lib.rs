//! Solve, generate, check and stress-test the contest problem "Captures in One Move". Given pieces
//! on an 8×8 board, where any piece can capture any other, the answer is the number of possible
//! captures.
//!
//! ```
//! use onemove::{Board, Options};
//!
//! let board: Board = "B2-K A1-P H8-Q".parse()?;
//! assert_eq!(board.count(), 3);
//!
//! let mut answers = Vec::new();
//! onemove::solve("1\n2\nD4-N\nF5-R\n", &mut answers, &Options::default())?;
//! assert_eq!(answers, b"Case #1: 1\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Goal | API |
//! | --- | --- |
//! | count or list the captures on one board | [`Board`] |
//! | read from a slice, reader or file, or iterate over its boards | [`Input`] |
//! | compress an operation's output | [`Output`] |
//! | compute the answer to every case | [`solve`] |
//! | generate inputs | [`generate`] |
//! | check an output, or validate an input's format and limits | [`check()`], [`validate`] |
//! | select, split or merge cases | [`find_case`], [`extract`], [`split`], and [`Merge`] for several inputs |
//! | compute statistics of an input | [`stats()`] |
//! | find inputs and outputs in directories | [`folder`] |
//! | render a board as text or SVG | [`render`] |
//! | find a solver's minimal failing input | [`stress`], or `strategy` with the `proptest` feature |
//!
//! Bulk operations such as [`solve`] run in parallel with bounded memory, and can be called from
//! inside a rayon pool. Disable the default features to exclude the command-line tool (`cli`) and
//! the C library for zstd compression (`zstd`).
//!
//! The library never exits. Only the `assert` functions and methods in [`stress`] print, or install
//! a panic hook or a signal handler, to report a solver that
//! [panics, hangs or overflows its stack](stress::assert_case_solver#panics-hangs-and-stack-overflows).
//! A file is memory-mapped only through [`Input::map`]. Apart from `TMPDIR` and rayon's own
//! variables, only a stress test of a [`Program`](stress::Program) depends on the environment.

// Modules are grouped by layer. Outside unit tests, a module imports only from the groups below its
// own.
#[doc(hidden)]
pub mod __private;

#[cfg(feature = "proptest")]
pub mod strategy;
pub mod stress;

pub mod check;
mod extract;
pub mod generate;
mod solve;
mod stats;
mod validate;

pub mod folder;
mod pipeline;

mod io;

mod error;
mod options;

mod compression;
mod format;
pub mod render;
mod scheduler;

mod buffer;
mod chess;
mod sys;

pub use check::check;
pub use chess::{Board, Capture, Case, Kind, Move, Piece, PieceError, Square};
pub use compression::{Compression, ForeignArchive};
pub use error::Error;
pub use extract::{CaseList, CaseListError, Merge, Part, extract, find_case, split};
pub use format::{Cause, Deviation, Fault};
pub use io::{AsOutput, Input, Output};
pub use options::{Options, Progress};
pub use pipeline::Cases;
pub use solve::solve;
pub use stats::{Stats, stats};
pub use sys::{LevelError, VectorLevel};
pub use validate::{Limits, validate};
