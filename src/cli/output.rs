//! Everything that reaches the terminal passes through here, so no text arrives with live controls.

use std::{io::Write, process::ExitCode};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::Session;
pub(super) use crate::text::{count, grouped};
use crate::{
    Error, ErrorKind, Result,
    text::{printable, printable_lines},
};

/// How a command ended, when it ran to its end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Done,
    CheckFailed,
}

impl Outcome {
    pub fn passed(passed: bool) -> Self {
        if passed { Self::Done } else { Self::CheckFailed }
    }
}

impl Session {
    /// Prints `value` under `--json`, and otherwise what `for_people` makes of it.
    pub fn print<T: Serialize>(
        &self,
        value: &T,
        for_people: impl FnOnce(&T) -> String,
    ) -> Result<Outcome> {
        if self.json { print_json(value) } else { print_text(&for_people(value)) }
            .map(|()| Outcome::Done)
    }
}

/// Prints `text` and a line break. Line breaks stay, so pass users' text through `printable` first.
pub(super) fn print_text(text: &str) -> Result<()> {
    write_line(&printable_lines(text.trim_end_matches('\n')))
}

pub(super) fn print_json(value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value)
        .map_err(|cause| Error::io("write", "standard output".as_ref(), cause.into()))?;
    // JSON leaves DEL and the C1 controls bare, and terminals obey them.
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                escaped.push_str(&format!("\\u{:04x}", u32::from(character)));
            }
            _ => escaped.push(character),
        }
    }
    write_line(&escaped)
}

fn write_line(text: &str) -> Result<()> {
    print_verbatim(&format!("{text}\n"))
}

/// Nothing is escaped here, so anything else that a terminal may show goes through [`print_text`].
pub(super) fn print_verbatim(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        // A reader such as `head` has seen enough.
        Err(cause) if cause.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(|cause| Error::io("write", "standard output".as_ref(), cause)),
    }
}

/// Aligned columns. Each cell is made printable.
pub(super) fn table<const COLUMNS: usize>(
    header: [&str; COLUMNS],
    rows: impl IntoIterator<Item = [String; COLUMNS]>,
) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(header);
    table.add_rows(rows.into_iter().map(|row| row.map(|cell| printable(&cell))));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}

/// Each line made printable, and ended.
pub(super) fn join_lines(lines: &[String]) -> String {
    lines.iter().map(|line| printable(line) + "\n").collect()
}

pub(super) fn warn(message: &str) {
    tell("warning", AnsiColor::Yellow, message);
}

fn tell(label: &str, colour: AnsiColor, message: &str) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    // With standard error gone there is nowhere left to report to.
    _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable_lines(message));
}

/// Prints help, or reports bad usage in the form that was asked for.
pub(super) fn finish_usage(usage: &clap::Error) -> ExitCode {
    let text = usage.render().to_string();
    if !usage.use_stderr() {
        return finish(print_text(&text).map(|()| Outcome::Done), false);
    }
    if std::env::args_os().any(|argument| argument == "--json") {
        let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        return finish(Err(Error::input("usage", message, "see `credence --help`")), true);
    }
    _ = write!(std::io::stderr(), "{}", printable_lines(&text));
    ExitCode::from(2)
}

/// Reports a failure and picks the exit code.
pub(super) fn finish(outcome: Result<Outcome>, as_json: bool) -> ExitCode {
    let error = match outcome {
        Ok(Outcome::Done) => return ExitCode::SUCCESS,
        Ok(Outcome::CheckFailed) => return ExitCode::from(1),
        Err(error) => error,
    };

    if !as_json || print_json(&error.to_json()).is_err() {
        match error.kind() {
            ErrorKind::Refused => {
                tell(&format!("refused ({})", error.code()), AnsiColor::Red, error.message())
            }
            ErrorKind::Input | ErrorKind::Unavailable => {
                tell("error", AnsiColor::Red, error.message())
            }
        }
        tell("next", AnsiColor::Cyan, error.hint());
    }
    ExitCode::from(match error.kind() {
        ErrorKind::Refused => 1,
        ErrorKind::Input => 2,
        ErrorKind::Unavailable => 3,
    })
}
