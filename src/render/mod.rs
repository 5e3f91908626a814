//! Rendering of boards as text or SVG, and escaping of untrusted text for display.

pub(crate) mod escape;
pub(crate) mod plural;
mod svg;
mod text;

pub(crate) use escape::escape_path;
pub use escape::printable;
pub use svg::svg;
pub(crate) use text::format_grid;
pub use text::{Colour, text};
