//! `credence show`

use crate::{
    Dossier, Result, Sensitivity,
    cli::{Outcome, Session},
    text::printable,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The belief
    id: String,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let ledger = session.ledger()?;
    let ceiling = (!session.is_agent(&ledger)?).then_some(Sensitivity::Secret);
    let dossier = ledger.read(|view| Dossier::of(view, &arguments.id, ceiling))?;
    drop(ledger);
    session.print(&dossier, describe)
}

fn describe(dossier: &Dossier) -> String {
    let fields = [
        ("Belief", Some(dossier.state.belief_id.to_string())),
        (
            "Statement",
            Some(dossier.statement.clone().unwrap_or_else(|| "(erased or withheld)".to_owned())),
        ),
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
        ("Expires", dossier.expires.clone()),
        ("Replaced by", dossier.superseded_by.map(|id| id.to_string())),
    ];
    let lines = fields
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name:<12} {}\n", printable(&value?))));
    format!("{}\n{}", lines.collect::<String>(), super::log::describe(&dossier.history))
}
