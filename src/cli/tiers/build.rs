//! `credence context build`

use std::collections::BTreeMap;

use super::{ApprovalSource, Outcome, Session, count};
use crate::{
    Result,
    cli::output::join_lines,
    context::tiers::{Built, Change, Library},
    text::tokens,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Write nothing, and exit 1 if a build would change a file
    #[arg(long)]
    check: bool,
    /// Put the bridge in this provider's file, making it if need be [default: the files that exist]
    #[arg(long, value_name = "P", value_delimiter = ',')]
    provider: Vec<String>,
    #[command(flatten)]
    approvals: ApprovalSource,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Outcome> {
    tokens::preload();
    let reviews = arguments.approvals.service(session)?.approvals()?;
    let library = Library::open_screened(&session.root()?, &reviews)?;
    let built = library.build(&arguments.provider)?;
    if !arguments.check {
        built.write(&library)?;
    }
    session.print(&built, |built| describe(built, arguments.check))?;
    Ok(Outcome::passed(built.up_to_date || !arguments.check))
}

fn describe(built: &Built, is_check: bool) -> String {
    let mut lines = Vec::new();
    for output in &built.files {
        let change = match output.change {
            Change::Unchanged => continue,
            _ if is_check => "Out of date:",
            Change::Created => "Created",
            Change::Updated => "Updated",
            Change::Removed => "Removed",
        };
        lines.push(format!("{change} {}", output.path));
    }
    lines.extend(built.skipped.iter().map(|it| format!("Left {} alone: {}.", it.path, it.reason)));
    lines.push(format!(
        "{}Bridge {} tokens, top quickref {} tokens, from {}.",
        if built.up_to_date { "Up to date. " } else { "" },
        built.bridge_tokens,
        built.quickref_tokens,
        count(built.assets, "approved asset"),
    ));
    if !built.withheld.is_empty() {
        let reasons = tally(built.withheld.iter().map(|it| it.reason.as_str()));
        lines.push(format!("Left out: {reasons}. See `credence baseline plan`, then build again."));
    }
    if !built.missing_fields.is_empty() {
        let fields = tally(built.missing_fields.iter().flat_map(|it| it.fields.iter().copied()));
        lines.push(format!("Fields that assets do not state: {fields}. --json names each asset."));
    }
    match &built.approve {
        _ if is_check && !built.up_to_date => {
            lines.push("Run `credence context build`.".to_owned())
        }
        Some(command) => lines.push(format!("A reviewer reads the output, then runs: {command}")),
        None => {}
    }
    join_lines(&lines)
}

/// As in `2 changed, 1 unapproved`.
fn tally<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    words.for_each(|word| *counts.entry(word).or_default() += 1);
    counts.iter().map(|(word, count)| format!("{count} {word}")).collect::<Vec<_>>().join(", ")
}
