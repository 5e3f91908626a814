//! Non-ASCII characters that word processors, web pages and keyboard layouts substitute for ASCII.

use super::token::scan_token;

/// Returns the first non-ASCII character in the token at the start of `text`.
pub(super) fn find_confusable(text: &[u8]) -> Option<char> {
    let offset = scan_token(text).iter().position(|byte| !byte.is_ascii())?;
    // Decode from `text`: the token ends at a 0xa0 byte even if that is part of this character.
    let bytes = &text[offset..text.len().min(offset + 4)];
    let character = bytes.utf8_chunks().next()?.valid().chars().next();
    match text[offset] {
        // The en dash and em dash in Windows-1252.
        0x96 => Some('\u{2013}'),
        0x97 => Some('\u{2014}'),
        _ => character,
    }
}

/// Returns the name and code point of `character`, such as `an en dash (U+2013)`.
pub(super) fn describe_character(character: char) -> String {
    let name = match character {
        '\u{2013}' => "an en dash",
        '\u{2014}' => "an em dash",
        '\u{2212}' => "a minus sign",
        '\u{2010}'..='\u{2015}' => "a typographic hyphen",
        '\u{ad}' => "a soft hyphen",
        '\u{200b}'..='\u{200f}' | '\u{2060}' => "a zero-width character",
        '\u{feff}' => "a byte order mark",
        '\u{370}'..='\u{3ff}' => "a Greek letter",
        '\u{400}'..='\u{4ff}' => "a Cyrillic letter",
        '\u{ff01}'..='\u{ff5e}' => "a full-width character",
        _ if character.is_whitespace() => "a typographic space",
        _ => "a character",
    };
    format!("{name} (U+{:04X})", u32::from(character))
}
