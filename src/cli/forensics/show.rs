//! `credence show`

use super::wording;
use crate::{
    Dossier, Result,
    cli::{Outcome, Session},
    text::printable,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The belief
    id: String,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    session.print(&session.investigator()?.show(&arguments.id)?, describe)
}

fn describe(dossier: &Dossier) -> String {
    let fields = [
        ("Belief", Some(dossier.state.belief_id.to_string())),
        ("Statement", Some(wording::statement(dossier.statement.as_deref()))),
        (
            "State",
            Some(
                dossier.state.axes()
                    + if dossier.tainted { "; tainted by its evidence" } else { "" },
            ),
        ),
        ("Scope", Some(format!("{}, {}", dossier.scope, dossier.sensitivity))),
        (
            "Author",
            Some(format!(
                "{} ({}, confidence {})",
                dossier.author, dossier.origin, dossier.confidence
            )),
        ),
        ("Vouched by", dossier.vouched_by.clone()),
        ("Expires", dossier.expires.as_deref().map(wording::local)),
        ("Replaced by", dossier.superseded_by.map(|id| id.to_string())),
    ];
    let lines = fields
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name:<12} {}\n", printable(&value?))));
    format!("{}\n{}", lines.collect::<String>(), wording::events(&dossier.history))
}
