//! `credence erase`

use serde::Serialize;

use super::wording;
use crate::{
    Erasure, Result, Scope,
    cli::{Outcome, Session, output::count},
    text::printable,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A belief, for all of its text; or any event's id or position, for that event's
    #[arg(required_unless_present = "scope")]
    id: Option<String>,
    /// Erase every belief of this scope instead, such as user:ana
    #[arg(long, value_name = "LEVEL:ID", conflicts_with = "id")]
    scope: Option<Scope>,
    /// Why. It stays in the log, so do not quote the text
    #[arg(long, required_unless_present = "dry_run")]
    reason: Option<String>,
    /// Show what would be erased, and write nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    erasure: Erasure,
    erased: bool,
}

pub(super) fn run(
    Arguments { id, scope, reason, dry_run }: Arguments,
    session: &Session,
) -> Result<Outcome> {
    let id = id.unwrap_or_default();
    let erasure = match (scope, reason.filter(|_| !dry_run)) {
        (None, None) => session.investigator()?.plan_erasure(&id)?,
        (None, Some(reason)) => session.reviewer()?.erase(&id, &reason)?,
        (Some(scope), None) => session.investigator()?.plan_scope_erasure(&scope)?,
        (Some(scope), Some(reason)) => session.reviewer()?.erase_scope(&scope, &reason)?,
    };
    session.print(&Report { erasure, erased: !dry_run }, describe)
}

fn describe(Report { erasure, erased }: &Report) -> String {
    let Erasure { positions, repeated_at, unreached, .. } = erasure;
    let what = format!(
        "the text of {}, at {}",
        count(positions.len(), "event"),
        wording::positions(positions)
    );
    let head = match (positions.is_empty(), erased) {
        (true, _) => "Its text was erased already.".to_owned(),
        (false, true) => format!("Erased {what}. The signed events stay in the log."),
        (false, false) => format!("This would erase {what}. Nothing was written."),
    };
    let repeats = format!(
        "Other events repeat the text and keep it, at {}. Erase each by its position.",
        wording::positions(repeated_at)
    );
    let copies: String = unreached.iter().map(|copy| format!("\n- {}", printable(copy))).collect();
    wording::paragraphs([
        (true, head),
        (!repeated_at.is_empty(), repeats),
        (true, format!("Out of reach:{copies}")),
    ])
}
