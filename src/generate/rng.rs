//! The random number generator. It is implemented here so that no dependency update can change
//! generated output.

/// A SplitMix64 generator whose initial state is a hash of a seed and a stream number. Each seed
/// has many independent streams.
#[derive(Clone, Copy)]
pub(crate) struct Rng {
    counter: u64,
}

/// The increment of SplitMix64.
const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// Applies the SplitMix64 output function to `word`. A library's implementation would be inlined
/// only with link-time optimization.
#[inline(always)]
fn mix_bits(word: u64) -> u64 {
    let word = word.wrapping_add(GOLDEN_GAMMA);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

impl Rng {
    #[inline(always)]
    pub(crate) fn new(seed: u64, stream: u64) -> Self {
        Self { counter: mix_bits(mix_bits(seed) ^ stream) }
    }

    /// Returns a random integer in `0..bound`.
    #[inline(always)]
    pub(crate) fn draw_integer(&mut self, bound: usize) -> usize {
        self.draw_fractions()[0].extract_integer(bound)
    }

    /// Returns the low and high halves of the next 64-bit output.
    #[inline(always)]
    pub(super) fn draw_fractions(&mut self) -> [Fraction; 2] {
        // Each output depends only on the counter, so the compiler can vectorize consecutive draws.
        let word = mix_bits(self.counter);
        self.counter = self.counter.wrapping_add(GOLDEN_GAMMA);
        [Fraction(word as u32), Fraction((word >> 32) as u32)]
    }

    #[inline(always)]
    pub(crate) fn choose_element<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.draw_integer(choices.len())]
    }

    /// Calls `sample` with new fractions until it returns `(value, true)`, and returns that value.
    #[inline(always)]
    pub(super) fn sample_with_rejection<T>(&mut self, sample: impl Fn(Fraction) -> (T, bool)) -> T {
        loop {
            if let (choice, true) = sample(self.draw_fractions()[0]) {
                return choice;
            }
        }
    }

    #[inline(always)]
    pub(crate) fn shuffle_slice<T>(&mut self, elements: &mut [T]) {
        for last in (1..elements.len()).rev() {
            elements.swap(last, self.draw_integer(last + 1));
        }
    }
}

/// A random 32-bit fixed-point fraction in [0, 1), from which several small integers can be
/// extracted. The bias is the product of their bounds divided by 2^32.
#[derive(Clone, Copy)]
pub(super) struct Fraction(u32);

impl Fraction {
    /// Returns an integer in `0..bound`, and keeps the fractional remainder for the next call.
    #[inline(always)]
    pub(super) fn extract_integer(&mut self, bound: usize) -> usize {
        let scaled = u64::from(self.0) * bound as u64;
        self.0 = scaled as u32;
        (scaled >> 32) as usize
    }
}
