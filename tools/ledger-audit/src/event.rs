//! What the rules are asked, and how they say no.

use ledger_format::{Body, Envelope, Extras};

/// An event at its place in the log.
pub struct Event<'a> {
    pub envelope: &'a Envelope,
    /// None if it is malformed.
    pub body: Option<&'a Body>,
    pub extras: &'a Extras,
    pub is_touched: bool,
    /// The first format that has its types of key and signature.
    pub signature_format: u32,
    pub position: u64,
    /// The position of the outermost merge that carried it.
    pub carried_by: Option<u64>,
    /// It has seen every event before this position.
    pub fork: u64,
    /// Whether the event at a position lies under the root that it signed.
    pub has_seen: &'a dyn Fn(u64) -> bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Refusal {
    pub rule: &'static str,
    /// Fixed words, so that nothing a signer wrote reaches a terminal.
    pub reason: &'static str,
    /// Whether another order of events could explain it.
    pub is_race: bool,
}

/// A rule id that a refusal can bear.
#[derive(Clone, Copy)]
pub(crate) struct Rule(&'static str);

pub(crate) const MALFORMED: Rule = Rule("malformed");
pub(crate) const NEEDS_UPGRADE: Rule = Rule("needs-upgrade");
pub(crate) const TOUCH: Rule = Rule("touch");
pub(crate) const PRECONDITION: Rule = Rule("precondition");
pub(crate) const AUTHORITY: Rule = Rule("authority");
pub(crate) const NO_SELF_PROMOTION: Rule = Rule("no-self-promotion");
pub(crate) const EVIDENCE_GATE: Rule = Rule("evidence-gate");
pub(crate) const QUARANTINE_ONE_WAY: Rule = Rule("quarantine-one-way");
pub(crate) const BASELINE_INTEGRITY: Rule = Rule("baseline-integrity");
pub(crate) const QUORUM: Rule = Rule("quorum");

impl Rule {
    pub fn broken(self, reason: &'static str) -> Refusal {
        Refusal { rule: self.0, reason, is_race: false }
    }

    pub fn race(self, reason: &'static str) -> Refusal {
        Refusal { rule: self.0, reason, is_race: true }
    }
}

impl Refusal {
    pub(crate) fn race_if(self, is_race: bool) -> Self {
        Self { is_race, ..self }
    }

    pub(crate) fn when(self, applies: bool) -> Result<(), Self> {
        if applies { Err(self) } else { Ok(()) }
    }

    pub(crate) fn unless(self, holds: bool) -> Result<(), Self> {
        self.when(!holds)
    }
}
