//! Shows one page, and waits for a key.

use std::{
    io::{self, Write},
    thread,
    time::Duration,
};

use anstyle::{AnsiColor, Style};
use console::{Key, Term};

use super::page::{Page, Tone};
use crate::{Error, Result, platform, service::Choice, text::printable};

/// How long a page is on the screen before a key counts. It outlasts a double tap.
const PAUSE: Duration = Duration::from_millis(250);

pub(super) const QUIT: char = 'q';

/// Shows the page, and gives the key that was pressed: one of `menu`, or [`QUIT`].
pub(super) fn ask(page: &Page, place: &str, menu: &[(char, &str)]) -> Result<char> {
    show(page, place, menu).and_then(|()| read_key(menu)).map_err(terminal_failed)
}

/// Lets the reviewer change a statement. None if they leave it empty or as it was.
pub(super) fn edit(statement: &str) -> Result<Option<String>> {
    // What is put back for editing must be what was shown, with no control left live.
    let shown = printable(statement);
    let input = dialoguer::Input::<String>::new().with_prompt("Statement").allow_empty(true);
    let typed =
        input.with_initial_text(&shown).interact_text().map_err(|it| terminal_failed(it.into()))?;
    Ok(Some(typed).filter(|typed| !typed.trim().is_empty() && *typed != shown))
}

/// Quarantine is not `q`, which fingers press to leave.
pub(super) fn key_of(choice: Choice) -> char {
    match choice {
        Choice::Approve => 'a',
        Choice::Reject => 'r',
        Choice::Quarantine => 'x',
        Choice::Clear => 'c',
        Choice::Edit => 'e',
        Choice::ReplaceVariants => 'p',
        Choice::Keep(number) | Choice::Replace(number) => char::from(b'0' + number),
    }
}

fn show(page: &Page, place: &str, menu: &[(char, &str)]) -> io::Result<()> {
    let (mut screen, bold) = (anstream::stdout(), Style::new().bold());
    writeln!(screen, "\n{bold}== {place}: {}{bold:#}", page.title)?;
    for (tone, line) in &page.lines {
        let style = style_of(*tone);
        writeln!(screen, "{style}{line}{style:#}")?;
    }
    // A key that was pressed before this page could be seen must not sign it.
    screen.flush()?;
    thread::sleep(PAUSE);
    platform::discard_typed_keys()?;
    let entry = |same: &[(char, &str)]| match same {
        [(first, label), .., (last, _)] => format!("[{first}-{last}] {label}  "),
        _ => same.iter().map(|(key, label)| format!("[{key}] {label}  ")).collect(),
    };
    let menu: String = menu.chunk_by(|left, right| left.1 == right.1).map(entry).collect();
    write!(screen, "{bold}{}{bold:#}\n{menu}[{QUIT}] quit  > ", page.title)?;
    screen.flush()
}

fn read_key(menu: &[(char, &str)]) -> io::Result<char> {
    let key = loop {
        match Term::stdout().read_key_raw() {
            Ok(Key::CtrlC | Key::Char('\u{4}')) => break QUIT,
            Ok(Key::Char(key)) => {
                let key = key.to_ascii_lowercase();
                if key == QUIT || menu.iter().any(|(offered, _)| *offered == key) {
                    break key;
                }
            }
            Ok(_) => {}
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => break QUIT,
            Err(cause) => return Err(cause),
        }
    };
    writeln!(anstream::stdout(), "{key}").map(|()| key)
}

fn style_of(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Faint => Style::new().dimmed(),
        Tone::Warning => AnsiColor::Yellow.on_default(),
        Tone::Added => AnsiColor::Green.on_default(),
        Tone::Removed => AnsiColor::Red.on_default(),
    }
}

fn terminal_failed(cause: io::Error) -> Error {
    Error::io("use", "the terminal".as_ref(), cause)
}
