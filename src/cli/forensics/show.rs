//! `credence show`

use super::wording;
use crate::{
    Dossier, Result,
    cli::{Outcome, Session, review::Page},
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
    let described = dossier.description.as_ref();
    let fields = [
        ("Belief", Some(dossier.state.belief_id.to_string())),
        ("Statement", Some(wording::statement(dossier.statement.as_deref()))),
        ("Predicate", dossier.predicate.as_ref().map(|parts| parts.join(" / "))),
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
        ("Repository", described.and_then(|it| it.repo.clone())),
        ("Session", described.and_then(|it| it.session.clone())),
        ("Also carries", described.map(|it| it.other_text.join(" / ")).filter(|it| !it.is_empty())),
        ("Vouched by", dossier.vouched_by.clone()),
        ("Expires", dossier.expires.as_deref().map(wording::local)),
        ("Replaces", described.and_then(|it| it.replaces).map(|id| id.to_string())),
        ("Replaced by", dossier.superseded_by.map(|id| id.to_string())),
        ("Plan", dossier.plan.clone()),
    ];
    let lines = fields
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name:<12} {}\n", printable(&value?))));
    let mut evidence = Page::default();
    described.into_iter().for_each(|description| evidence.add_evidence(description, &[]));
    let evidence: String = evidence.lines.iter().map(|(_, line)| format!("\n{line}")).collect();
    format!("{}{evidence}\n\n{}", lines.collect::<String>(), wording::events(&dossier.history))
}
