//! SVG rendering of a board.

use crate::chess::{Board, Capture, Kind, Piece, Square};

const SQUARE_SIZE: f64 = 72.0;
/// The width of the border that holds the coordinate labels and the capture count.
const MARGIN: f64 = 36.0;
const IMAGE_SIZE: f64 = 8.0 * SQUARE_SIZE + 2.0 * MARGIN;
const DISC_RADIUS: f64 = 16.0;

/// Renders `board` as an SVG document. Each piece is a disc labeled with its letter, so no chess
/// font is required. Each capture is an arrow in the attacker's color.
///
/// ```
/// let document = onemove::render::svg(&"B2-K A1-P H8-Q".parse()?);
/// assert!(document.contains("<title>H8-Q takes B2-K</title>"));
/// # Ok::<(), onemove::PieceError>(())
/// ```
pub fn svg(board: &Board) -> String {
    let mut elements = vec![
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{IMAGE_SIZE}" height="{IMAGE_SIZE}" viewBox="0 0 {IMAGE_SIZE} {IMAGE_SIZE}" font-family="sans-serif" font-size="18" text-anchor="middle">"##
        ),
        format!(r##"<rect width="{IMAGE_SIZE}" height="{IMAGE_SIZE}" fill="#fff"/>"##),
        draw_label(
            (IMAGE_SIZE / 2.0, MARGIN / 2.0),
            &format!("Captures: {}", board.count()),
            "#333",
        ),
    ];
    elements.extend(Square::all().flat_map(draw_square));
    elements.extend(board.captures().map(draw_arrow));
    elements.extend(board.pieces().map(draw_piece));
    elements.join("\n") + "\n</svg>\n"
}

fn get_center(square: Square) -> (f64, f64) {
    let to_pixels = |squares: u8| MARGIN + (f64::from(squares) + 0.5) * SQUARE_SIZE;
    (to_pixels(square.column()), to_pixels(7 - square.row()))
}

fn draw_label((x, y): (f64, f64), text: &str, fill: &str) -> String {
    format!(r#"<text x="{x}" y="{y}" dy="0.36em" fill="{fill}">{text}</text>"#)
}

/// Returns the SVG elements for `square`, including its coordinate labels if it is on the left or
/// bottom edge.
fn draw_square(square: Square) -> impl Iterator<Item = String> {
    let (x, y) = get_center(square);
    let (left, top) = (x - SQUARE_SIZE / 2.0, y - SQUARE_SIZE / 2.0);
    let fill =
        if (square.row() + square.column()).is_multiple_of(2) { "#e2ddd2" } else { "#f7f5ef" };
    let name = square.to_string();
    let tile = format!(
        r#"<rect x="{left}" y="{top}" width="{SQUARE_SIZE}" height="{SQUARE_SIZE}" fill="{fill}"/>"#
    );
    let letter = (square.column() == 0).then(|| draw_label((MARGIN / 2.0, y), &name[..1], "#666"));
    let digit =
        (square.row() == 0).then(|| draw_label((x, IMAGE_SIZE - MARGIN / 2.0), &name[1..], "#666"));
    [Some(tile), letter, digit].into_iter().flatten()
}

fn draw_piece(piece: Piece) -> String {
    let (x, y) = get_center(piece.square);
    let fill = get_color(piece.kind);
    let letter = draw_label((x, y), &piece.kind.letter().to_string(), "#fff");
    format!(
        r#"<g font-weight="bold"><circle cx="{x}" cy="{y}" r="{DISC_RADIUS}" fill="{fill}"/>{letter}</g>"#
    )
}

/// Returns the arrow for `capture`, drawn along the x axis and then rotated. It is offset from the
/// line between the two centers, so that the arrows of a mutual capture do not overlap.
fn draw_arrow(capture: Capture) -> String {
    let ((x, y), (to_x, to_y)) =
        (get_center(capture.taker.square), get_center(capture.taken.square));
    let degrees = (to_y - y).atan2(to_x - x).to_degrees();
    let tip_distance = (to_x - x).hypot(to_y - y) - DISC_RADIUS - 1.0;
    let head_start = tip_distance - 10.0;
    let fill = get_color(capture.taker.kind);
    format!(
        r#"<path transform="translate({x} {y}) rotate({degrees:.2}) translate(0 4)" d="M0 -1H{head_start:.1}V-4L{tip_distance:.1} 0L{head_start:.1} 4V1H0Z" fill="{fill}"><title>{capture}</title></path>"#
    )
}

fn get_color(kind: Kind) -> &'static str {
    match kind {
        Kind::King => "#b07800",
        Kind::Queen => "#8e3aa8",
        Kind::Rook => "#c8372d",
        Kind::Bishop => "#2458c5",
        Kind::Knight => "#2b8336",
        Kind::Pawn => "#3d5a62",
    }
}
