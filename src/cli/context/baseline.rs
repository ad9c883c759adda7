//! `credence baseline`

use std::path::PathBuf;

use serde_json::json;

use super::{
    Outcome, Session,
    render::{self, short},
};
use crate::{
    Error, FileRef, Result,
    cli::{
        output::{count, table},
        teams::AllRepos,
    },
    context::{Approval, Finding, Need, Plan, Selection, finding::argument},
    project::absolute,
    text::{printable, serialized_word},
};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// List the files that a reviewer has yet to sign
    Plan {
        /// Compare deployed files with the AIWG installation in DIR
        #[arg(long, value_name = "DIR")]
        package_root: Option<PathBuf>,
    },
    /// Sign that you have read context files as they are now
    Approve(Approve),
    /// Label the present version of a file superseded
    Retire {
        /// The context file
        path: PathBuf,
        /// Why, for the log
        #[arg(long)]
        reason: Option<String>,
        #[command(flatten)]
        all_repos: AllRepos,
    },
    /// Withdraw the approvals of a file
    Revoke {
        /// The context file, which need not exist any more
        path: PathBuf,
        /// Only the version with this digest
        #[arg(long, value_name = "D")]
        digest: Option<String>,
        /// Why, for the log
        #[arg(long)]
        reason: Option<String>,
        #[command(flatten)]
        all_repos: AllRepos,
    },
}

#[derive(clap::Args)]
pub(in crate::cli) struct Approve {
    /// Only these files or folders; a file that has changed must be named
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// You have read every file that this approves
    #[arg(long)]
    confirm_reviewed: bool,
    /// Refuse if any context file has changed since this plan
    #[arg(long, value_name = "ID")]
    plan: Option<String>,
    /// Compare deployed files with the AIWG installation in DIR
    #[arg(long, value_name = "DIR")]
    package_root: Option<PathBuf>,
    /// Approve the files that still match this AIWG baseline
    #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "package_root"])]
    aiwg_baseline: Option<PathBuf>,
    #[command(flatten)]
    all_repos: AllRepos,
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Plan { package_root } => {
            let plan = session.auditor()?.baseline_plan(package_root)?;
            session.print(&plan, describe_plan)
        }
        Command::Approve(arguments) => {
            session.print(&approve(arguments, session)?, describe_approval)
        }
        Command::Retire { path, reason, all_repos } => {
            all_repos.apply_to(session);
            let file = session.reviewer()?.retire_file(&absolute(&path)?, reason.as_deref())?;
            session.print(&json!({"retired": file}), |_| format!("Retired {}.", version(&file)))
        }
        Command::Revoke { path, digest, reason, all_repos } => {
            all_repos.apply_to(session);
            let files = session.reviewer()?.revoke_file(
                &absolute(&path)?,
                digest.as_deref(),
                reason.as_deref(),
            )?;
            let lines = files.iter().map(|file| format!("Revoked {}.\n", version(file)));
            session.print(&json!({"revoked": files}), |_| lines.collect())
        }
    }
}

pub(super) fn require_confirmed(confirmed: bool) -> Result<()> {
    confirmed.then_some(()).ok_or_else(|| {
        Error::input(
            "not-confirmed",
            "an approval says that you have read the files",
            "read those that `credence baseline plan` lists, then add --confirm-reviewed",
        )
    })
}

fn approve(arguments: Approve, session: &Session) -> Result<Approval> {
    let Approve { paths, confirm_reviewed, plan, package_root, aiwg_baseline, all_repos } =
        arguments;
    all_repos.apply_to(session);
    require_confirmed(confirm_reviewed)?;
    let paths = paths.iter().map(|path| absolute(path)).collect::<Result<_>>()?;
    match aiwg_baseline {
        Some(file) => session.reviewer()?.approve_aiwg_baseline(&file, plan.as_deref()),
        None => session.reviewer()?.approve_baseline(&Selection { paths, plan, package_root }),
    }
}

fn version(file: &FileRef) -> String {
    format!("{} at {}", printable(&file.path), short(Some(file.digest)))
}

/// In full, since the reviewer signs for every row.
fn describe_plan(plan: &Plan) -> String {
    if plan.entries.is_empty() {
        return format!("Nothing to approve: {} in order.", count(plan.passing, "context file"));
    }
    let rows = plan.entries.iter().map(|entry| {
        let votes = if entry.votes.is_empty() { "-".to_owned() } else { entry.votes.join(", ") };
        [
            serialized_word(entry.needs),
            entry.state.to_owned(),
            entry.bytes.to_string(),
            short(entry.digest),
            votes,
            entry.path.clone(),
        ]
    });
    let findings = plan.entries.iter().flat_map(|entry| &entry.findings);

    let findings: Vec<_> = findings.filter(|finding| !finding.is_routine()).cloned().collect();
    let ready = plan.entries.iter().filter(|entry| entry.needs != Need::Fix);
    let names: String = match plan.entries.iter().all(|entry| entry.needs == Need::Approval) {
        true => String::new(),
        false => {
            ready.clone().map(|entry| format!(" {}", printable(&argument(&entry.path)))).collect()
        }
    };
    let next = match ready.count() {
        0 => String::new(),
        files => format!(
            "When you have read {}:\n  credence baseline approve --confirm-reviewed --plan {}{names}",
            count(files, "file"),
            plan.id
        ),
    };
    let listing = table(["NEEDS", "TRUST", "BYTES", "DIGEST", "VOTES", "PATH"], rows);
    let loading: String = (plan.entries.iter())
        .flat_map(|entry| entry.loading.iter().map(|clause| format!("{}: {clause}", entry.path)))
        .map(|line| format!("\n  {}", printable(&line)))
        .collect();
    let binds =
        if loading.is_empty() { loading } else { format!("An approval also binds that:{loading}") };
    render::sections([listing, binds, render::findings("finding", &findings, usize::MAX), next])
}

fn describe_approval(approval: &Approval) -> String {
    let listing: String =
        approval.approved.iter().map(|file| format!("\n  {}", version(file))).collect();
    let note = |finding: &Finding| {
        printable(&format!("{}: {}", finding.path.as_deref().unwrap_or_default(), finding.message))
    };
    let not_covered = approval.not_covered.iter().map(note).collect::<Vec<_>>().join("\n");
    match (approval.approved.len(), approval.pending.len()) {
        (0, 0) => "Nothing to approve.".to_owned(),
        (0, _) => render::sections([not_covered, describe_pending(approval)]),
        (files, _) => render::sections([
            format!("Approved {}:{listing}", count(files, "file")),
            not_covered,
            describe_pending(approval),
        ]),
    }
}

pub(super) fn describe_pending(approval: &Approval) -> String {
    let lines = approval.pending.iter().map(|vote| {
        format!("Waiting: {} has {} of {} votes.\n", printable(&vote.path), vote.votes, vote.needed)
    });
    lines.collect::<String>().trim_end().to_owned()
}
