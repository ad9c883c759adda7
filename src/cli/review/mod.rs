//! `credence review`

mod page;
mod prompt;
mod sitting;
#[cfg(feature = "serve")]
mod web;

use std::io::{self, IsTerminal};

pub(super) use page::Page;
use serde_json::{Value, json};

use super::{Outcome, Session, output::table};
use crate::{Result, service::Waiting};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Only list what waits, as happens without a terminal
    #[arg(long)]
    list: bool,
    /// Review in the browser, with your key unlocked here for this sitting
    #[cfg(feature = "serve")]
    #[arg(long, conflicts_with = "list")]
    web: bool,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Outcome> {
    #[cfg(feature = "serve")]
    if arguments.web {
        return web::serve_sitting(session).map(|()| Outcome::Done);
    }
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let inbox = session.auditor()?.inbox()?;
    if arguments.list || session.json || !has_terminal || inbox.is_empty() {
        return session
            .print(&json!({"items": Vec::from_iter(inbox.iter().map(as_json))}), |_| list(&inbox));
    }
    sitting::work_through(&session.reviewer()?).map(|()| Outcome::Done)
}

/// A belief that has some of its votes is listed as a vote, as a file on another branch is.
fn as_json(entry: &Waiting) -> Value {
    let mut json = json!(entry);
    if !entry.votes.is_empty() {
        json["kind"] = "vote".into();
    }
    json
}

fn list(inbox: &[Waiting]) -> String {
    if inbox.is_empty() {
        return "Nothing waits for review.".to_owned();
    }
    let row = |Waiting { subject, reason, .. }: &Waiting| {
        let subject = subject.to_string();
        let (kind, name) = subject.split_once(' ').unwrap_or_default();
        [*reason, kind, name].map(str::to_owned)
    };
    let table = table(["WHY", "KIND", "WHAT"], inbox.iter().map(row));
    format!("{table}\n\nRun `credence review` in a terminal to read these and decide.")
}
