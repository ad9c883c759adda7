//! `credence verify`

use std::path::PathBuf;

use crate::{
    Audit, Finding, Ledger, Result, Sensitivity,
    cli::{Outcome, Session, output::table},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// An export to audit; it needs no store or key [default: this project's store]
    file: Option<PathBuf>,
    /// Fail unless the log holds this signed head
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Fail if text up to this sensitivity is missing
    #[arg(long, value_name = "SENSITIVITY")]
    up_to: Option<Sensitivity>,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let pins = session.pins(arguments.checkpoint.as_deref(), arguments.up_to)?;
    let audit = match arguments.file {
        Some(file) => Ledger::verify_file(file, &pins)?,
        None => session.service_with(pins, None)?.investigator(None).verify()?,
    };
    session.print(&audit, describe).map(|_| Outcome::passed(audit.ok))
}

pub(in crate::cli) fn describe(audit: &Audit) -> String {
    let findings = |findings: &[Finding]| {
        let rows = findings
            .iter()
            .map(|it| [it.position.to_string(), it.rule.to_owned(), it.message.clone()]);
        table(["POSITION", "RULE", "FINDING"], rows)
    };
    let Some(ledger_id) = audit.ledger_id.filter(|_| audit.ok) else {
        return format!(
            "FAILED, with {} events read.\n\n{}",
            audit.events,
            findings(&audit.violations)
        );
    };
    let examined = audit
        .invariants
        .iter()
        .map(|invariant| [invariant.rule.to_owned(), invariant.examined.to_string()]);
    let mut parts = vec![
        format!("OK: {} events of ledger {ledger_id}, in format {}", audit.events, audit.format),
        table(["INVARIANT", "EVENTS"], examined),
    ];
    parts.extend(
        (!audit.acknowledged.is_empty())
            .then(|| format!("Acknowledged by an owner:\n{}", findings(&audit.acknowledged))),
    );
    parts.extend((audit.touched > 0).then(|| {
        let (touched, untouched) = (audit.touched, audit.untouched);
        format!(
            "Of people's events that raise trust, {touched} had a touch and {untouched} had none."
        )
    }));
    parts.extend(audit.checkpoint_signer.as_ref().map(|signer| {
        format!("The checkpoint was signed by {}, with the key {}.", signer.principal, signer.key)
    }));
    parts.extend((audit.void > 0).then(|| format!("Void after a merge: {} events.", audit.void)));
    parts.push(format!("Not ruled out:\n- {}", audit.caveats.join("\n- ")));
    parts.join("\n\n")
}
