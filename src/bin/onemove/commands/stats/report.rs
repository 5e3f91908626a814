//! Formats statistics as text or JSON.

use indicatif::HumanCount;
use onemove::{Kind, Move, Stats};
use serde_json::{Map, Value, json};

use crate::terminal::messages::format_count;

/// The maximum number of buckets in a histogram.
const MAX_HISTOGRAM_ROWS: usize = 8;

/// The width of a chart's longest bar, in characters.
const MAX_BAR_WIDTH: u128 = 40;

fn count_pieces(stats: &Stats) -> u64 {
    Kind::ALL.into_iter().map(|kind| stats.pieces_of(kind)).sum()
}

pub fn format_json(stats: &Stats, file_count: u64) -> String {
    let kinds: Map<_, _> = Kind::ALL
        .into_iter()
        .map(|kind| (kind.letter().into(), stats.pieces_of(kind).into()))
        .collect();
    let missing: Vec<Value> =
        stats.missing_moves().map(|chess_move| chess_move.to_string().into()).collect();
    let object = json!({
        "files": file_count,
        "cases": stats.cases(),
        "pieces": count_pieces(stats),
        "sizes": stats.sizes(),
        "kinds": kinds,
        "answers": stats.answers(),
        "moves_covered": Move::all().count() - missing.len(),
        "moves_missing": missing,
    });
    format!("{object}\n")
}

pub fn format_text(stats: &Stats, file_count: u64) -> String {
    let mut text = format!(
        "{} with {}, in {}\n",
        format_count(stats.cases(), "case"),
        format_count(count_pieces(stats), "piece"),
        format_count(file_count, "file")
    );
    if stats.cases() > 0 {
        let kinds = Kind::ALL.map(|kind| (kind.name().to_owned(), stats.pieces_of(kind)));
        text += &format_chart("Pieces per case", &group_into_buckets(stats.sizes()));
        text += &format_chart("Kinds", &kinds);
        text += &format_chart("Answers", &group_into_buckets(stats.answers()));
    }

    text + &format_move_coverage(stats)
}

fn format_move_coverage(stats: &Stats) -> String {
    let missing: Vec<Move> = stats.missing_moves().collect();
    let move_count = Move::all().count();
    if missing.is_empty() {
        return format!("\nMoves: all {move_count} occur as a capture\n");
    }
    let mut text = format!(
        "\nMoves: {} of {move_count} occur as a capture. Missing moves (up is the next row letter):\n",
        move_count - missing.len()
    );
    for kind_moves in missing.chunk_by(|a, b| a.kind == b.kind) {
        let kind = kind_moves[0].kind;
        if kind_moves.len() == Move::all().filter(|chess_move| chess_move.kind == kind).count() {
            text += &format!("  {}, any move\n", kind.name());
            continue;
        }
        for moves in
            kind_moves.chunk_by(|a, b| kind != Kind::Knight && get_direction(a) == get_direction(b))
        {
            text += &format_move_group(moves);
        }
    }
    text
}

fn get_direction(chess_move: &Move) -> (i8, i8) {
    (chess_move.rows.signum(), chess_move.columns.signum())
}

/// Formats `moves`, which share a direction, as one line, such as
/// `bishop 5 up and 5 left, also at distance 6, 7`.
fn format_move_group(moves: &[Move]) -> String {
    let other_distances: Vec<_> = moves[1..]
        .iter()
        .map(|chess_move| chess_move.rows.abs().max(chess_move.columns.abs()).to_string())
        .collect();
    let separator = if other_distances.is_empty() { "" } else { ", also at distance " };
    format!("  {}{separator}{}\n", moves[0], other_distances.join(", "))
}

/// Groups `counts`, from the first nonzero entry to the last, into buckets of equal width. Returns
/// the label and sum of each bucket.
fn group_into_buckets(counts: &[u64]) -> Vec<(String, u64)> {
    let first = counts.iter().position(|&count| count > 0).unwrap_or(0);
    let counts = &counts[first..=counts.iter().rposition(|&count| count > 0).unwrap_or(0)];
    let width = counts.len().div_ceil(MAX_HISTOGRAM_ROWS);
    let make_bucket = |(start, counts): (usize, &[u64])| match counts.len() {
        1 => (start.to_string(), counts[0]),
        len => (format!("{start}-{}", start + len - 1), counts.iter().sum()),
    };
    (first..).step_by(width).zip(counts.chunks(width)).map(make_bucket).collect()
}

fn format_chart(title: &str, rows: &[(String, u64)]) -> String {
    let max_count = rows.iter().map(|&(_, count)| count).max().unwrap_or(0).max(1);
    let width = HumanCount(max_count).to_string().len();
    let mut text = format!("\n{title}\n");
    for &(ref label, count) in rows {
        let bar =
            "#".repeat((u128::from(count) * MAX_BAR_WIDTH).div_ceil(max_count.into()) as usize);
        text +=
            format!("  {label:>7}  {:>width$}  {bar}", HumanCount(count).to_string()).trim_end();
        text += "\n";
    }
    text
}
