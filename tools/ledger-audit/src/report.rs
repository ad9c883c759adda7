//! What an audit found (SPEC.md section 7). Its only text from the ledger is the name of a
//! checkpoint's signer, which only the JSON shows.

use std::fmt;

use ledger_format::{Hash, Kind, PublicKey, Role};
use serde::Serialize;

use crate::Served;

#[derive(Debug, Serialize)]
pub struct Report {
    pub ok: bool,
    pub ledger_id: Option<Hash>,
    pub events: u64,
    pub format: u32,
    pub rules: u32,
    pub touched: u64,
    pub untouched: u64,
    pub checkpoint_signer: Option<CheckpointSigner>,
    pub violations: Vec<Finding>,
    pub acknowledged: Vec<Finding>,
    pub void: u64,
    pub content_withheld: u64,
    pub invariants: Vec<Invariant>,
    pub caveats: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub served: Option<Served>,
}

#[derive(Debug, Serialize)]
pub struct CheckpointSigner {
    pub principal: String,
    pub key: PublicKey,
    pub roles: Vec<Role>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub position: u64,
    pub rule: &'static str,
    pub message: String,
}

#[derive(Debug, Serialize)]
pub struct Invariant {
    rule: &'static str,
    examined: u64,
    /// With none, it examines every event.
    #[serde(skip)]
    kinds: Option<&'static [Kind]>,
}

impl Finding {
    pub(crate) fn new(position: u64, rule: &'static str, message: impl ToString) -> Self {
        Self { position, rule, message: message.to_string() }
    }
}

impl Invariant {
    pub(crate) fn all() -> Vec<Self> {
        use Kind::{Adopt, Approve, Clear, Enrol, Policy, Quarantine, Transition};
        let invariants: [(_, Option<&[Kind]>); 8] = [
            ("signature", None),
            ("chain", None),
            ("authority", None),
            ("no-self-promotion", Some(&[Adopt, Transition])),
            ("evidence-gate", Some(&[Adopt, Transition])),
            ("quarantine-one-way", Some(&[Adopt, Transition, Quarantine, Clear])),
            ("baseline-integrity", Some(&[Approve])),
            ("quorum", Some(&[Approve, Clear, Policy, Enrol])),
        ];
        invariants.map(|(rule, kinds)| Self { rule, examined: 0, kinds }).into()
    }

    /// Counts an event, which has no kind if it is malformed.
    pub(crate) fn count(&mut self, kind: Option<Kind>) {
        let examines = |kinds: &[Kind]| kind.is_some_and(|kind| kinds.contains(&kind));
        self.examined += u64::from(self.kinds.is_none_or(examines));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(id) = self.ledger_id {
            writeln!(formatter, "Ledger {id} (format {}, rules {})", self.format, self.rules)?;
        }
        writeln!(
            formatter,
            "Events: {} ({} void). Pieces of text withheld: {}.",
            self.events, self.void, self.content_withheld
        )?;
        writeln!(
            formatter,
            "Decisions by people: {} with a touch, {} without.",
            self.touched, self.untouched
        )?;
        if let Some(CheckpointSigner { key, roles, .. }) = &self.checkpoint_signer {
            let roles = Vec::from_iter(roles.iter().map(|role| role.as_str())).join(", ");
            writeln!(formatter, "The checkpoint was signed by {key} ({roles}).")?;
        }
        writeln!(formatter, "\n{:<20}{:>10}{:>12}", "Invariant", "Examined", "Violations")?;
        for Invariant { rule, examined, .. } in &self.invariants {
            let broken = self.violations.iter().filter(|finding| finding.rule == *rule).count();
            writeln!(formatter, "{rule:<20}{examined:>10}{broken:>12}")?;
        }
        writeln!(formatter)?;
        if let Some(served) = &self.served {
            writeln!(formatter, "{served}")?;
        }
        for (title, findings) in
            [("Acknowledged", &self.acknowledged), ("Violation", &self.violations)]
        {
            for Finding { position, rule, message } in findings {
                writeln!(formatter, "{title} at position {position} [{rule}]: {message}")?;
            }
        }
        for caveat in &self.caveats {
            writeln!(formatter, "Note: {caveat}")?;
        }
        writeln!(formatter, "The audit {}.", if self.ok { "passed" } else { "FAILED" })
    }
}
