//! Text rendering of a board.

use std::fmt::Write;

use crate::chess::{Board, Capture, Kind, Piece, Square};

/// Whether rendered text contains ANSI color codes. The text is otherwise identical.
#[doc(alias = "Color")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    /// Plain text.
    Off,
    /// A distinct ANSI color for each piece kind.
    Ansi,
}

/// Renders `board` as a text grid, followed by its captures grouped by attacker. Row A is at the
/// bottom, so pawns capture upward. `colour` selects whether to emit ANSI color codes.
///
/// ```
/// use onemove::render::{Colour, text};
///
/// assert_eq!(text(&"B2-K A1-P H8-Q".parse()?, Colour::Off), "\
/// H  . . . . . . . Q
/// G  . . . . . . . .
/// F  . . . . . . . .
/// E  . . . . . . . .
/// D  . . . . . . . .
/// C  . . . . . . . .
/// B  . K . . . . . .
/// A  P . . . . . . .
///    1 2 3 4 5 6 7 8
///
/// A1-P takes B2-K
/// B2-K takes A1-P
/// H8-Q takes B2-K
/// Total: 3
/// ");
/// # Ok::<(), onemove::PieceError>(())
/// ```
pub fn text(board: &Board, colour: Colour) -> String {
    let mut output = format_grid(board, colour) + "\n";
    let format_piece = |piece: Piece| colorize_text(piece.to_string(), piece.kind, colour);
    let captures: Vec<Capture> = board.captures().collect();
    for group in captures.chunk_by(|a, b| a.taker == b.taker) {
        let targets: Vec<String> =
            group.iter().map(|capture| format_piece(capture.taken)).collect();
        let _ = writeln!(output, "{} takes {}", format_piece(group[0].taker), targets.join(", "));
    }
    output + &format!("Total: {}\n", captures.len())
}

/// Renders `board` as in [`text`], without its captures.
pub(crate) fn format_grid(board: &Board, colour: Colour) -> String {
    let mut output = String::new();
    let squares: Vec<Square> = Square::all().collect();
    for row in squares.chunks(8).rev() {
        output.extend([char::from(row[0].to_text()[0]), ' ']);
        for &square in row {
            let format_piece =
                |Piece { kind, .. }| colorize_text(kind.letter().into(), kind, colour);
            output.extend([" ", board.get(square).map(format_piece).as_deref().unwrap_or(".")]);
        }
        output.push('\n');
    }
    output + "   1 2 3 4 5 6 7 8\n"
}

fn colorize_text(text: String, kind: Kind, colour: Colour) -> String {
    match colour {
        Colour::Off => text,
        Colour::Ansi => format!("\x1b[1;{}m{text}\x1b[0m", get_ansi_color(kind)),
    }
}

fn get_ansi_color(kind: Kind) -> u8 {
    match kind {
        Kind::King => 33,
        Kind::Queen => 35,
        Kind::Rook => 31,
        Kind::Bishop => 34,
        Kind::Knight => 32,
        Kind::Pawn => 36,
    }
}
