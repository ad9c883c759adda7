//! `credence diff`

use super::wording;
use crate::{
    At, Change, Difference, FileLabel, KeyInfo, Result, Standing,
    cli::{
        Outcome, Session,
        output::{count, table},
    },
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A position or time: 17, '2026-12-24 14:05', '2h ago'
    #[arg(value_name = "AT")]
    from: At,
    /// Another
    #[arg(value_name = "AT", default_value = "now")]
    to: At,
}

pub(super) fn run(Arguments { from, to }: Arguments, session: &Session) -> Result<Outcome> {
    session.print(&session.investigator()?.diff(from, to)?, describe)
}

fn describe(Difference { from, to, beliefs, files, keys, policy }: &Difference) -> String {
    let belief = |it: &Standing| {
        let state = it.state;
        let axes = [
            state.truth.as_str(),
            state.retrieval.as_str(),
            state.security.as_str(),
            state.freshness.as_str(),
        ];
        let parts = axes.into_iter().map(str::to_owned).chain([wording::verdict(it)]).collect();
        (state.belief_id.short(), parts, wording::statement_cell(it))
    };
    let file = |it: &FileLabel| (it.path.clone(), wording::label(it).to_vec(), String::new());
    let key = |it: &KeyInfo| {
        let standing = if it.revoked_at.is_some() { "revoked" } else { "in force" };
        (it.name.clone(), vec![standing.to_owned()], it.fingerprint.to_string())
    };
    let terms =
        |at: &u64| ("policy".to_owned(), vec![format!("as set at position {at}")], String::new());
    let rows: Vec<_> = (beliefs.iter().filter_map(|it| row("belief", it, belief)))
        .chain(files.iter().filter_map(|it| row("file", it, file)))
        .chain(keys.iter().filter_map(|it| row("key", it, key)))
        .chain(policy.iter().filter_map(|it| row("policy", it, terms)))
        .collect();
    let head = format!(
        "From {}\nto   {}: {}.",
        from.describe(),
        to.describe(),
        count(rows.len(), "change")
    );
    wording::paragraphs([
        (true, head),
        (!rows.is_empty(), table(["KIND", "NAME", "CHANGE", ""], rows)),
    ])
}

/// `view` gives a thing's name, the parts that can change, and a note.
fn row<T>(
    kind: &str,
    change: &Change<T>,
    view: impl Fn(&T) -> (String, Vec<String>, String),
) -> Option<[String; 4]> {
    let (sign, name, what, note) =
        match (change.before.as_ref().map(&view), change.after.as_ref().map(&view)) {
            (Some((_, before, _)), Some((name, after, note))) => {
                let moved = before.iter().zip(&after).filter(|(before, after)| before != after);
                (
                    '~',
                    name,
                    moved.map(|(before, after)| format!("{before} -> {after}")).collect(),
                    note,
                )
            }
            (None, Some((name, parts, note))) => ('+', name, parts, note),
            (Some((name, parts, note)), None) => ('-', name, parts, note),
            (None, None) => return None,
        };
    Some([format!("{sign} {kind}"), name, what.join(", "), note])
}
