//! Shows one item, and waits for a key.

use std::{
    io::{self, Write},
    thread,
    time::Duration,
};

use anstyle::{AnsiColor, Style};
use console::{Key, Term};
use rustix::termios::{QueueSelector, tcflush};

use super::page::{Page, Tone};
use crate::service::{Choice, Item};

/// How long a page is on the screen before a key counts. It outlasts a double tap.
const PAUSE: Duration = Duration::from_millis(250);

pub(super) enum Reply {
    Chose(Choice),
    Skip,
    Quit,
}

pub(super) fn ask(item: &Item, place: &str) -> io::Result<Reply> {
    let page = Page::of(item);
    let (mut screen, bold) = (anstream::stdout(), Style::new().bold());
    writeln!(screen, "\n{bold}== {place}: {}{bold:#}", page.title)?;
    for (tone, line) in &page.lines {
        let style = style_of(*tone);
        writeln!(screen, "{style}{line}{style:#}")?;
    }
    // A key that was pressed before this page could be seen must not sign it.
    screen.flush()?;
    thread::sleep(PAUSE);
    tcflush(io::stdin(), QueueSelector::IFlush)?;
    let keys = item.choices.iter().map(|offer| (key_of(offer.choice), offer.label));
    let keys = keys.chain([('s', "skip"), ('q', "quit")]);
    let menu: String = keys.map(|(key, label)| format!("[{key}] {label}  ")).collect();
    write!(screen, "{bold}{}{bold:#}\n{menu}> ", page.title)?;
    screen.flush()?;
    let (key, reply) = loop {
        let key = match Term::stdout().read_key() {
            Ok(Key::Char(key)) => key.to_ascii_lowercase(),
            Ok(_) => continue,
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => 'q',
            Err(cause) => return Err(cause),
        };
        match item.choices.iter().find(|offer| key_of(offer.choice) == key) {
            Some(offer) => break (key, Reply::Chose(offer.choice)),
            None if key == 's' => break (key, Reply::Skip),
            None if key == 'q' || key == '\u{4}' => break ('q', Reply::Quit),
            None => {}
        }
    };
    writeln!(screen, "{key}").map(|()| reply)
}

/// Quarantine is not `q`, which fingers press to leave.
fn key_of(choice: Choice) -> char {
    match choice {
        Choice::Approve => 'a',
        Choice::Reject => 'r',
        Choice::Quarantine => 'x',
        Choice::Clear => 'c',
        Choice::Keep(number) => char::from(b'0' + number),
    }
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
