//! `credence import`

mod aiwg;

use std::path::PathBuf;

use ledger_format::{Scope, Sensitivity};

use super::{
    Outcome, Session,
    output::{table, warn},
};
use crate::{
    Result,
    service::import::{Format, Import, Summary},
    text::printable,
};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Bring in another tool's memories, as unverified beliefs
    Import(Arguments),
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The export: a file, or a folder of notes
    file: PathBuf,
    /// The tool that wrote it
    #[arg(long, ignore_case = true)]
    format: Choice,
    /// Give every record this scope, in place of its own
    #[arg(long, value_name = "LEVEL:ID")]
    scope: Option<Scope>,
    /// The sensitivity of records that state none, or a lower one
    #[arg(long)]
    sensitivity: Option<Sensitivity>,
    /// Show what was read and write nothing; needs no ledger
    #[arg(long)]
    dry_run: bool,
    /// Exit with 1 if any record is invalid; the rest still go in
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Choice {
    /// A JSON listing, `history` rows as JSON, or the editor plugin's Markdown
    Mem0,
    /// An Agent File (.af), a list of blocks, or a MemFS folder
    Letta,
    /// The edges of a Zep or Graphiti graph, with or without its nodes
    #[value(alias = "graphiti")]
    Zep,
    /// memory.jsonl of the MCP reference memory server
    McpMemory,
    /// Claude Code's memory folder, or one note
    ClaudeMemory,
    /// A Lodestar event log
    Lodestar,
    /// {"statement": ..., "source": ...} on each line, with any option of `remember`
    Jsonl,
    /// AIWG's baseline, as a plan for a reviewer to sign
    AiwgBaseline,
}

pub(super) fn run(Command::Import(arguments): Command, session: &Session) -> Result<Outcome> {
    let Arguments { file, format, scope, sensitivity, dry_run, strict } = arguments;
    let format = match format {
        Choice::Mem0 => Format::Mem0,
        Choice::Letta => Format::Letta,
        Choice::Zep => Format::Zep,
        Choice::McpMemory => Format::McpMemory,
        Choice::ClaudeMemory => Format::ClaudeMemory,
        Choice::Lodestar => Format::Lodestar,
        Choice::Jsonl => Format::Jsonl,
        Choice::AiwgBaseline => return aiwg::run(&file, strict, session),
    };
    let import = Import { path: file, format, scope, sensitivity };
    let summary = if dry_run { import.preview() } else { session.agent()?.import(&import) }?;
    summary.warnings.iter().for_each(|warning| warn(warning));
    session.print(&summary, describe)?;
    Ok(Outcome::passed(!strict || summary.invalid == 0))
}

fn describe(summary: &Summary) -> String {
    let mut lines = Vec::new();
    if let Some(dry_run) = summary.dry_run.as_ref().filter(|dry_run| dry_run.readable > 0) {
        let rows = dry_run.records.iter().map(|record| {
            [
                record.scope.to_string(),
                record.sensitivity.to_string(),
                format!("{:.100}", record.statement),
            ]
        });
        lines.push(table(["SCOPE", "SENSITIVITY", "STATEMENT"], rows));
    }
    lines.extend(summary.problems.iter().map(|problem| {
        let kind = if problem.invalid { "invalid" } else { "left out" };
        printable(&format!("{}:{}: {kind}: {}", problem.file, problem.line, problem.reason))
    }));
    let Summary { imported, quarantined, skipped, existing, left_out, invalid, .. } = summary;
    let unlisted = left_out + invalid - summary.problems.len() as u64;
    lines.extend((unlisted > 0).then(|| format!("and {unlisted} more")));
    let reasons =
        [(existing, "already in the ledger"), (left_out, "left out"), (invalid, "invalid")];
    let reasons: Vec<_> = reasons
        .iter()
        .filter(|(count, _)| **count > 0)
        .map(|(count, why)| format!("{count} {why}"))
        .collect();
    let skipped = if reasons.is_empty() {
        String::new()
    } else {
        format!(", skipped {skipped} ({})", reasons.join(", "))
    };
    lines.push(match &summary.dry_run {
        Some(dry_run) => format!("Read {}{skipped}. Nothing was written.", dry_run.readable),
        None => format!("Imported {imported}{skipped}."),
    });
    lines.extend(
        (*quarantined > 0).then(|| format!("Quarantined for a poisoning signal: {quarantined}.")),
    );
    lines.extend(
        (*imported > 0)
            .then(|| "None is served until it is approved. Next: `credence review`.".to_owned()),
    );
    lines.join("\n")
}
