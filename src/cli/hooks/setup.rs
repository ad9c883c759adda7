//! `credence setup`

use serde::Serialize;

use super::auto_memory::{AutoMemory, Consent};
use crate::{
    Error, Result,
    cli::{Outcome, Session, output::warn},
    clients::{Client, Edit, Goal, plan},
    platform,
};

const PROGRAM: &str = "credence";

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The client whose project settings to edit
    #[arg(ignore_case = true)]
    client: Client,
    /// Show the change and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Take out what setup added, and nothing else
    #[arg(long, visible_alias = "undo", conflicts_with_all = ["strict", "absolute"])]
    remove: bool,
    /// Block on unapproved context and on a missing ledger, whatever the signed policy says
    #[arg(long)]
    strict: bool,
    /// Write the full path of this program, for a client whose PATH lacks it
    #[arg(long)]
    absolute: bool,
    /// Leave Claude Code's auto-memory on; the hooks then treat it as unapproved context
    #[arg(long, conflicts_with = "remove")]
    keep_auto_memory: bool,
    /// Import Claude Code's auto-memory as notes for review, without asking
    #[arg(long, conflicts_with_all = ["remove", "dry_run"])]
    import_auto_memory: bool,
}

#[derive(Serialize)]
struct Report {
    client: Client,
    written: bool,
    changes: Vec<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    auto_memory: Option<AutoMemory>,
}

#[derive(Serialize)]
struct Change {
    path: &'static str,
    diff: String,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let Arguments { client, dry_run, remove, strict, absolute, .. } = arguments;
    let keeps_auto_memory = arguments.keep_auto_memory;
    let program = if absolute { own_path()? } else { PROGRAM.to_owned() };
    let goal = if remove {
        Goal::Removed
    } else {
        Goal::Installed { program: &program, strict, keeps_auto_memory }
    };
    let edits = plan(&session.root()?, client, goal)?;
    if !dry_run {
        edits.iter().try_for_each(Edit::apply)?;
    }
    if !remove && !absolute && !is_on_path() {
        warn(
            "`credence` is not on PATH, and clients skip a hook that they cannot start; add it, or use --absolute",
        );
    }
    let changes: Vec<_> =
        edits.iter().map(|edit| Change { path: edit.path, diff: edit.diff() }).collect();
    let import = match (arguments.import_auto_memory, dry_run) {
        (true, _) => Consent::Given,
        (false, true) => Consent::Withheld,
        (false, false) => Consent::Ask,
    };
    let settle = || AutoMemory::settle(session, keeps_auto_memory, import);
    let auto_memory = (client == Client::Claude && !remove).then(settle).transpose()?;
    let report = Report { client, written: !dry_run && !changes.is_empty(), changes, auto_memory };
    session.print(&report, |report| describe(report, remove))
}

fn describe(report: &Report, remove: bool) -> String {
    let name = report.client.name();
    let closing = match (report.changes.is_empty(), report.written, remove) {
        (true, _, true) => format!("Nothing to remove: {name} is not set up here."),
        (true, _, false) => format!("Nothing to change: {name} is already set up."),
        (false, false, _) => "Nothing was written. Run this without --dry-run to apply it.".into(),
        (false, true, true) => format!("Removed the hooks and the MCP server from {name}."),
        (false, true, false) => format!(
            "Set up {name}. `credence setup {name} --remove` undoes it.\n\
             Next: settings are context too, so approve them with `credence review`.\n{}",
            match report.client {
                Client::Claude => "Then restart Claude Code and accept the credence MCP server.",
                Client::Codex =>
                    "Then trust the project in Codex, and the new hooks in its /hooks.",
                Client::Cursor => "Then enable the credence MCP server in Cursor's settings.",
                Client::Gemini => "Then restart Gemini CLI and trust this folder.",
                Client::Copilot => "Then restart Copilot CLI and trust this folder.",
            }
        ),
    };
    let advice = (!remove && matches!(crate::model::Installed::read(), Ok(None))).then(|| {
        "\nRecall matches only shared words until you run `credence model install` (91 MB)."
            .to_owned()
    });
    let memory = report.auto_memory.iter().map(|memory| memory.describe() + "\n");
    report
        .changes
        .iter()
        .map(|change| format!("{}\n", change.diff))
        .chain(memory)
        .chain([closing])
        .chain(advice)
        .collect()
}

fn own_path() -> Result<String> {
    let path =
        std::env::current_exe().map_err(|cause| Error::io("find", PROGRAM.as_ref(), cause))?;
    Ok(platform::with_slashes(&path))
}

fn is_on_path() -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let file = format!("{PROGRAM}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&folders).any(|folder| folder.join(&file).is_file())
}
