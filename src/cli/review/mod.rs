//! `credence review`

mod page;
mod prompt;
mod sitting;

use std::io::{self, IsTerminal};

pub(super) use page::Page;
use serde_json::json;

use super::{Outcome, Session, output::table};
use crate::{Result, service::Waiting};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Only list what waits, as happens without a terminal
    #[arg(long)]
    list: bool,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Outcome> {
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let inbox = session.auditor()?.inbox()?;
    if arguments.list || session.json || !has_terminal || inbox.is_empty() {
        return session.print(&json!({"items": inbox}), |_| list(&inbox));
    }
    sitting::work_through(&session.reviewer()?).map(|()| Outcome::Done)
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
