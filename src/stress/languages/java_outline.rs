//! Extracts the names that are needed to compile and launch a Java source.

/// The package and classes of a Java source. The source is not validated, since `javac` does that.
#[derive(Debug)]
pub(super) struct JavaOutline {
    pub(super) package: Vec<String>,
    /// Whether this is a compact source file: its `main` is outside any class, so all its
    /// declarations are members of an implicit class that is named after the file.
    is_compact: bool,
    /// The public top-level class.
    public_class: Option<String>,
    /// The binary name of the class with `main`, such as `Outer$Inner`.
    main_class: Option<String>,
}

impl JavaOutline {
    pub(super) fn from_source(text: &str) -> Self {
        let tokens = tokenize_source(text);
        let mut package = Vec::new();
        let mut main_classes = Vec::new();
        // For each open brace, the class whose body it opens, if any.
        let mut scopes: Vec<Option<&str>> = Vec::new();
        let mut pending_class = None;
        let mut is_public = false;
        let mut public_class = None;
        for index in 0..tokens.len() {
            match tokens[index..] {
                ["package", ref rest @ ..] if scopes.is_empty() => {
                    let names = rest
                        .iter()
                        .take_while(|&&token| token != ";")
                        .filter(|token| is_identifier(token));
                    package = names.map(|&name| name.to_owned()).collect();
                }
                ["public", ..] => is_public = true,
                ["class" | "interface" | "enum", name, ..] | ["record", name, "(" | "<", ..]
                    if is_identifier(name) =>
                {
                    pending_class = Some(name);
                    if scopes.is_empty() {
                        public_class = public_class.or(is_public.then_some(name));
                    }
                }
                ["void", "main", "(", ..] => {
                    main_classes.push(scopes.iter().flatten().copied().collect::<Vec<_>>())
                }
                ["{", ..] => scopes.push(pending_class.take()),
                ["}", ..] => {
                    scopes.pop();
                    is_public = false;
                }
                [";", ..] => pending_class = None,
                _ => {}
            }
        }
        // A helper class may have its own `main` for testing. Prefer the public class, then `Main`,
        // then the least nested class.
        let rank_main = |path: &Vec<&str>| {
            (path[..] != *public_class.as_slice(), path != &["Main"], path.len())
        };
        let is_compact = main_classes.iter().any(Vec::is_empty);
        let main_class = main_classes.into_iter().min_by_key(rank_main).filter(|_| !is_compact);
        Self {
            package,
            is_compact,
            public_class: public_class.map(String::from),
            main_class: main_class.map(|path| path.join("$")),
        }
    }

    pub(super) fn has_main(&self) -> bool {
        self.is_compact || self.main_class.is_some()
    }

    /// Returns a file stem that `javac` accepts for this source. `stem` is the original file stem.
    pub(super) fn get_file_class(&self, stem: &str) -> String {
        if self.is_compact {
            // With the prefix, the name is neither a number, a keyword nor a member class's name.
            format!("_{}", stem.replace(|character: char| !character.is_ascii_alphanumeric(), "_"))
        } else {
            self.public_class.as_deref().unwrap_or(stem).to_owned()
        }
    }

    /// Returns the fully qualified name of the class to launch. `stem` is the source's file stem.
    pub(super) fn get_main_class(&self, stem: &str) -> String {
        let class = self.main_class.clone().unwrap_or_else(|| self.get_file_class(stem));
        [&self.package[..], &[class]].concat().join(".")
    }
}

fn is_identifier_char(character: char) -> bool {
    character.is_alphanumeric() || "_$".contains(character)
}

fn is_identifier(token: &str) -> bool {
    token.starts_with(is_identifier_char) && token != "instanceof"
}

/// Splits `text` into words and single punctuation characters, skipping comments and literals.
fn tokenize_source(mut text: &str) -> Vec<&str> {
    const SKIPPED_DELIMITERS: [(&str, &str); 5] =
        [("//", "\n"), ("/*", "*/"), (r#"""""#, r#"""""#), ("\"", "\""), ("'", "'")];
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        if let Some((open, close)) =
            SKIPPED_DELIMITERS.into_iter().find(|(open, _)| text.starts_with(open))
        {
            text = skip_past_delimiter(&text[open.len()..], close, open == close);
        } else {
            let word_len =
                text.find(|character| !is_identifier_char(character)).unwrap_or(text.len());
            let (token, rest) = text.split_at(word_len.max(first.len_utf8()));
            if !first.is_whitespace() {
                tokens.push(token);
            }
            text = rest;
        }
    }
    tokens
}

/// Returns the part of `text` after the first `close`. If `is_literal`, a backslash escapes the
/// next character.
fn skip_past_delimiter<'a>(text: &'a str, close: &str, is_literal: bool) -> &'a str {
    let mut characters = text.chars();
    loop {
        if let Some(rest) = characters.as_str().strip_prefix(close) {
            return rest;
        }
        match characters.next() {
            None => return "",
            // A missing quote must not hide `main`, or its error would not be reported.
            Some('\n') if close.len() == 1 => return characters.as_str(),
            Some('\\') if is_literal => _ = characters.next(),
            Some(_) => {}
        }
    }
}
