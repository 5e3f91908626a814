//! The identity of a crash, by which shrinking and grouping compare crashes.

use super::is_poison_error;

/// The kinds by which runtimes name a stack overflow.
const STACK_OVERFLOW_PREFIXES: [&str; 5] = [
    "stack-overflow",
    "java.lang.StackOverflowError",
    "RecursionError",
    "RangeError: Maximum call stack size exceeded",
    "fatal error: stack overflow",
];

/// A crash's kind and its innermost location in the solver's source, without values that depend on
/// the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum CrashSignature {
    /// It has no location, which would vary with the recursion depth.
    StackOverflow,
    /// A Rust panic. It has no type, so its kind is the start of its message.
    Panic { kind: String, location: Option<String> },
    /// A sanitizer error, a failed assertion or an exception.
    Error { kind: String, location: Option<String> },
    /// A sanitizer error whose stack has no line numbers, with its innermost offset in the solver.
    Unsymbolized { kind: String, offset: Option<String> },
}

impl CrashSignature {
    /// Creates the signature of `error`, which starts with its type.
    pub(super) fn from_error(error: &str, location: Option<String>) -> Self {
        if STACK_OVERFLOW_PREFIXES.iter().any(|prefix| error.starts_with(prefix)) {
            return Self::StackOverflow;
        }
        Self::Error { kind: extract_kind(error), location }
    }

    /// Adds `offset` to an error that has no location.
    pub(super) fn with_offset(self, offset: Option<String>) -> Self {
        match self {
            Self::Error { kind, location: None } => Self::Unsymbolized { kind, offset },
            _ => self,
        }
    }

    pub(crate) fn from_panic(message: &str, location: Option<String>) -> Self {
        // Its message starts like that of any other `unwrap`.
        let message = if is_poison_error(message.as_bytes()) { "PoisonError" } else { message };
        Self::Panic { kind: extract_kind(message), location }
    }

    /// Returns whether both signatures identify the same crash.
    pub(crate) fn is_same_cause(&self, other: &Self) -> bool {
        match (self, other) {
            (
                Self::Panic { location: Some(own), .. },
                Self::Panic { location: Some(other), .. },
            ) => own == other,
            // A function's panic has no location if it is propagated from another thread.
            (Self::Panic { kind: own, .. }, Self::Panic { kind: other, .. }) => own == other,
            _ => self == other,
        }
    }
}

/// Returns the start of `message` up to its first colon or its first word that could be a value:
/// one with a digit, or any later word that is not in lower case.
fn extract_kind(message: &str) -> String {
    let clause = message.lines().next().and_then(|line| line.split(": ").next());
    let is_constant = |&(index, word): &(usize, &str)| {
        !word.contains(char::is_numeric)
            && (index == 0 || word.starts_with(|first: char| first.is_lowercase() || first == '`'))
    };
    let words = clause.unwrap_or_default().split(' ').enumerate().take_while(is_constant);
    words.map(|(_, word)| word).collect::<Vec<_>>().join(" ")
}
