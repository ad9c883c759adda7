//! `credence context demote`

use std::{io::IsTerminal, path::PathBuf};

use super::{Outcome, Session};
use crate::{
    Result,
    cli::output::{join_lines, print_text},
    context::tiers::{Demotion, Library, Request},
    project::absolute,
    text::{printable, tokens},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// An always-loaded rule, import or instruction file
    path: PathBuf,
    /// Move only the part under this heading; may be repeated
    #[arg(long, value_name = "HEADING")]
    section: Vec<String>,
    /// The name in the new id [default: the file's or the heading's]
    #[arg(long)]
    name: Option<String>,
    /// When an agent should load it, as in 'before any release'
    #[arg(long, value_name = "TEXT")]
    when: Option<String>,
    /// Make the move without asking. Off a terminal, the default is to preview only
    #[arg(long, short, visible_alias = "apply")]
    yes: bool,
    /// Preview only
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    tokens::preload();
    let Arguments { path, section, name, when, yes, dry_run } = arguments;
    let path = absolute(&path)?;
    let reviews = session.service()?.approvals()?;
    let library = Library::open_screened(&session.root()?, &reviews)?;
    let mut demotion = library.demote(&Request { path, sections: section, name, when })?;
    if !session.json {
        print_text(&preview(&demotion))?;
    }
    if yes || !dry_run && !session.json && is_confirmed() {
        demotion.write(&library)?;
    }
    session.print(&demotion, |demotion| match demotion.applied {
        true => {
            printable(&format!(
                "Moved. Agents cannot load it until a reviewer runs: {}",
                demotion.approve
            )) + "\nThen run `credence context build`, and approve what it names."
        }
        false => "Nothing was changed. Add --yes to make the move.".to_owned(),
    })
}

fn preview(demotion: &Demotion) -> String {
    let mut lines = Vec::new();
    for planned in &demotion.moves {
        let part = planned.section.as_ref().map(|anchor| format!("#{anchor}")).unwrap_or_default();
        lines.push(format!(
            "{}{part} -> {} (saves {} tokens)",
            demotion.path, planned.to, planned.tokens_saved
        ));
        lines.push(format!("  leaves: {}", planned.route.trim_end()));
    }
    lines.push(format!(
        "Start-up tokens of the heaviest provider: {} -> {}",
        demotion.startup_tokens_before, demotion.startup_tokens_after
    ));
    lines.extend(
        demotion
            .copies
            .iter()
            .map(|path| format!("Its copy {path} stays until it is demoted too.")),
    );
    join_lines(&lines)
}

fn is_confirmed() -> bool {
    let question = dialoguer::Confirm::new().with_prompt("Make the move?").default(false);
    std::io::stdin().is_terminal() && question.interact().unwrap_or(false)
}
