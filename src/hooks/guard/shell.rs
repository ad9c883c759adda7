//! Splits a shell script into its simple commands. Nothing is expanded or run.

use std::{iter::Peekable, mem, str::Chars};

/// Deeper substitutions are read as part of the command around them.
const DEPTH_LIMIT: usize = 32;

/// A program with its arguments, quotes removed.
#[derive(Debug, Default, PartialEq, Eq)]
pub(in crate::hooks) struct Simple {
    pub words: Vec<String>,
    /// The files of its redirections.
    pub files: Vec<String>,
    /// The text of its here-documents and here-strings.
    pub input: Vec<String>,
}

/// Every simple command of `script`, those in substitutions included.
pub(in crate::hooks) fn commands(script: &str) -> Vec<Simple> {
    let mut reader = Reader { rest: script.chars().peekable(), commands: Vec::new() };
    reader.script(None, 0);
    reader.commands
}

struct Reader<'a> {
    rest: Peekable<Chars<'a>>,
    commands: Vec<Simple>,
}

impl Reader<'_> {
    fn script(&mut self, closer: Option<char>, depth: usize) {
        let mut command = Simple::default();
        // The commands of this line, and for each here-document its command and end mark.
        let (mut line, mut documents) = (Vec::new(), Vec::new());
        while let Some(&next) = self.rest.peek().filter(|next| Some(**next) != closer) {
            match next {
                '#' => while self.rest.next_if(|next| *next != '\n').is_some() {},
                '<' | '>' => {
                    let mut operator = String::new();
                    while let Some(part) = self.rest.next_if(|next| "<>&-".contains(*next)) {
                        operator.push(part);
                    }
                    while self.rest.next_if_eq(&' ').is_some() {}
                    let word = self.word(closer, depth);
                    match operator.as_str() {
                        "<<" | "<<-" => documents.push((line.len(), word)),
                        "<<<" => command.input.push(word),
                        _ => command.files.push(word),
                    }
                }
                '(' | ')' | ';' | '&' | '|' | '\n' => {
                    self.rest.next();
                    line.push(mem::take(&mut command));
                    if next == '(' && depth < DEPTH_LIMIT {
                        self.script(Some(')'), depth + 1);
                    } else if next == '\n' {
                        for (owner, mark) in documents.drain(..) {
                            line[owner].input.push(self.document(&mark));
                        }
                        self.finish(&mut line);
                    }
                }
                _ if next.is_ascii_whitespace() => _ = self.rest.next(),
                _ => {
                    let word = self.word(closer, depth);
                    let is_descriptor = word.len() == 1 && self.rest.peek() == Some(&'>');
                    command.words.extend((!word.is_empty() && !is_descriptor).then_some(word));
                }
            }
        }
        self.rest.next();
        line.push(command);
        self.finish(&mut line);
    }

    fn finish(&mut self, line: &mut Vec<Simple>) {
        self.commands.extend(line.drain(..).filter(|command| *command != Simple::default()));
    }

    fn word(&mut self, closer: Option<char>, depth: usize) -> String {
        let (mut word, mut quoted) = (String::new(), false);
        let ends = |next: char| {
            next.is_ascii_whitespace() || "();&|<>".contains(next) || Some(next) == closer
        };
        while let Some(next) = self.rest.next_if(|next| quoted || !ends(*next)) {
            match next {
                '"' => quoted = !quoted,
                '\'' if !quoted => word.extend(self.rest.by_ref().take_while(|next| *next != '\'')),
                '\\' => word.extend(self.rest.next().filter(|next| *next != '\n')),
                '`' if depth < DEPTH_LIMIT => word += &self.substitution('`', depth),
                '$' if depth < DEPTH_LIMIT && self.rest.next_if_eq(&'(').is_some() => {
                    word += &self.substitution(')', depth);
                }
                _ => word.push(next),
            }
        }
        word
    }

    /// Stands for its output as `$/` and its last word, which names the program in `$(which NAME)`.
    fn substitution(&mut self, closer: char, depth: usize) -> String {
        self.script(Some(closer), depth + 1);
        let last = self.commands.last().and_then(|command| command.words.last());
        format!("$/{}", last.filter(|word| word.len() < 64).map_or("", String::as_str))
    }

    fn document(&mut self, mark: &str) -> String {
        let mut text = String::new();
        while self.rest.peek().is_some() {
            let line: String = self.rest.by_ref().take_while(|next| *next != '\n').collect();
            if line.trim() == mark {
                break;
            }
            text = text + &line + "\n";
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn scripts_split_as_a_shell_splits_them() {
        for (script, expected) in [
            ("a 'b c' \"d;e\"f\\ g 2>&1 >out # h; i", "a,b c,d;ef g"),
            ("a && (b | c); d \\\n e", "b|c|a|d,e"),
            ("a \"x $(b 'c)') `d`\"", "b,c)|d|a,x $/c) $/d"),
            ("a <<'END' | b\nit's c\nEND\nd", "a|b|d"),
        ] {
            let words: Vec<_> = commands(script).iter().map(|it| it.words.join(",")).collect();
            assert_eq!(words.join("|"), expected, "{script}");
        }
    }

    #[test]
    fn deep_nesting_does_not_overflow_the_stack() {
        assert_eq!(commands(&format!("{} a", "( ".repeat(100_000)))[0].words, ["a"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(5),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_later_text_hides_the_first_command(rest in "[a#<>&|;()`$'\"\\\\ \n-]{0,40}") {
            prop_assert_eq!(&commands(&format!("first\n{rest}"))[0].words, &["first"]);
        }
    }
}
