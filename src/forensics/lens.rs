//! Which of history's text a reader is shown. Every forensic answer gets its text from here.

use ledger_format::{Body, EventId, PublicKey, Record, Role, Sensitivity, Slot};

use crate::{
    Ledger, Query, Result,
    beliefs::{admit_with_text, gate_for, is_served_with},
    ledger::{Topic, View},
    rules::{Belief, Claim, gate::Gate},
    time,
};

/// The present ledger, as one reader may see it.
///
/// A look at the past goes through the present lens too, so that a belief which has since been
/// quarantined cannot be fetched from before its quarantine.
pub(crate) struct Lens<'a> {
    pub(super) view: &'a View<'a>,
    gate: Option<Gate<'a>>,
    ceiling: Sensitivity,
}

impl Ledger {
    /// Reads past the gate, unless `key` is an agent's or is not enrolled. A revoked key is refused.
    pub(crate) fn inspect<T>(
        &self,
        key: Option<PublicKey>,
        read: impl FnOnce(&Lens) -> Result<T>,
    ) -> Result<T> {
        self.read(|view| {
            let enrolled = key.filter(|key| view.key(key).is_some());
            let enrolled = enrolled.map(|key| view.active_key(&key)).transpose()?;
            if key.is_none() || enrolled.as_ref().is_some_and(|key| !key.is_agent()) {
                return read(&Lens::up_to(view, Sensitivity::Secret));
            }
            self.require_undamaged()?;
            let reader = enrolled.map(|key| key.principal).unwrap_or_default();
            let gate = gate_for(view, None, &Query::default(), time::now())?;
            read(&Lens::through(view, Gate { reader, ..gate }))
        })
    }
}

impl<'a> Lens<'a> {
    /// An investigator's: all text up to `ceiling`, whatever the gate would say.
    pub(super) fn up_to(view: &'a View<'a>, ceiling: Sensitivity) -> Self {
        Self { view, gate: None, ceiling }
    }

    /// An agent's: of a belief that `gate` admits, the claim, the evidence that it was adopted or
    /// promoted on, and reviewers' reasons for moving it. Nothing else, since nobody reviewed the rest.
    pub fn through(view: &'a View<'a>, gate: Gate<'a>) -> Self {
        Self { view, ceiling: gate.policy.max_sensitivity, gate: Some(gate) }
    }

    pub fn is_gated(&self) -> bool {
        self.gate.is_some()
    }

    /// The reader's gate; none for an investigator.
    pub(super) fn gate(&self) -> Option<&Gate<'a>> {
        self.gate.as_ref()
    }

    /// How sensitive this event's text may be; none if not even the names in it may be shown.
    pub(super) fn ceiling(&self, record: &Record) -> Option<Sensitivity> {
        (self.gate.is_none() || self.is_vetted(record)).then_some(self.ceiling)
    }

    pub(super) fn text<'r>(&self, record: &'r Record, slot: Slot) -> Option<&'r str> {
        record.text_up_to(slot, self.ceiling(record)?)
    }

    pub(super) fn statement(&self, claim: &Claim) -> Option<String> {
        let record = self.view.record(claim.position)?;
        let Some(Body::Claim(body)) = record.body() else { return None };
        self.text(&record, body.statement).map(str::to_owned)
    }

    /// What stands in for an event's text where it is not shown.
    pub(super) fn placeholder(&self, event: EventId) -> &'static str {
        if self.view.is_erased(event) { "(erased)" } else { "(withheld)" }
    }

    /// Whether the reader may be shown a path from history. Any key may record a label for any path.
    pub fn admits_path(&self, path: &str) -> bool {
        let by_reviewer = |(_, record): (u64, Record)| record.envelope().role == Role::Reviewer;
        !self.is_gated() || self.view.effective(Topic::Path(path)).any(by_reviewer)
    }

    /// Whether the reader may be shown this belief's text and names.
    pub(super) fn admits(&self, belief: &Belief) -> bool {
        self.gate.as_ref().is_none_or(|gate| {
            let claim = self.view.claim(belief.claim);
            claim.is_some_and(|claim| admit_with_text(self.view, gate, belief, &claim).is_ok())
        })
    }

    fn is_vetted(&self, record: &Record) -> bool {
        let (envelope, view) = (record.envelope(), self.view);
        let admitted = |id: Option<EventId>| view.belief(id?).filter(|it| self.admits(it));
        let belief_of = |claim| view.claim(claim).and_then(|claim| claim.belief);
        let took_effect =
            || view.position_of(envelope.id).is_some_and(|at| view.outcome(at).is_none());
        match record.body() {
            Some(Body::Claim(_)) => admitted(belief_of(envelope.id)).is_some(),
            Some(Body::Evidence(evidence)) => admitted(belief_of(evidence.claim))
                .is_some_and(|belief| is_served_with(view, &belief, record)),
            Some(Body::Transition(transition)) => {
                envelope.role == Role::Reviewer
                    && view.key(&envelope.signer).is_some_and(|key| !key.distrusted)
                    && took_effect()
                    && admitted(Some(transition.belief)).is_some()
            }
            _ => false,
        }
    }
}
