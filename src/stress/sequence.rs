//! The order in which the search generates cases.
//!
//! The edge cases come first. All two-piece boards follow, and then the other shapes indefinitely.
//! Throughout, every fourth board is random. Users store seeds, so this order must not change.

use std::ops::Range;

use crate::buffer::Buffer;
use crate::chess::Case;
use crate::format::write_case;
use crate::generate::generate_edge_cases;
use crate::generate::{Generator, Recipe, RecipeError, Shape};
use crate::stress::batch::{Batch, Origin};
use crate::stress::report::Share;
use crate::sys::VectorLevel;

/// The cases of a search. Each is a pure function of its case number.
pub(super) struct CaseSequence {
    /// The recipe, [normalized](Recipe::into_normalized).
    recipe: Recipe,
    /// The generator for the recipe's own shape.
    primary: Generator,
    mix: Option<MixedSources>,
}

/// The additional case sources of a mixed search, restricted to what the recipe allows.
struct MixedSources {
    edge_cases: Vec<Case>,
    pairs: Option<Generator>,
    /// Never empty, because every valid recipe allows random boards.
    unbounded: Vec<Generator>,
}

/// Where one case of the sequence comes from.
enum CaseSource<'a> {
    EdgeCase(&'a Case),
    /// The case with this number in the generator's own sequence.
    Generator(&'a Generator, u64),
}

impl CaseSequence {
    pub(super) fn new(seed: u64, recipe: &Recipe, mixed: bool) -> Result<Self, RecipeError> {
        let recipe = recipe.clone().into_normalized()?;
        let create_generator = |shape| Generator::new(seed, Recipe { shape, ..recipe.clone() });
        let mix = mixed.then(|| MixedSources {
            edge_cases: generate_edge_cases(seed, &recipe),
            pairs: create_generator(Shape::Pairs).ok(),
            unbounded: [Shape::Random, Shape::Lines, Shape::Edges]
                .into_iter()
                .flat_map(create_generator)
                .collect(),
        });
        Ok(Self { primary: create_generator(recipe.shape)?, mix, recipe })
    }

    pub(super) fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    pub(super) fn get_edge_cases(&self) -> &[Case] {
        self.mix.as_ref().map_or(&[], |mix| &mix.edge_cases)
    }

    /// Returns the number of the last edge case, or 0 if there is none.
    pub(super) fn get_last_edge_case_number(&self) -> u64 {
        to_case_number(self.get_edge_cases().len() as u64)
    }

    /// Returns the number of the last edge case or two-piece board of a mixed search, or else 0.
    pub(super) fn get_last_pair_number(&self) -> u64 {
        let pair_count = self.mix.as_ref().and_then(|mix| mix.pairs.as_ref()?.total());
        to_case_number(self.get_edge_cases().len() as u64 + pair_count.unwrap_or(0))
    }

    /// Returns the number of blank lines that the recipe puts between two cases.
    pub(super) fn get_blank_line_count(&self) -> usize {
        self.recipe.blank_lines.into()
    }

    /// Returns the number of cases, or `None` if the sequence is infinite.
    pub(super) fn get_case_count(&self) -> Option<u64> {
        self.primary.total().filter(|_| self.mix.is_none())
    }

    /// Returns how many edge cases and two-piece boards, in that order, are among the first `cases`
    /// cases.
    pub(super) fn compute_coverage(&self, cases: u64) -> [Share; 2] {
        let to_share = |sent: u64, of: u64| Share { sent: sent.min(of), of };
        let Some(mix) = &self.mix else {
            let pairs =
                if self.recipe.shape == Shape::Pairs { self.get_case_count() } else { None };
            return [to_share(0, 0), to_share(cases, pairs.unwrap_or(0))];
        };
        let edge_cases = to_share(cases - cases / 4, mix.edge_cases.len() as u64);
        let pairs = mix.pairs.as_ref().and_then(Generator::total).unwrap_or(0);
        [edge_cases, to_share(cases - cases / 4 - edge_cases.sent, pairs)]
    }

    fn locate_case(&self, number: u64) -> CaseSource<'_> {
        let Some(mix) = self.mix.as_ref().filter(|_| !number.is_multiple_of(4)) else {
            return CaseSource::Generator(&self.primary, number);
        };
        let index = number - number / 4 - 1;
        let Some(index) = index.checked_sub(mix.edge_cases.len() as u64) else {
            return CaseSource::EdgeCase(&mix.edge_cases[index as usize]);
        };
        match &mix.pairs {
            Some(pairs) if Some(index) < pairs.total() => CaseSource::Generator(pairs, index + 1),
            _ => {
                let generator = &mix.unbounded[(index % mix.unbounded.len() as u64) as usize];
                CaseSource::Generator(generator, number)
            }
        }
    }

    /// Generates the case with the one-based `number`.
    fn generate_case(&self, number: u64) -> Case {
        match self.locate_case(number) {
            CaseSource::EdgeCase(case) => case.clone(),
            CaseSource::Generator(generator, number) => generator.case(number),
        }
    }

    /// Appends the cases with `numbers` to `text`, formatted as the recipe specifies.
    pub(super) fn write_cases(&self, level: VectorLevel, numbers: Range<u64>, text: &mut Buffer) {
        for number in numbers.clone() {
            if self.recipe.blank_lines && number > numbers.start {
                text.extend_from_slice(b"\n");
            }
            match self.locate_case(number) {
                CaseSource::EdgeCase(case) => write_case(text, case.pieces().iter().copied()),
                CaseSource::Generator(generator, number) => {
                    generator.write_case(level, number, text)
                }
            }
        }
    }

    /// Generates a batch of the cases with `numbers`, formatted as the recipe specifies.
    pub(super) fn generate_batch(&self, numbers: Range<u64>) -> Batch {
        let cases = numbers.map(|number| (number, self.generate_case(number))).collect();
        Batch::new(cases, self.get_blank_line_count(), Origin::Search)
    }
}

/// Returns the case number of the last of the first `count` boards that are not random.
fn to_case_number(count: u64) -> u64 {
    count + count.saturating_sub(1) / 3
}
