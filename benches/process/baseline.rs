//! The baseline: a typical contest solution, which scans each ray square by square.

use std::io::{self, BufWriter, Write};

pub fn main() -> io::Result<()> {
    let input = io::read_to_string(io::stdin())?;
    let mut tokens = input.split_ascii_whitespace();
    let mut output = BufWriter::new(io::stdout().lock());
    let case_count: u64 = tokens.next().unwrap().parse().unwrap();
    for case in 1..=case_count {
        let piece_count = tokens.next().unwrap().parse().unwrap();
        let mut grid = [[0; 8]; 8];
        for piece in tokens.by_ref().take(piece_count).map(str::as_bytes) {
            grid[usize::from(piece[0] - b'A')][usize::from(piece[1] - b'1')] = piece[3];
        }
        let count: usize =
            (0..64).map(|square| count_captures(&grid, square / 8, square % 8)).sum();
        writeln!(output, "Case #{case}: {count}")?;
    }
    output.flush()
}

pub fn count_captures(grid: &[[u8; 8]; 8], row: isize, column: isize) -> usize {
    const DIRECTIONS: [(isize, isize); 8] =
        [(1, 1), (1, -1), (-1, 1), (-1, -1), (0, 1), (0, -1), (1, 0), (-1, 0)];
    const JUMPS: [(isize, isize); 8] =
        [(1, 2), (2, 1), (1, -2), (2, -1), (-1, 2), (-2, 1), (-1, -2), (-2, -1)];
    let get_kind =
        |row: isize, column: isize| grid.get(row as usize)?.get(column as usize).copied();
    let (steps, max_distance) = match get_kind(row, column) {
        Some(b'K') => (&DIRECTIONS[..], 1),
        Some(b'Q') => (&DIRECTIONS[..], 7),
        Some(b'R') => (&DIRECTIONS[4..], 7),
        Some(b'B') => (&DIRECTIONS[..4], 7),
        Some(b'N') => (&JUMPS[..], 1),
        Some(b'P') => (&DIRECTIONS[..2], 1),
        _ => return 0,
    };
    let has_target = |&&(row_step, column_step): &&(isize, isize)| {
        (1..=max_distance)
            .map_while(|distance| {
                get_kind(row + distance * row_step, column + distance * column_step)
            })
            .any(|kind| kind != 0)
    };
    steps.iter().filter(has_target).count()
}
