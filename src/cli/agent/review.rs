//! `credence review`

use std::{
    io::{self, IsTerminal, Write},
    thread,
    time::Duration,
};

use anstyle::{AnsiColor, Style};
use console::{Key, Term};
use rustix::termios::{QueueSelector, tcflush};
use serde_json::json;

use crate::{
    Error, ErrorKind, Result, Role, Signer,
    beliefs::require_role,
    cli::{
        Outcome, Session,
        output::{print_text, table, warn},
    },
    review::{Choice, Item, Page, Subject, Tone, Waiting},
};

/// How long a page is on the screen before a key counts. It outlasts a double tap.
const PAUSE: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Only list what waits, as happens without a terminal
    #[arg(long)]
    list: bool,
}

/// A reviewer at a terminal. The key is unlocked once; the ledger is opened for each step, and is
/// never held while a person reads.
struct Sitting<'a> {
    session: &'a Session,
    signer: Signer,
    reviewer: String,
}

enum Reply {
    Chose(Choice),
    Skip,
    Quit,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Outcome> {
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let inbox = session.ledger()?.inbox(None)?;
    if arguments.list || session.json || !has_terminal || inbox.is_empty() {
        return session.print(&json!({"items": inbox}), |_| list(&inbox));
    }
    let (ledger, signer) = session.as_reviewer()?;
    let reviewer = ledger.read(|view| {
        require_role(view, &signer.public_key(), Role::Reviewer)?;
        Ok(view.principal_of(&signer.public_key()))
    })?;
    drop(ledger);
    Sitting { session, signer, reviewer }.work_through(inbox).map(|()| Outcome::Done)
}

impl Sitting<'_> {
    fn work_through(&self, mut inbox: Vec<Waiting>) -> Result<()> {
        let mut next = 0;
        while let Some(Waiting { subject, .. }) = inbox.get(next) {
            next += 1;
            if !self.settle(subject, &format!("{next} of {}", inbox.len()))? {
                break;
            }
            if next == inbox.len() {
                // Approvals make conflicts, and agents write meanwhile.
                let mut arrived = self.inbox()?;
                arrived.retain(|new| inbox.iter().all(|old| old.subject != new.subject));
                inbox.extend(arrived);
            }
        }
        print_text(&match self.inbox()?.len() {
            0 => "\nNothing more waits for you.".to_owned(),
            left => format!("\nStill waiting: {left}."),
        })
    }

    /// Shows one subject until it is decided or skipped. False to end the sitting.
    fn settle(&self, subject: &Subject, place: &str) -> Result<bool> {
        loop {
            let item = self.session.ledger()?.review_item(subject, &self.reviewer)?;
            let Some(Item { page, .. }) = item else { return Ok(true) };
            let choice = match ask(&page, place).map_err(terminal_failed)? {
                Reply::Chose(choice) => choice,
                Reply::Skip => return Ok(true),
                Reply::Quit => return Ok(false),
            };
            let decided = self.session.ledger()?.decide(&self.signer, subject, &page, choice);
            match decided {
                Ok(Some(outcome)) => {
                    print_text(&outcome)?;
                    // What has been cleared still needs its approval.
                    if choice != Choice::Clear || !self.has_moved_on(subject, &page)? {
                        return Ok(true);
                    }
                }
                Ok(None) => warn("it changed while you were reading, so nothing was signed"),
                Err(error) if error.kind() == ErrorKind::Refused => {
                    warn(&format!("refused ({}): {error}; {}", error.code(), error.hint()));
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn has_moved_on(&self, subject: &Subject, shown: &Page) -> Result<bool> {
        let item = self.session.ledger()?.review_item(subject, &self.reviewer)?;
        Ok(item.is_some_and(|item| item.page != *shown))
    }

    fn inbox(&self) -> Result<Vec<Waiting>> {
        self.session.ledger()?.inbox(Some(&self.reviewer))
    }
}

fn ask(page: &Page, place: &str) -> io::Result<Reply> {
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
    let keys = page.choices.iter().map(|(choice, label)| (key_of(*choice), *label));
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
        match page.choices.iter().find(|(choice, _)| key_of(*choice) == key) {
            Some((choice, _)) => break (key, Reply::Chose(*choice)),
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

fn list(inbox: &[Waiting]) -> String {
    if inbox.is_empty() {
        return "Nothing waits for review.".to_owned();
    }
    let row = |Waiting { subject, reason }: &Waiting| {
        let (kind, name) = match subject {
            Subject::File { path } => ("file", path.clone()),
            Subject::Belief { belief_id } => ("belief", belief_id.short()),
            Subject::Conflict { beliefs } => {
                ("beliefs", beliefs.iter().map(|id| id.short()).collect::<Vec<_>>().join(" "))
            }
        };
        [(*reason).to_owned(), kind.to_owned(), name]
    };
    let table = table(["WHY", "KIND", "WHAT"], inbox.iter().map(row));
    format!("{table}\n\nRun `credence review` in a terminal to read these and decide.")
}

fn terminal_failed(cause: io::Error) -> Error {
    Error::io("use", "the terminal".as_ref(), cause)
}
