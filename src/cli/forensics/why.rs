//! `credence why`

use std::collections::HashMap;

use super::wording;
use crate::{
    BeliefProvenance, CitedBelief, Entry, EventId, FileProvenance, Ground, Provenance, Result,
    cli::{Outcome, Session, output::join_lines},
    text::printable,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A belief's id, or a path
    #[arg(value_name = "ID_OR_PATH")]
    target: String,
}

struct Branch {
    label: String,
    branches: Vec<Branch>,
}

/// The cited beliefs that have not been drawn yet. Each is drawn once, so that a cycle ends.
type Undrawn<'a> = HashMap<EventId, &'a CitedBelief>;

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let provenance = session.investigator()?.why(&session.spelled_from_root(&arguments.target)?)?;
    session.print(&provenance, |provenance| match provenance {
        Provenance::Belief(belief) => describe_belief(belief),
        Provenance::File(file) => describe_file(file),
    })
}

fn describe_belief(belief: &BeliefProvenance) -> String {
    let dossier = &belief.dossier;
    let mut undrawn = belief.cited.iter().map(|it| (it.standing.state.belief_id, it)).collect();
    let branches = dossier.history.iter().map(|entry| {
        let ground = belief.evidence.iter().find(|ground| ground.position == entry.position);
        let branches = ground.map(|ground| below(ground, &mut undrawn)).unwrap_or_default();
        let what = ground.map_or_else(|| wording::summary(entry), describe_ground);
        Branch { label: label(entry, &what), branches }
    });
    let verdict =
        belief.reason.map_or("Served by recall".to_owned(), |it| format!("Withheld ({it})"));
    let head = [
        format!("Belief {}", dossier.state.belief_id),
        wording::statement(dossier.statement.as_deref())
            + &dossier
                .predicate
                .as_ref()
                .map(|it| format!(" ({})", it.join(" / ")))
                .unwrap_or_default(),
        format!("{verdict}: {}.", belief.explanation),
        format!("State: {}.", dossier.state.axes()),
    ];
    let cut = "It leads to more beliefs than are shown; run `why` on the deepest to go on.";
    draw(&head, &branches.collect::<Vec<_>>()) + if belief.truncated { cut } else { "" }
}

fn describe_file(file: &FileProvenance) -> String {
    let version = file.digest.map(|digest| format!(", version {digest:.12}")).unwrap_or_default();
    let verdict = match file.trust {
        None => "No verdict".to_owned(),
        Some(trust) if file.passes => format!("Passes a strict scan, as {trust}"),
        Some(_) if file.review == Some(crate::context::Review::Changed) => {
            "Fails a strict scan, as changed since review".to_owned()
        }
        Some(trust) => format!("Fails a strict scan, as {trust}"),
    };
    let head =
        [format!("File {}{version}", file.path), format!("{verdict}: {}.", file.explanation)];
    let leaf =
        |entry| Branch { label: label(entry, &wording::summary(entry)), branches: Vec::new() };
    draw(&head, &file.history.iter().map(leaf).collect::<Vec<_>>())
}

fn label(entry: &Entry, what: &str) -> String {
    let Entry { position, principal, role, .. } = entry;
    let (time, kind) = (wording::local(&entry.time), wording::kind(entry));
    format!("#{position} {time}  {principal} ({role})  {kind}: {what}")
}

fn describe_ground(ground: &Ground) -> String {
    let aside = if ground.in_basis { "" } else { " (not adopted or promoted on)" };
    format!("{} {}, from {}{aside}", ground.quality, ground.relation, ground.source)
}

/// A piece of evidence's quote, and the belief that it cites.
fn below(ground: &Ground, undrawn: &mut Undrawn) -> Vec<Branch> {
    let quote = ground
        .quote
        .iter()
        .map(|it| Branch { label: format!("quote: {it}"), branches: Vec::new() });
    let cited = ground.belief_id.and_then(|id| undrawn.remove(&id)).map(|cited| {
        let standing = &cited.standing;
        let evidence = cited.evidence.iter().map(|it| Branch {
            label: format!("#{} {}  evidence: {}", it.position, it.principal, describe_ground(it)),
            branches: below(it, undrawn),
        });
        let label = format!(
            "belief {} by {} [{}]: {}",
            standing.state.belief_id.short(),
            standing.author,
            wording::verdict(standing),
            wording::statement(standing.statement.as_deref())
        );
        Branch { label, branches: evidence.collect() }
    });
    quote.chain(cited).collect()
}

fn draw(head: &[String], branches: &[Branch]) -> String {
    let mut text = join_lines(head);
    draw_branches(&mut text, "", branches);
    text
}

fn draw_branches(text: &mut String, indent: &str, branches: &[Branch]) {
    for (index, branch) in branches.iter().enumerate() {
        let (joint, stem) =
            if index + 1 == branches.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        text.extend([indent, joint, &printable(&branch.label), "\n"]);
        draw_branches(text, &format!("{indent}{stem}"), &branch.branches);
    }
}
