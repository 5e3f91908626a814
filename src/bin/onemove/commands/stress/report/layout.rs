//! Lays out the rows of a table, one at a time, so that they fit the terminal.
//!
//! On a terminal, the columns that do not fit become labelled lines below their row. Only prose is
//! wrapped, and only at spaces: a path is never split, so that it can be copied. Without a terminal,
//! each row is one line.

use console::Term;
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

/// The text of a cell that has no value.
pub const EMPTY_CELL: &str = "-";

/// The number of spaces between two columns.
const GAP_WIDTH: usize = 2;

/// The minimum width of a column of prose.
const MIN_PROSE_WIDTH: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ColumnKind {
    Text,
    /// Aligned to the right.
    Number,
    /// Wrapped to the remaining width, so it must be the last column.
    Prose,
}

pub struct Column {
    heading: &'static str,
    kind: ColumnKind,
    width: usize,
}

impl Column {
    /// Creates a column that is wide enough for its `heading` and for each of `cells`.
    pub fn new(
        heading: &'static str,
        kind: ColumnKind,
        cells: impl IntoIterator<Item: AsRef<str>>,
    ) -> Self {
        let min_width = if kind == ColumnKind::Prose { MIN_PROSE_WIDTH } else { heading.len() };
        let widths = cells.into_iter().map(|cell| display_width(cell.as_ref()));
        Self { heading, kind, width: widths.fold(min_width, usize::max) }
    }
}

pub struct TableLayout<const N: usize> {
    columns: [Column; N],
    /// The number of leading columns that fit in `terminal_width`.
    fitting_count: usize,
    /// `None` if standard output is not a terminal.
    terminal_width: Option<usize>,
}

impl<const N: usize> TableLayout<N> {
    /// Fits `columns` to standard output. The first column is narrowed before another is moved.
    pub fn new(mut columns: [Column; N]) -> Self {
        let terminal_width = Term::stdout().size_checked().map(|(_, width)| usize::from(width));
        let max_width = terminal_width.unwrap_or(usize::MAX);
        let [first, others @ ..] = &mut columns[..] else { unreachable!("a table has columns") };
        let unwrapped = others.iter().filter(|column| column.kind != ColumnKind::Prose);
        let spare_width = max_width.saturating_sub(sum_widths(unwrapped));
        first.width = spare_width.clamp(first.heading.len(), first.width);
        let is_fitting = |&count: &usize| sum_widths(&columns[..count]) - GAP_WIDTH <= max_width;
        let fitting_count = (1..=N).rfind(is_fitting).unwrap_or(1);
        Self { columns, fitting_count, terminal_width }
    }

    pub fn format_header(&self) -> String {
        self.format_columns(&self.columns.each_ref().map(|column| column.heading))
    }

    pub fn format_row(&self, cells: [&str; N]) -> String {
        let mut text = self.format_columns(&cells);
        let indent = sum_widths(&self.columns[..1]);
        for (column, cell) in self.columns.iter().zip(cells).skip(self.fitting_count) {
            if cell.is_empty() || cell == EMPTY_CELL {
                continue;
            }
            let mut line = format!("{}: {cell}", column.heading);
            if column.kind == ColumnKind::Prose {
                line = self.wrap_prose(&line, indent);
            }
            text += &format!("{:indent$}{line}\n", "");
        }
        text
    }

    /// Formats a `note` that is printed below the table.
    pub fn format_note(&self, note: &str) -> String {
        self.wrap_prose(note, 0) + "\n"
    }

    /// Formats the `cells` of the columns that fit.
    fn format_columns(&self, cells: &[&str]) -> String {
        let mut text = String::new();
        let mut line = String::new();
        for (index, &cell) in cells[..self.fitting_count].iter().enumerate() {
            let Column { kind, width, .. } = self.columns[index];
            let offset = sum_widths(&self.columns[..index]);
            // After a cell that is wider than its column, the row continues on the next line.
            if self.terminal_width.is_some() && display_width(&line) > offset {
                text += &format!("{}\n", line.trim_end());
                line = " ".repeat(offset);
            }
            let padding = " ".repeat(width.saturating_sub(display_width(cell)));
            line += &match kind {
                ColumnKind::Text => format!("{cell}{padding}"),
                ColumnKind::Number => format!("{padding}{cell}"),
                ColumnKind::Prose => self.wrap_prose(cell, offset),
            };
            line += &" ".repeat(GAP_WIDTH);
        }
        format!("{text}{}\n", line.trim_end())
    }

    /// Wraps `prose`, which starts at `offset` in its line, and indents its other lines to `offset`.
    fn wrap_prose(&self, prose: &str, offset: usize) -> String {
        let Some(terminal_width) = self.terminal_width else { return prose.to_owned() };
        let options = Options::new(terminal_width.saturating_sub(offset))
            .break_words(false)
            .word_splitter(WordSplitter::NoHyphenation);
        textwrap::wrap(prose, options).join(&format!("\n{:offset$}", ""))
    }
}

/// Returns the total width of `columns`, including the gap after each.
fn sum_widths<'a>(columns: impl IntoIterator<Item = &'a Column>) -> usize {
    columns.into_iter().map(|column| column.width + GAP_WIDTH).sum()
}
