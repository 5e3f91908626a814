//! Runtime selection of the SIMD instruction set.

use std::fmt;
use std::str::FromStr;

use fearless_simd::Level;

/// A SIMD level: an instruction set that this processor supports. Results are identical at every
/// level.
///
/// ```
/// use onemove::VectorLevel;
///
/// let level: VectorLevel = "baseline".parse()?;
/// assert_eq!(level.to_string(), "baseline");
/// assert!("mmx".parse::<VectorLevel>().is_err());
/// # Ok::<(), onemove::LevelError>(())
/// ```
#[doc(alias = "SimdLevel")]
#[derive(Clone, Copy, Debug)]
pub struct VectorLevel {
    name: &'static str,
    token: Level,
}

/// An error from parsing a [`VectorLevel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LevelError {
    /// The name does not match any SIMD level.
    #[error("unknown SIMD level: expected avx512, avx2, sse4.2, neon or baseline")]
    Unknown,
    /// The name is valid, but this processor does not support the level.
    #[error("this processor does not support the requested SIMD level")]
    Unsupported,
}

impl VectorLevel {
    /// Returns the levels that this processor supports, fastest first. Always includes `baseline`.
    pub fn available() -> impl Iterator<Item = Self> {
        detect_levels().into_iter().filter_map(|(name, token)| Some(Self { name, token: token? }))
    }

    pub(crate) fn token(self) -> Level {
        self.token
    }

    /// Returns this level's token, with AVX-512 downgraded to AVX2.
    pub(crate) fn get_token_without_avx512(self) -> Level {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = self.token.as_avx2() {
            return Level::Avx2(avx2);
        }
        self.token
    }
}

/// Returns the name of every level, fastest first, with its token if this processor supports it.
fn detect_levels() -> [(&'static str, Option<Level>); 5] {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let [avx512, avx2, sse4_2] = [
        best.as_avx512().map(Level::Avx512),
        best.as_avx2().map(Level::Avx2),
        best.as_sse4_2().map(Level::Sse4_2),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let [avx512, avx2, sse4_2] = [None; 3];
    let neon = cfg!(target_arch = "aarch64").then_some(best);
    [
        ("avx512", avx512),
        ("avx2", avx2),
        ("sse4.2", sse4_2),
        ("neon", neon),
        ("baseline", Some(Level::baseline())),
    ]
}

impl Default for VectorLevel {
    /// Returns the fastest supported level.
    fn default() -> Self {
        Self::available().next().expect("the baseline level is always supported")
    }
}

impl FromStr for VectorLevel {
    type Err = LevelError;

    fn from_str(requested_name: &str) -> Result<Self, LevelError> {
        let (name, token) = detect_levels()
            .into_iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(requested_name))
            .ok_or(LevelError::Unknown)?;
        Ok(Self { name, token: token.ok_or(LevelError::Unsupported)? })
    }
}

impl fmt::Display for VectorLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
