//! What an audit found (SPEC.md section 7). It never holds text from the ledger.

use std::fmt;

use ledger_format::{Hash, Kind};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Report {
    pub ok: bool,
    pub ledger_id: Option<Hash>,
    pub events: u64,
    pub violations: Vec<Finding>,
    pub acknowledged: Vec<Finding>,
    pub void: u64,
    pub content_withheld: u64,
    pub invariants: Vec<Invariant>,
    pub caveats: Vec<&'static str>,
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
            writeln!(formatter, "Ledger {id}")?;
        }
        writeln!(
            formatter,
            "Events: {} ({} void). Pieces of text withheld: {}.\n",
            self.events, self.void, self.content_withheld
        )?;
        writeln!(formatter, "{:<20}{:>10}{:>12}", "Invariant", "Examined", "Violations")?;
        for Invariant { rule, examined, .. } in &self.invariants {
            let broken = self.violations.iter().filter(|finding| finding.rule == *rule).count();
            writeln!(formatter, "{rule:<20}{examined:>10}{broken:>12}")?;
        }
        writeln!(formatter)?;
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
