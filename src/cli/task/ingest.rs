//! `credence task ingest`

use std::path::PathBuf;

use super::{read_document, read_spec};
use crate::{
    Result, Scope, Sensitivity,
    cli::{Outcome, Session, output::table},
    service::tasks::{IngestOptions, Ingested, SubResult, Tasks},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A SubResult.v1 file, or - for standard input
    result: PathBuf,
    /// The task that the result answers [default: the one that last ran under its id]
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,
    /// Where the claims apply [default: global]
    #[arg(long, value_name = "LEVEL:ID")]
    scope: Option<Scope>,
    /// public, internal, confidential or secret [default: internal]
    #[arg(long)]
    sensitivity: Option<Sensitivity>,
    /// The agent session that ran the task, for `trace`
    #[arg(long, value_name = "ID", env = "CREDENCE_SESSION", hide_env_values = true)]
    session: Option<String>,
}

pub(super) fn run(arguments: Arguments, tasks: &Tasks, session: &Session) -> Result<Outcome> {
    let Arguments { result, spec, scope, sensitivity, session: session_id } = arguments;
    let agent = session.agent()?.in_session(session_id.filter(|id| !id.is_empty()))?;
    let result = SubResult::parse(&read_document(&result)?)?;
    let options =
        IngestOptions { scope, sensitivity, spec: read_spec(spec)?, ..Default::default() };
    let ingested = agent.ingest_task(tasks, &result, options)?;
    session.print(&ingested, describe)?;
    Ok(Outcome::passed(ingested.report.failed == 0))
}

fn describe(Ingested { task_event_id, adopted, report }: &Ingested) -> String {
    let adopted_rows = adopted.iter().map(|claim| {
        let outcome = match (claim.existing, claim.signals.is_empty()) {
            (true, _) if claim.evidence_refused > 0 => format!(
                "already in the ledger; new evidence: {}; refused for a poisoning signal: {}",
                claim.evidence_added, claim.evidence_refused
            ),
            (true, _) => format!("already in the ledger; new evidence: {}", claim.evidence_added),
            (false, true) => "adopted".into(),
            (false, false) => format!("quarantined for: {}", claim.signals.join(", ")),
        };
        [claim.claim_id.clone(), claim.belief_id.short(), outcome]
    });
    let failed_rows = report.failures.iter().map(|failure| {
        [failure.claim_id.clone(), String::new(), format!("not adopted: {}", failure.reason)]
    });
    format!(
        "{}\nRecorded the task as event {}. A new belief is not served until a reviewer runs `credence promote ID --reason ...`.",
        table(["CLAIM", "BELIEF", "OUTCOME"], adopted_rows.chain(failed_rows)),
        task_event_id.short()
    )
}
