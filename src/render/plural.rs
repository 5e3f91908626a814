//! English plurals for messages.

/// Returns `noun` if `count` is 1, and otherwise `noun` with an `s` appended.
pub fn pluralize(count: u64, noun: &str) -> String {
    if count == 1 { noun.to_owned() } else { format!("{noun}s") }
}
