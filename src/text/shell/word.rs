//! A word of a command, as literal text and expansions.

use std::fmt;

/// One word, with its quotes and escapes removed. `~` and `*` are left in the literal text.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub(crate) struct Word {
    /// No two literals are neighbours.
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Part {
    Literal(String),
    /// A variable, a substitution or arithmetic, as written: `${A:-x}`, `$(pwd)`.
    Expansion(String),
}

impl Word {
    /// The text, if the word holds no expansion.
    pub fn literal(&self) -> Option<&str> {
        match &self.parts[..] {
            [] => Some(""),
            [Part::Literal(text)] => Some(text),
            _ => None,
        }
    }

    /// The word as a program's name: no folder, no `.exe`, and in lower case, since macOS and
    /// Windows find a program in any.
    pub fn program_name(&self) -> String {
        let path = self.to_string().to_ascii_lowercase();
        let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
        name.strip_suffix(".exe").unwrap_or(name).to_owned()
    }

    pub(super) fn push_literal(&mut self, text: &str) {
        match self.parts.last_mut() {
            Some(Part::Literal(last)) => *last += text,
            _ if text.is_empty() => {}
            _ => self.parts.push(Part::Literal(text.to_owned())),
        }
    }

    /// Adds `text`, in which a backslash escapes the characters that `is_escapable` accepts.
    pub(super) fn push_escaped(&mut self, text: &str, is_escapable: fn(char) -> bool) {
        let (mut plain, mut rest) = (String::new(), text.chars().peekable());
        while let Some(next) = rest.next() {
            match rest.next_if(|after| next == '\\' && (*after == '\n' || is_escapable(*after))) {
                Some('\n') => {}
                escaped => plain.push(escaped.unwrap_or(next)),
            }
        }
        self.push_literal(&plain);
    }

    /// Adds the inside of `$'...'`. An escape by number is marked as an expansion.
    pub(super) fn push_c_string(&mut self, text: &str) {
        let mut rest = text.chars();
        while let Some(next) = rest.next() {
            match (next == '\\').then(|| rest.next()).flatten() {
                Some('n') => self.push_literal("\n"),
                Some('t') => self.push_literal("\t"),
                Some(code) if code.is_alphanumeric() => {
                    self.parts.push(Part::Expansion(format!("$'\\{code}'")));
                }
                escaped => self.push_literal(escaped.unwrap_or(next).encode_utf8(&mut [0; 4])),
            }
        }
    }
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        let mut word = Self::default();
        word.push_literal(text);
        word
    }
}

/// The literal text, with each expansion as it was written.
impl fmt::Display for Word {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.parts
            .iter()
            .try_for_each(|(Part::Literal(it) | Part::Expansion(it))| out.write_str(it))
    }
}
