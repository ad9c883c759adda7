//! Reads shell text as a list of simple commands. Nothing is expanded or run.

mod launch;
mod syntax;
#[cfg(test)]
mod tests;
mod word;

use std::ops::Range;

pub(crate) use word::{Part, Word};

/// Far more than a model writes in one turn, or a person in a setting.
const SCRIPT_LIMIT_BYTES: usize = 1 << 20;
/// Of all the scripts that one script hands to other shells.
const NESTED_LIMIT_BYTES: usize = 4 * SCRIPT_LIMIT_BYTES;
const NESTED_SHELLS_LIMIT: usize = 8;

/// Every command that a script could run, whichever way its conditions fall.
#[derive(Debug, Default)]
pub(crate) struct Script {
    /// In the order of the text, except that a substitution comes before the command that holds
    /// it. The commands of `sh -c SCRIPT` and `eval` follow the command that starts them.
    pub commands: Vec<Command>,
    /// Some of the text is not Bash. Its lines were also split at blanks and operators.
    pub has_syntax_errors: bool,
    /// The text is too long or too deeply nested, so commands are missing.
    pub is_over_limit: bool,
}

/// A program with its arguments. A loop's `for NAME in WORDS` is one with only assignments.
#[derive(Debug, Default, Clone)]
pub(crate) struct Command {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    pub redirections: Vec<Redirection>,
    /// Its here-documents and here-strings.
    pub input: Vec<Word>,
    /// The commands that are piped into it, as positions in the list that it was parsed with.
    piped_from: Range<usize>,
}

#[derive(Debug, Clone)]
pub(crate) struct Assignment {
    pub name: String,
    pub value: Word,
}

#[derive(Debug, Clone)]
pub(crate) struct Redirection {
    pub file: Word,
    pub writes: bool,
}

impl Script {
    pub fn parse(text: &str) -> Self {
        let (mut script, mut budget_bytes) = (Self::default(), NESTED_LIMIT_BYTES);
        script.add(text, 0, &mut budget_bytes);
        script
    }

    fn add(&mut self, text: &str, depth: usize, budget_bytes: &mut usize) {
        if text.len() > SCRIPT_LIMIT_BYTES.min(*budget_bytes) || depth > NESTED_SHELLS_LIMIT {
            self.is_over_limit = true;
            return;
        }
        *budget_bytes -= text.len();
        let parsed = syntax::parse(text);
        self.has_syntax_errors |= parsed.has_syntax_errors;
        self.is_over_limit |= parsed.is_over_limit;
        for command in &parsed.commands {
            self.commands.push(command.clone());
            let sources = parsed.commands.get(command.piped_from.clone()).unwrap_or_default();
            for inner in launch::inner_scripts(command, sources) {
                self.add(&inner, depth + 1, budget_bytes);
            }
        }
    }
}

impl Command {
    /// The program that is really started and its arguments: the words after any wrappers, such
    /// as `env A=1`, `sudo -u NAME` or `timeout 60`.
    pub fn unwrapped(&self) -> &[Word] {
        launch::unwrapped(&self.words)
    }
}
