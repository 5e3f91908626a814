//! The options that configure the case generator.

use std::ops::RangeInclusive;

use onemove::generate::{Recipe, RecipeError, Shape};
use onemove::{Kind, Limits};

use crate::args::values::{self, Kinds};

#[derive(clap::Args)]
pub struct RecipeArgs {
    /// Random seed; the same seed and options always generate the same cases [default: random]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,

    /// Strategy for placing the pieces
    #[arg(long, value_name = "NAME")]
    pub shape: Option<ShapeName>,

    #[command(flatten)]
    subtask: SubtaskArgs,

    /// List each case's pieces from A1 to H8 instead of shuffled
    #[arg(long)]
    sorted: bool,

    /// Insert a blank line between cases
    #[arg(long)]
    pub blank_lines: bool,
}

// A doc comment here would become the help text of each command.
#[derive(clap::Args)]
pub struct SubtaskArgs {
    /// Allowed number of pieces in a case
    #[arg(long, value_name = "MIN-MAX", default_value = format_default_piece_range(), value_parser = values::parse_piece_range)]
    pub pieces: RangeInclusive<usize>,

    /// Allowed piece kinds
    #[arg(long, value_name = "LETTERS", default_value = String::from_iter(Kind::ALL.map(Kind::letter)), value_parser = values::parse_kinds)]
    pub kinds: Kinds,
}

fn format_default_piece_range() -> String {
    let (min, max) = Limits::default().pieces.into_inner();
    format!("{min}-{max}")
}

#[derive(clap::ValueEnum, Clone, Copy)]
pub enum ShapeName {
    /// Uniformly random piece counts, squares and kinds
    Random,
    /// Sliding pieces with targets and blockers at every distance
    Lines,
    /// Corners, borders, and pairs that capture only if a move wraps around the board
    Edges,
    /// Every board of two pieces
    Pairs,
    /// One file of 100 cases designed to fail incorrect solvers
    Traps,
}

impl RecipeArgs {
    /// Returns `--seed`, or else a random 32-bit seed, which is short to type and exactly
    /// representable as a JSON number.
    pub fn get_or_generate_seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| fastrand::u32(..).into())
    }

    /// Adds the options that caused `error`, with their values, to its message.
    pub fn add_error_context(&self, error: RecipeError) -> anyhow::Error {
        let SubtaskArgs { pieces, kinds } = &self.subtask;
        let pieces = format!("--pieces {}-{}", pieces.start(), pieces.end());
        let letters: String = kinds.0.iter().map(|kind| kind.letter()).collect();
        let options = match error {
            RecipeError::Lines => format!("--shape lines with --kinds {letters} and {pieces}"),
            RecipeError::Pairs => format!("--shape pairs with {pieces}"),
            _ => format!("--kinds {letters} with {pieces}"),
        };
        anyhow::Error::new(error).context(format!("cannot use {options}"))
    }

    pub fn to_recipe(&self) -> Recipe {
        Recipe {
            shape: match self.shape {
                None | Some(ShapeName::Random) => Shape::Random,
                Some(ShapeName::Lines) => Shape::Lines,
                Some(ShapeName::Edges) => Shape::Edges,
                Some(ShapeName::Pairs) => Shape::Pairs,
                Some(ShapeName::Traps) => Shape::Traps,
            },
            pieces: self.subtask.pieces.clone(),
            kinds: self.subtask.kinds.0.clone(),
            sorted: self.sorted,
            blank_lines: self.blank_lines,
        }
    }
}
