//! A reviewer at a terminal. The key is unlocked once, and the store is never held while a person reads.

use super::prompt::{Reply, ask};
use crate::{
    Error, ErrorKind, Result,
    cli::output::{print_text, warn},
    service::{Choice, Item, Reviewer, Subject, Waiting},
};

pub(super) fn work_through(reviewer: &Reviewer, mut inbox: Vec<Waiting>) -> Result<()> {
    let mut next = 0;
    while let Some(Waiting { subject, .. }) = inbox.get(next) {
        next += 1;
        if !settle(reviewer, subject, &format!("{next} of {}", inbox.len()))? {
            break;
        }
        if next == inbox.len() {
            // Approvals make conflicts, and agents write meanwhile.
            let mut arrived = reviewer.inbox()?;
            arrived.retain(|new| inbox.iter().all(|old| old.subject != new.subject));
            inbox.extend(arrived);
        }
    }
    print_text(&match reviewer.inbox()?.len() {
        0 => "\nNothing more waits for you.".to_owned(),
        left => format!("\nStill waiting: {left}."),
    })
}

/// Shows one subject until it is decided or skipped. False to end the sitting.
fn settle(reviewer: &Reviewer, subject: &Subject, place: &str) -> Result<bool> {
    while let Some(item) = reviewer.item(subject)? {
        let choice = match ask(&item, place).map_err(terminal_failed)? {
            Reply::Chose(choice) => choice,
            Reply::Skip => break,
            Reply::Quit => return Ok(false),
        };
        match reviewer.decide(&[item.decision(choice)]) {
            Ok(decided) => {
                decided.iter().try_for_each(|it| print_text(&it.summary))?;
                // What has been cleared still needs its approval.
                if choice != Choice::Clear || !has_moved_on(reviewer, &item)? {
                    break;
                }
            }
            Err(error) if error.kind() == ErrorKind::Refused => {
                warn(&format!("refused ({}): {error}; {}", error.code(), error.hint()));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(true)
}

fn has_moved_on(reviewer: &Reviewer, shown: &Item) -> Result<bool> {
    Ok(reviewer.item(&shown.subject)?.is_some_and(|item| item.plan != shown.plan))
}

fn terminal_failed(cause: std::io::Error) -> Error {
    Error::io("use", "the terminal".as_ref(), cause)
}
